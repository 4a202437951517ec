"""Typing and editing the tree on screen, with undo. The open treebank is never changed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from psygnal import Signal

from ...engine import InputError, Tree, edits
from ...engine.data.trees import NO_NODE
from ...engine.text.parser import bundled_parser
from ...engine.text.sentences import parse_as_one
from .focus import Draft, Focus
from .jobs import Jobs

Place = Literal["sentence", "phrase", "before", "after"]  # what typed text stands for

_MOST_UNDOS = 500


@dataclass
class _Typing:
    """All the keystrokes of one go change the same draft, and are undone together."""

    base: Draft
    place: Place
    drawn: bool = False


class Editor:
    changed = Signal()

    def __init__(self, jobs: Jobs, focus: Focus) -> None:
        self._jobs = jobs
        self._focus = focus
        self.past: list[Draft] = []
        self.future: list[Draft] = []
        self.problem = ""  # why the last edit could not be made
        self.ready = False  # whether the parser may be used
        self.rebracketed: Callable[[Draft, Tree, int], None] | None = None  # takes over edits that keep the words
        self.verbatim = False  # for models that must see the text as it is typed, with no spaces added
        self._typing: _Typing | None = None
        self._waiting: Callable[[], None] | None = None

    @property
    def typing_in(self) -> Place | None:
        return self._typing.place if self._typing else None

    def open(self, draft: Draft) -> None:
        """Moves on to another sentence. Leaving an edited one can be undone, so a stray click loses nothing."""
        self.finish()
        self._drop_parse()
        if self._focus.draft and (self._focus.draft.edited or self._focus.draft.book):
            self._change_to(draft)
        else:
            self._show(draft)

    def change_between(self, before: Draft, after: Draft) -> None:
        """A change whose undoing leads to `before`, which need not be what is on screen."""
        self.finish()
        self._drop_parse()
        shown = self._focus.draft
        self.past = self.past[2 - _MOST_UNDOS :]
        if shown and shown.edited:
            self.past.append(shown)
        self.past.append(before)
        self.future.clear()
        self._show(after)

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def type(self, place: Place, text: str) -> None:
        """Called for each keystroke, until `finish` or `abandon`."""
        if (draft := self._focus.draft) is None:
            return
        if self._typing is None or self._typing.place != place:
            self._typing = _Typing(draft, place)
        if text.strip():
            self._parse(partial(self._read, text), partial(self._take_typed, self._typing))
        else:
            self._drop_parse()

    def finish(self) -> None:
        """Keeps what was typed, even if it is still being parsed."""
        self._typing = None

    def abandon(self) -> None:
        typing = self._typing
        self._typing = None
        self._drop_parse()
        if typing and typing.drawn:
            self.past.pop()
        if typing:
            self._show(typing.base)

    def become_ready(self) -> None:
        self.ready = True
        if self._waiting:
            self._waiting()

    def graft(self, phrase: Tree, node: int | None = None) -> None:
        self.apply(lambda tree, node: edits.graft(tree, node, phrase), node)

    def paste(self, text: str) -> None:
        """Bracketed text keeps its brackets, and other text is parsed."""
        self._parse(partial(self._read, text), self.graft)

    def reparse(self) -> None:
        if tree := self._focus.tree:
            self._parse(lambda: bundled_parser().parse([tree.tokens])[0], lambda new: self.graft(new, tree.root))

    def group(self, node: int, other: int) -> None:
        """Makes one phrase of the two nodes and all that lies between them."""
        if (draft := self._focus.draft) and other != NO_NODE:
            (start, end) = draft.tree.spans[node]
            (other_start, other_end) = draft.tree.spans[other]
            span = min(start, other_start), max(end, other_end)
            tree = edits.rebracket(draft.tree, *span)
            self._commit(draft, tree, tree.spans.index(span))

    def group_with_neighbour(self, direction: int) -> None:
        """With the smallest phrase on that side that it is not already joined to."""
        if (tree := self._focus.tree) is None:
            return
        node = self._focus.selected
        side = 0 if direction > 0 else 1
        border = tree.spans[node][1 - side]
        touching = [other for other, span in enumerate(tree.spans) if span[side] == border]
        if others := [other for other in touching if tree.parents[other] != tree.parents[node]]:
            self.group(node, others[-1])
        else:
            self._refuse(InputError("there is nothing more on that side to group it with"))

    def apply(self, edit: Callable[[Tree, int], Tree], node: int | None = None) -> None:
        if draft := self._focus.draft:
            node = draft.selected if node is None else node
            try:
                tree = edit(draft.tree, node)
            except InputError as error:
                self._refuse(error)
            else:
                self._commit(draft, tree, _successor(draft.tree, node, tree))

    def _commit(self, draft: Draft, tree: Tree, selected: int) -> None:
        self.finish()
        self._drop_parse()
        if (tree.tokens, tree.left) == (draft.tree.tokens, draft.tree.left):
            return
        if self.rebracketed and tree.tokens == draft.tree.tokens:
            self.rebracketed(draft, tree, selected)
        else:
            self._change_to(replace(draft, tree=tree, selected=selected, before=draft.tree, edited=True, book=None))

    def _take_typed(self, typing: _Typing, typed: Tree) -> None:
        base = typing.base
        place = typing.place
        old = base.tree
        node = base.tree.root if place == "sentence" else base.selected
        if place in ("before", "after"):
            tree = edits.insert(old, node, typed, after=place == "after")
        elif typed.tokens == edits.subtree(old, node).tokens and max(typed.labels) < 0:
            tree = old  # typed back to what it was
        else:
            tree = typed if place == "sentence" else edits.graft(old, node, typed)
        draft = replace(base, tree=tree, selected=_successor(old, node, tree), before=old, edited=True, book=None)
        if place == "sentence" and not _related(old, tree):
            draft = Draft(tree, tree.root, edited=True)
        if place == "sentence" and tree is not old:
            draft = replace(draft, gold_classes=5)
        if tree is old:
            draft = base
        if typing.drawn:
            self._show(draft)
        else:
            self._change_to(draft)
        typing.drawn = True

    def _read(self, text: str) -> Tree:
        return Tree.from_spans(text.split(), ()) if self.verbatim and text.split() else parse_as_one([text])[0]

    def _drop_parse(self) -> None:
        self._waiting = None
        self._jobs.cancel("parse")

    def _parse(self, work: Callable[[], Tree], done: Callable[[Tree], None]) -> None:
        self._waiting = None if self.ready else partial(self._parse, work, done)
        if self.ready:
            self._jobs.submit("parse", work, done, self._refuse, quick=True)

    def _travel(self, source: list[Draft], target: list[Draft]) -> None:
        self.finish()
        self._drop_parse()
        if source and self._focus.draft:
            target.append(self._focus.draft)
            self._show(source.pop())

    def _change_to(self, draft: Draft) -> None:
        if self._focus.draft:
            self.past = [*self.past[1 - _MOST_UNDOS :], self._focus.draft]
        self.future.clear()
        self._show(draft)

    def _show(self, draft: Draft) -> None:
        self.problem = ""
        self._focus.show(draft)
        self.changed.emit()

    def _refuse(self, error: BaseException) -> None:
        if not isinstance(error, InputError):
            raise error
        self.problem = error.cause
        self.changed.emit()


def _successor(old: Tree, node: int, new: Tree) -> int:
    """The smallest new node that covers what became of the old node's words."""
    start, end = old.spans[node]
    end = max(end + len(new.tokens) - len(old.tokens), start + 1)
    return next((n for n, span in enumerate(new.spans) if span[0] <= start and end <= span[1]), new.root)


def _related(old: Tree, new: Tree) -> bool:
    """Whether one is a variant of the other, and so worth comparing with it, or a different sentence."""
    return 2 * len(set(old.tokens) & set(new.tokens)) >= max(len(set(old.tokens)), len(set(new.tokens)))
