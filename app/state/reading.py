"""The text on screen as it was written, tied to the nodes of its tree."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from ...engine import Tree
from ...engine.data.prose import Stretch, as_prose
from ...engine.data.scales import class_names
from ...engine.data.trees import UNLABELLED, Accepted
from ...engine.text.joined import sentence_nodes
from ...engine.text.written import token_stretches
from .focus import Focus
from .folding import is_inside
from .panel_state import PanelState

_LINE_BREAK = re.compile(r"\r\n?|[\u2028\u2029]")
_CONTROL = re.compile(r"[\0-\t\v-\x1f\ufdd0\ufdd1]")  # Qt takes the last two for marks of its own


class Tint(NamedTuple):
    stretch: Stretch
    sentiment: float  # from −2 to +2


class WrittenText(PanelState):
    def __init__(self, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self._laid_out: tuple[Tree, str] | None = None
        self.text = ""
        self.sentences: list[int] = []  # their nodes
        self._tokens: list[Stretch] = []
        focus.changed.connect(self.refresh)

    def refresh(self) -> None:
        draft = self._focus.draft
        if not (self.wanted and draft):
            return
        written = self._focus.corpus.written(draft.index)
        if self._laid_out != (draft.tree, written):
            self._laid_out = (draft.tree, written)
            self._lay_out(draft.tree, written)
        self.changed.emit()

    def stretch_of(self, node: int) -> Stretch:
        start, end = self._tree.spans[node]
        return Stretch(self._tokens[start].start, self._tokens[end - 1].end)

    def tints(self) -> list[Tint]:
        """Each sentence by its own sentiment; or each word, in a lone sentence or one that the selection is inside."""
        inspection = self._focus.active.tree_inspection
        if inspection is None:
            return []
        tree = self._tree
        nodes = []
        for sentence in self.sentences:
            if len(self.sentences) == 1 or is_inside(tree, self._focus.selected, sentence):
                nodes += [node for node in tree.subtree(sentence) if not tree.children(node)]
            else:
                nodes.append(sentence)
        sentiments = inspection.sentiment
        return [Tint(self.stretch_of(node), float(sentiments[node])) for node in nodes]

    def click(self, character: int) -> None:
        """Selects the sentence there or, if the selection is in that sentence already, the word."""
        word = self._covering(character, character)
        sentence = next(node for node in self.sentences if word in self._tree.subtree(node))
        is_open = len(self.sentences) == 1 or self._focus.selected in self._tree.subtree(sentence)
        self._focus.select(word if is_open else sentence)

    def drag(self, one_end: int, other_end: int) -> None:
        """Selects the smallest phrase that has the characters at both ends."""
        node = self._covering(min(one_end, other_end), max(one_end, other_end))
        if node != self._focus.selected:
            self._focus.select(node)

    def select_whole(self) -> None:
        self._focus.select(self._tree.root)

    def verdict(self) -> str:
        """What is selected, what the model makes of it, and whose label it has."""
        node = self._focus.selected
        parts = [] if node == self._tree.root else [self._selection_name(node)]
        if inspection := self._focus.active.tree_inspection:
            shares = inspection.probabilities[node]
            parts.append(f"predicted {class_names(len(shares))[int(shares.argmax())]}, {shares.max():.0%}")
        label = self._tree.labels[node]
        if label != UNLABELLED:
            parts.append(f"{self._label_owner(node)}: {class_names(self._focus.gold_classes)[label]}")
        if node in self.sentences and node in self._focus.folded:
            parts.append("click it again for its words")
        return " · ".join(parts)

    def other_cells(self) -> str:
        draft = self._focus.draft
        cells = self._focus.corpus.other_cells(draft.index) if draft else []
        return " · ".join(f"{column}: {cell}" for column, cell in cells)

    @property
    def _tree(self) -> Tree:
        assert self._laid_out is not None
        return self._laid_out[0]

    def _lay_out(self, tree: Tree, written: str) -> None:
        """Typed, edited and bracketed trees have no written text that fits, so their tokens are joined into one."""
        self.text = _CONTROL.sub(" ", _LINE_BREAK.sub("\n", written))
        stretches = token_stretches(self.text, tree.tokens) if written else None
        if stretches is None:
            prose, stretches = as_prose(tree.tokens)
            self.text = _CONTROL.sub(" ", prose)
        self._tokens = stretches
        self.sentences = sentence_nodes(tree)

    def _covering(self, first_character: int, last_character: int) -> int:
        last = max(0, bisect_right(self._tokens, last_character, key=lambda token: token.start) - 1)
        first = min(last, bisect_left(self._tokens, first_character + 1, key=lambda token: token.end))
        return next(node for node, (start, end) in enumerate(self._tree.spans) if start <= first and last < end)

    def _selection_name(self, node: int) -> str:
        if node in self.sentences:
            return f"sentence {self.sentences.index(node) + 1} of {len(self.sentences)}"
        return "phrase" if self._tree.children(node) else "word"

    def _label_owner(self, node: int) -> str:
        draft = self._focus.draft
        if draft and draft.index >= 0 and not draft.edited:
            return self._focus.corpus.label_owner(draft.index, draft.tree, node)
        return "accepted suggestion" if isinstance(self._tree.labels[node], Accepted) else "label"
