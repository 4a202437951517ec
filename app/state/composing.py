"""The guided example of negation and contrast. It makes real edits, and the chosen model answers as it will."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...engine import Tree, edits, parse_trees
from .focus import Draft
from .session import Session


def _tree(brackets: str) -> Tree:
    return parse_trees(brackets.replace("(", "(-1 "))[0]


def _film_is(adjective: str) -> Tree:
    return _tree(f"(((The) (film)) (((is) ({adjective})) (.)))")


class GuidedEdit(NamedTuple):
    start: Tree | None  # or go on from the one before
    edit: Callable[[Tree, int], Tree] | None
    story: str


_CONTRAST = "((((((The) (plot)) ((is) (dull))) (,)) (but)) (((the) (acting)) ((is) (wonderful))))"
_REVERSED = "((((((The) (acting)) ((is) (wonderful))) (,)) (but)) (((the) (plot)) ((is) (dull))))"

GUIDED_EDITS = (
    GuidedEdit(
        _film_is("good"), None, "Each node is the sentiment of the phrase below it. Here one word colours the whole."
    ),
    GuidedEdit(
        None,
        edits.negate,
        "Negation. The changed path stands out, each node on it shows how far it moved and what it was, and the "
        "first node whose class changes is marked.",
    ),
    GuidedEdit(
        _film_is("bad"),
        edits.negate,
        "Negating a negative is no mirror image: “not bad” is less negative than “bad”, but seldom as good as “good”.",
    ),
    GuidedEdit(
        edits.negate(_film_is("good"), _film_is("good").root),
        lambda tree, _: edits.graft(tree, tree.spans.index((4, 5)), _tree("((without) (charm))")),
        "Double negation: “not without charm” is mild praise. See whether this model thinks so.",
    ),
    GuidedEdit(_tree(_CONTRAST), None, "In “X but Y”, Y usually decides the whole, however strong X is."),
    GuidedEdit(
        None,
        lambda tree, root: edits.graft(tree, root, _tree(_REVERSED)),
        "The same words with the clauses exchanged. Every step is pinned below. Double-click any node to try your own.",
    ),
)


def begin(session: Session, number: int = 0) -> None:
    guided = GUIDED_EDITS[number]
    editor = session.editor
    session.focus.draw_as_chain(False)
    session.focus.colour_by("prediction")
    if guided.start:
        editor.open(Draft(guided.start, guided.start.root))
        session.pins.pin(guided.start, already_kept=True)
    if guided.edit and (tree := session.focus.tree):
        editor.apply(guided.edit, tree.root)
        session.pins.pin(session.focus.tree or tree, already_kept=True)
    session.notices.narrate(number, len(GUIDED_EDITS), guided.story, partial(begin, session, number + 1))
