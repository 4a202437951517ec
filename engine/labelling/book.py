"""A treebank with a user's labels and brackets laid over it. Its own file is never touched."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ..data.bracketed import parse_trees
from ..data.mapping import POLARITY, scale_map
from ..data.trees import UNLABELLED, Tree, Treebank
from ..data.writing import format_tree
from ..errors import InputError
from .changes import Merged, merge
from .matching import find_places
from .schema import ADDED
from .sources import Source
from .store import FileLabels, Key, LabelStore, Stored
from .unplaced import Reason, Unplaced, describe_unplaced


class _Work(NamedTuple):
    """What `Stored` holds, as trees."""

    tree: Tree
    base: Tree | None

    @classmethod
    def read(cls, stored: Stored, classes: int) -> "_Work":
        [tree] = parse_trees(stored.tree, classes=classes)
        return cls(tree, parse_trees(stored.base, classes=classes)[0] if stored.base else None)

    def laid_on(self, current: Tree) -> Merged:
        """Where the base is not known, whatever differs from the file now is taken for the user's work."""
        if self.base:
            return merge(self.base, self.tree, current)
        return merge(current if current.tokens == self.tree.tokens else self.tree.unlabelled(), self.tree, current)


class LabelBook:
    """`trees` has the file's sentences, then any that the user added. It is replaced, never changed."""

    def __init__(self, original: Treebank, name: str) -> None:
        """`name` is the one that the file has from any working folder."""
        self.original = original
        self.trees = original
        self.texts = original.texts()
        self.mine: dict[int, Tree] = {}  # the trees that differ from the file's, by their places
        self.unplaced: list[Unplaced] = []
        self._written = original.written or self.texts[:]
        self._unsaved: dict[int, Tree] = {}  # each as it was when last saved
        self._former_keys: dict[int, Key] = {}  # of trees that are still stored under another text
        self._other_scale: dict[Key, _Work] = {}
        self._store = LabelStore(Source(name, self._written, self.texts[:]))

    @property
    def saved(self) -> bool:
        return not self._unsaved

    @property
    def summary(self) -> str:
        """What loading found."""
        back = f"Your labels for {len(self.mine):,} of its sentences are back." if self.mine else ""
        return f"{back} {describe_unplaced(self.unplaced)}".strip()

    def load(self) -> None:
        stored = self._store.read()
        works: dict[Key, _Work] = {}
        for key, entry in stored.items():
            try:
                work = _Work.read(entry, key.classes)
                key = Key(int(key.classes), str(key.text), int(key.occurrence))
            except (InputError, TypeError, ValueError, AttributeError):
                self.unplaced.append(Unplaced(key, entry.tree, None, Reason.DAMAGED))
            else:
                (works if key.classes == self.original.classes else self._other_scale)[key] = work
        self._place(works)
        for key, work in self._other_scale.items():
            self._set_aside(key, work, Reason.OTHER_SCALE)
        with suppress(OSError):  # they were read, and can be keyed afresh another time
            self._save_together(list(self._former_keys))

    def place_of(self, tree: Tree) -> int:
        """The place for a tree that is not one of the file's: that of the same words, or else a new one."""
        return self.texts.index(tree.text) if tree.text in self.texts else len(self.texts)

    def put(self, place: int, tree: Tree) -> None:
        """Takes effect at once, and lasts once `save` succeeds."""
        self._unsaved.setdefault(place, self.trees[place] if place < len(self.trees) else tree.unlabelled())
        self._lay_over({place: tree})

    def save(self) -> None:
        """Raises if it cannot; the labels then stay here, and the next call tries again."""
        try:
            self._save_together(list(self._unsaved))
        except ValueError:
            # The fault may lie in one sentence, which must not keep the others from being saved.
            for place in list(self._unsaved):
                with suppress(ValueError):
                    self._save_together([place])
            if self._unsaved:
                raise

    def labelled(self) -> list[int]:
        """The places of the user's trees that have any label, in order."""
        return sorted(place for place, tree in self.mine.items() if tree.has_labels)

    def changed(self) -> Treebank:
        """The user's trees, with the ones that have only new brackets."""
        return self.trees.take(sorted(self.mine))

    def by_polarity(self) -> dict[int, Tree]:
        """What the labels on a finer scale would be on the file's, for the sentences not yet labelled on that."""
        classes = self.original.classes
        finer = [key for key in self._other_scale if key.classes > classes and key.occurrence != ADDED]
        found = {}
        for key, place in find_places(finer, self._written, self.texts[: len(self.original)]).items():
            mapping = scale_map(POLARITY, key.classes, classes)
            if mapping.classes == classes and place not in self.mine:
                tree, base = self._other_scale[key]
                changes = merge(base or tree.unlabelled(), tree, tree.unlabelled()).tree
                labels = tuple(one if one == UNLABELLED else type(one)(mapping.model[one]) for one in changes.labels)
                merged = merge(changes.unlabelled(), replace(changes, labels=labels), self.original[place]).tree
                if merged != self.original[place]:
                    found[place] = merged
        return found

    def _place(self, works: Mapping[Key, _Work]) -> None:
        added = [work.tree for key, work in works.items() if key.occurrence == ADDED]
        in_file = [key for key in works if key.occurrence != ADDED]
        places = find_places(in_file, self._written, self.texts)
        trees = dict(enumerate(added, len(self.original)))
        for key in in_file:
            if key not in places:
                self._set_aside(key, works[key], Reason.ABSENT)
                continue
            place = places[key]
            trees[place], whole = works[key].laid_on(self.original[place])
            if not whole:
                self._set_aside(key, works[key], Reason.OTHER_TOKENS)
            elif key != self._key(place) or works[key].base is None:
                self._former_keys[place] = key
        self._lay_over(trees)

    def _set_aside(self, key: Key, work: _Work, reason: Reason) -> None:
        self.unplaced.append(Unplaced(key, format_tree(work.tree), work.tree, reason))

    def _key(self, place: int) -> Key:
        if place >= len(self.original):
            return Key(self.original.classes, self.texts[place], ADDED)
        return Key(self.original.classes, self._written[place], self._occurrences[place])

    @cached_property
    def _occurrences(self) -> list[int]:
        """For each sentence, how many before it have the same text."""
        counts: dict[str, int] = {}
        occurrences = []
        for text in self._written:
            occurrences.append(counts.get(text, 0))
            counts[text] = occurrences[-1] + 1
        return occurrences

    def _save_together(self, places: list[int]) -> None:
        if not places:
            return
        with self._store.changing() as labels:
            trees = {place: self._store_tree(labels, place) for place in places}
        self._lay_over(trees)
        for place in places:
            self._unsaved.pop(place, None)
            self._former_keys.pop(place, None)

    def _store_tree(self, labels: FileLabels, place: int) -> Tree:
        """Labels that another window has given this sentence meanwhile are kept, except where ours changed too."""
        key = self._key(place)
        tree = self.trees[place]
        base = self._base(place, tree)
        stored = labels.get(key)
        if stored:
            with suppress(InputError):  # a damaged one is written over
                theirs = _Work.read(stored, key.classes).laid_on(base).tree
                tree = merge(self._unsaved.get(place, tree), tree, theirs).tree
        if place in self._former_keys and self._former_keys[place] != key:
            labels.delete(self._former_keys[place])
        if tree == self._base(place, tree):
            labels.delete(key)
        else:
            labels.put(key, Stored(format_tree(tree), format_tree(self._base(place, tree))))
        return tree

    def _base(self, place: int, tree: Tree) -> Tree:
        return self.original[place] if place < len(self.original) else tree.unlabelled()

    def _lay_over(self, trees: Mapping[int, Tree]) -> None:
        trees = {place: replace(tree, classes=self.original.classes) for place, tree in trees.items()}
        new = [tree for place, tree in sorted(trees.items()) if place >= len(self.trees)]
        if new:
            self.trees = replace(self.trees.followed_by(Treebank.of(new)), splits=self.trees.splits)
            self.texts += [tree.text for tree in new]
        self.trees = self.trees.replacing(trees)
        for place, tree in trees.items():
            self.mine[place] = tree
            if tree == self._base(place, tree):
                del self.mine[place]
