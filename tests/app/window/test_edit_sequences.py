"""Any sequence of edits leaves a valid tree, and undo restores every step exactly."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support.builders import random_tree

from sentree.app.state.editor import Editor
from sentree.app.state.focus import Draft, Focus
from sentree.app.state.jobs import Jobs
from sentree.engine import edits, format_tree, parse_trees

TREES = st.builds(
    lambda seed, words: random_tree(np.random.default_rng(seed), words), st.integers(0, 999), st.integers(1, 9)
)
EDITS = {
    "graft": lambda editor, phrase, other: editor.graft(phrase),
    "insert": lambda editor, phrase, other: editor.apply(lambda tree, n: edits.insert(tree, n, phrase, other % 2 == 1)),
    "delete": lambda editor, phrase, other: editor.apply(edits.delete),
    "negate": lambda editor, phrase, other: editor.apply(edits.negate),
    "swap": lambda editor, phrase, other: editor.apply(edits.swap_children),
    "drag": lambda editor, phrase, other: editor.group(0, other),
    "left": lambda editor, phrase, other: editor.group_with_neighbour(-1),
    "right": lambda editor, phrase, other: editor.group_with_neighbour(1),
}


def labelled_subtrees(tree):
    return {edits.subtree(tree, node) for node in range(len(tree)) if tree.labels[node] >= 0}


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    TREES, st.lists(st.tuples(st.sampled_from(list(EDITS)), st.integers(0, 99), TREES, st.integers(0, 99)), max_size=12)
)
def test_edits_keep_the_tree_valid_and_undo_restores_it(start, steps):
    jobs = Jobs(print, lambda: None)
    focus = Focus(jobs)
    editor, seen = Editor(jobs, focus), [start]
    editor.open(Draft(start, start.root))
    for name, node, phrase, other in steps:
        focus.select(node % len(focus.tree))
        EDITS[name](editor, phrase, other % len(focus.tree))
        tree = focus.tree
        assert parse_trees(format_tree(tree), classes=5)[0] == tree
        assert 0 <= focus.selected < len(tree)
        # A gold label survives only on a phrase that is just as it was.
        assert labelled_subtrees(tree) <= labelled_subtrees(start)
        if name in ("drag", "left", "right"):
            assert tree.tokens == seen[-1].tokens
        seen += [tree] * (tree is not seen[-1])
    for earlier in reversed(seen[:-1]):
        editor.undo()
        assert focus.tree == earlier
    assert editor.past == []
    for later in seen[1:]:
        editor.redo()
        assert focus.tree == later
