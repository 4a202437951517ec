"""A treebank with a user's labels and brackets laid over it. Its own file is never touched."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ..editing.edits import labels_by_span, with_labels
from ..reading.places import lasting_name
from ..treebank.bracketed import parse_trees
from ..treebank.trees import UNLABELLED, Tree, Treebank
from ..treebank.writing import format_tree
from .store import ADDED, Key, LabelStore


class LabelBook:
    """`trees` has the file's sentences, then any that the user added. It is replaced, never changed."""

    def __init__(self, original: Treebank) -> None:
        self.original = self.trees = original
        self.texts = original.texts()
        self.mine: dict[int, Tree] = {}  # the trees that differ from the file's, by their places
        self.absent = 0  # labelled sentences that the file no longer has; they stay stored
        self._unsaved: dict[int, Tree] = {}  # each as it was when last saved
        fingerprint = hashlib.sha256("\n".join(self.texts).encode()).hexdigest()
        self._store = LabelStore(lasting_name(original.source), original.classes, fingerprint)

    @property
    def saved(self) -> bool:
        return not self._unsaved

    def load(self) -> None:
        if not (stored := self._store.read()):
            return
        seen: Counter[str] = Counter()
        places = {}
        for place, text in enumerate(self.texts):
            places[Key(text, seen[text])] = place
            seen[text] += 1
        trees = dict(zip(stored, self._parse("\n".join(stored.values())), strict=True))
        added = [tree for key, tree in trees.items() if key.occurrence == ADDED]
        changed = {places[key]: tree for key, tree in trees.items() if key in places}
        self.absent = len(trees) - len(added) - len(changed)
        self._lay_over(changed | dict(enumerate(added, len(self.original))))

    def place_of(self, tree: Tree) -> int:
        """The place for a tree that is not one of the file's: that of the same words, or else a new one."""
        return self.texts.index(tree.text) if tree.text in self.texts else len(self.texts)

    def put(self, place: int, tree: Tree) -> None:
        """Takes effect at once, and lasts once `save` succeeds."""
        self._unsaved.setdefault(place, self.trees[place] if place < len(self.trees) else tree.unlabelled())
        self._lay_over({place: tree})

    def save(self) -> None:
        """Raises `OSError` if it cannot; the labels then stay here, and the next call tries again."""
        for place, before in list(self._unsaved.items()):
            text = self.texts[place]
            key = Key(text, self.texts[:place].count(text) if place < len(self.original) else ADDED)
            self._store.change(key, partial(self._merged, place, before))
            del self._unsaved[place]

    def labelled(self) -> Treebank:
        """The user's trees that have any label, in order."""
        return self.trees.take(sorted(place for place, tree in self.mine.items() if max(tree.labels) != UNLABELLED))

    def _merged(self, place: int, before: Tree, stored: str | None) -> str | None:
        """Labels that another window has given this sentence meanwhile are kept, except where ours changed too."""
        if stored is not None and (theirs := self._parse(stored)[0]) != before:
            ours, old = labels_by_span(self.trees[place]), labels_by_span(before)
            taken = {span: label for span, label in labels_by_span(theirs).items() if ours.get(span) == old.get(span)}
            self._lay_over({place: with_labels(self.trees[place], taken)})
        return format_tree(self.mine[place]) if place in self.mine else None

    def _parse(self, text: str) -> Sequence[Tree]:
        return parse_trees(text, classes=self.original.classes, source="your stored labels")

    def _lay_over(self, trees: Mapping[int, Tree]) -> None:
        if new := [tree for place, tree in sorted(trees.items()) if place >= len(self.trees)]:
            self.trees = replace(self.trees.followed_by(Treebank.of(new)), splits=self.trees.splits)
            self.texts += [tree.text for tree in new]
        self.trees = self.trees.replacing(trees)
        for place, tree in trees.items():
            self.mine[place] = tree
            if tree == (self.original[place] if place < len(self.original) else tree.unlabelled()):
                del self.mine[place]
