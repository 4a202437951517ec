"""Labelling the tree on screen. Every change is saved at once, and the editor can undo it."""

import weakref
from dataclasses import replace

import numpy as np
from psygnal import Signal

from ...engine import Tree
from ...engine.data.edits import labels_by_span, with_labels
from ...engine.data.trees import UNLABELLED, Accepted
from ...engine.labelling.book import LabelBook
from .editor import Editor
from .focus import Draft, Focus
from .notices import Notice, Notices
from .sentences import Sentences


class Labelling:
    changed = Signal()
    labelled = Signal()

    def __init__(self, editor: Editor, focus: Focus, sentences: Sentences, notices: Notices) -> None:
        self._editor = editor
        self._focus = focus
        self._sentences = sentences
        self._notices = notices
        self.active = False
        self.tree_in_sight = True
        self.every_phrase = False  # whether a new sentence starts at its first word, or at its root
        self._passed: set[int] = set()
        self._opening_on: Draft | None = None  # a file's first sentence, which is on screen through no choice
        self._unsaved: dict[LabelBook, None] = {}
        focus.tree_changed.connect(self._keep_what_is_shown)
        sentences.rows_changed.connect(self._start_queue)
        sentences.opened.connect(self._passed.clear)
        sentences.opened.connect(self.changed.emit)

    @property
    def book(self) -> LabelBook:
        return self._sentences.corpus.book

    @property
    def classes(self) -> int:
        return self.book.original.classes

    @property
    def possible(self) -> bool:
        """Only trees are labelled, and only while they are drawn."""
        return self.tree_in_sight and self._focus.main.reads_trees and not self._sentences.corpus.examples

    def turn(self, on: bool, with_queue: bool = False) -> None:
        """While it is on, new brackets are kept too, and a phrase that they leave whole keeps its label."""
        if on != self.active:
            self.active = on
            self._editor.rebracketed = self._rebracket if on else None
            self._focus.draw_as_chain(False)
            self._focus.colour_by("labels" if on else "prediction")
        if on and with_queue:
            draft = self._focus.draft
            self._opening_on = draft if draft and draft.index == 0 and not draft.edited else None
            self._sentences.show_view("queue")
        self.changed.emit()

    def label_every_phrase(self, every_phrase: bool) -> None:
        self.every_phrase = every_phrase
        if tree := self._focus.tree:
            self._focus.select(self._first_node(tree))
        self.changed.emit()

    def label(self, label: int) -> None:
        """The selected node; then moves on."""
        if self.possible and label < self.classes and (draft := self._focus.draft):
            self.turn(True)
            self._change(draft, {draft.selected: label})
            self._move_on()

    def clear(self) -> None:
        if draft := self._focus.draft:
            self._change(draft, {draft.selected: UNLABELLED})

    def accept(self) -> None:
        """A node that has a label shows no suggestion, and keeps its label."""
        if (suggestions := self._suggestions()) and (draft := self._focus.draft):
            label = self._with_stored_labels(draft, draft.tree).labels[draft.selected]
            self.label(suggestions[draft.selected] if label == UNLABELLED else label)

    def accept_tree(self) -> None:
        """Only for the nodes that have no label."""
        if (suggestions := self._suggestions()) and (draft := self._focus.draft):
            labels = self._with_stored_labels(draft, draft.tree).labels
            self._change(draft, {node: one for node, one in enumerate(suggestions) if labels[node] == UNLABELLED})
            self.next_sentence()

    def restore(self) -> None:
        """Back to the file's labels and brackets."""
        if draft := self._focus.draft:
            place = self._place(draft)
            original = self.book.original
            self._replace_tree(
                draft, original[place] if place < len(original) else draft.tree.unlabelled(), draft.tree.root
            )

    def next_sentence(self) -> None:
        """The list's next that lacks a label, or failing any, simply its next. The queue starts from its top."""
        sentences = self._sentences
        current = self._focus.draft.index if self._focus.draft else -1
        self._passed.add(current)
        rows = sentences.rows
        here = np.flatnonzero(sentences.rows == current)
        if sentences.view == "queue":
            ahead = rows[~np.isin(rows, list(self._passed))]
        elif len(here):
            ahead = np.roll(rows, -here[0])[1:]
        else:
            ahead = rows
        if len(ahead):
            self._open(int(ahead[(sentences.corpus.gold(ahead) == UNLABELLED).argmax()]))

    def take_by_polarity(self) -> None:
        """Carries over the labels that were made on a finer scale than the file now has."""
        trees = self.book.by_polarity()
        for place, tree in trees.items():
            self.book.put(place, tree)
        self._save(list(trees))
        if (draft := self._focus.draft) and draft.index in trees:
            self._open(draft.index)

    def retry_saving(self) -> list[LabelBook]:
        """Returns the books that are still not saved, which are kept even once other data is open."""
        for book in list(self._unsaved):
            try:
                book.save()
                del self._unsaved[book]
            except Exception as error:  # whatever the cause, they must not pass for saved
                text = (
                    f"Your latest labels are not saved ({error}). Each new one tries again, and they can be exported."
                )
                self._notices.post("labels", Notice(text))
        if not self._unsaved:
            self._notices.withdraw("labels")
        return list(self._unsaved)

    def _start_queue(self) -> None:
        sentences = self._sentences
        if self._opening_on and sentences.main.model and sentences.share_read == 1:
            untouched = self._opening_on is self._focus.draft
            self._opening_on = None
            if untouched and self.active and len(sentences.rows):
                self._open(int(sentences.rows[0]))

    def _open(self, place: int) -> None:
        tree = self.book.trees[place]
        self._editor.open(Draft(tree, self._first_node(tree), place, self.classes))

    def _first_node(self, tree: Tree) -> int:
        return tree.labels.index(UNLABELLED) if self.every_phrase and UNLABELLED in tree.labels else tree.root

    def _move_on(self) -> None:
        tree = self._focus.tree
        node = self._focus.selected
        if tree is None or node == tree.root:
            self.next_sentence()
        else:
            open_nodes = (later for later in range(node + 1, len(tree)) if tree.labels[later] == UNLABELLED)
            self._focus.select(next(open_nodes, tree.parents[node]))

    def _suggestions(self) -> list[int]:
        inspection = self._focus.main.tree_inspection
        found = inspection.suggested(self.classes).tolist() if inspection else []
        if UNLABELLED in found:
            self._notices.post("labels", Notice(f"This model cannot suggest labels on a scale of {self.classes}."))
        return [] if UNLABELLED in found else list(map(Accepted, found))

    def _place(self, draft: Draft) -> int:
        texts = self.book.texts
        same = 0 <= draft.index < len(texts) and texts[draft.index] == draft.tree.text
        return draft.index if same else self.book.place_of(draft.tree)

    def _stored(self, draft: Draft) -> Tree:
        place = self._place(draft)
        return self.book.trees[place] if place < len(self.book.trees) else draft.tree.unlabelled()

    def _with_stored_labels(self, draft: Draft, tree: Tree) -> Tree:
        tree = tree if draft.gold_classes == self.classes else tree.unlabelled()
        return with_labels(tree, labels_by_span(self._stored(draft)))

    def _change(self, draft: Draft, labels: dict[int, int]) -> None:
        by_span = {draft.tree.spans[node]: label for node, label in labels.items()}
        self._replace_tree(draft, with_labels(self._with_stored_labels(draft, draft.tree), by_span), draft.selected)

    def _rebracket(self, draft: Draft, tree: Tree, selected: int) -> None:
        self._replace_tree(draft, self._with_stored_labels(draft, tree), selected)

    def _replace_tree(self, draft: Draft, tree: Tree, selected: int) -> None:
        after = Draft(tree, selected, self._place(draft), self.classes, book=weakref.ref(self.book))
        self._editor.change_between(replace(after, tree=self._stored(draft), selected=draft.selected), after)

    def _keep_what_is_shown(self) -> None:
        """Undo and redo come through here too."""
        draft = self._focus.draft
        book = self.book
        if not (draft and draft.book and draft.book() is book) or draft.tree == self._stored(draft):
            return
        book.put(draft.index, draft.tree)
        self._save([draft.index])

    def _save(self, places: list[int]) -> None:
        self._unsaved[self.book] = None
        self.retry_saving()
        for place in places:
            self._sentences.take_change(place)
        self.labelled.emit()
        self.changed.emit()
