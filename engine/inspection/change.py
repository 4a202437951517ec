"""What an edit did: which nodes it changed, and how far each one's sentiment moved."""

from dataclasses import dataclass

from ..data.predictions import Prediction
from ..data.scales import class_sides
from ..data.trees import Tree


@dataclass(frozen=True)
class Move:
    before: int  # the class that the same place in the sentence had
    after: int
    shift: float  # in sentiment, which runs from −2 to +2


@dataclass(frozen=True, eq=False)
class Change:
    before: Prediction
    path: tuple[int, ...]  # the changed nodes, in post-order, so the edit first and the root last
    moves: dict[int, Move]  # for those of them whose place the earlier tree also had

    @property
    def flip(self) -> int | None:
        """The first node on the way up that went from positive to negative, or back. To or from neutral is no flip."""
        sides = class_sides(self.before.probabilities.shape[1])
        return next((node for node, move in self.moves.items() if sides[move.before] * sides[move.after] < 0), None)


def compare(before: Prediction, after: Prediction) -> Change:
    known: dict[object, int] = {}
    old = _subtree_numbers(before.tree, known)
    new = _subtree_numbers(after.tree, known)
    counterparts = _counterparts(before.tree, after.tree)
    old_subtrees = set(old)
    path = tuple(
        node
        for node, number in enumerate(new)
        if (number != old[counterparts[node]] if node in counterparts else number not in old_subtrees)
    )
    was = before.sentiment
    now = after.sentiment
    labels_then = before.labels
    labels_now = after.labels
    moves = {
        node: Move(int(labels_then[earlier]), int(labels_now[node]), float(now[node] - was[earlier]))
        for node in path
        if (earlier := counterparts.get(node)) is not None
    }
    return Change(before, path, moves)


def _subtree_numbers(tree: Tree, known: dict[object, int]) -> list[int]:
    """Equal for subtrees with the same words and brackets."""
    numbers: list[int] = []
    for node, (start, _) in enumerate(tree.spans):
        key = tuple(numbers[child] for child in tree.children(node)) or tree.tokens[start]
        numbers.append(known.setdefault(key, len(known)))
    return numbers


def _common_start(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((place for place, (one, other) in pairs if one != other), min(len(first), len(second)))


def _counterparts(before: Tree, after: Tree) -> dict[int, int]:
    """Pairs nodes that start and end at the same places, once the words between the common ends are set aside."""
    head = _common_start(before.tokens, after.tokens)
    tail = _common_start(before.tokens[head:][::-1], after.tokens[head:][::-1])
    growth = len(after.tokens) - len(before.tokens)
    edited_end = len(after.tokens) - tail
    old_nodes = {span: node for node, span in enumerate(before.spans)}
    pairs = {after.root: before.root}
    for node, (start, end) in enumerate(after.spans[:-1]):
        places = [
            (end <= head, (start, end)),
            (start >= edited_end, (start - growth, end - growth)),
            (start <= head and end >= edited_end, (start, end - growth)),
        ]
        if found := [old_nodes[span] for possible, span in places if possible and span in old_nodes]:
            pairs[node] = found[0]
    return pairs
