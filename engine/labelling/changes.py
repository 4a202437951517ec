"""What a user changed in a tree, carried over to another tree for the same text."""

from dataclasses import replace
from typing import NamedTuple

from ..data.edits import labels_by_span, rebracket, with_labels
from ..data.trees import UNLABELLED, Tree, same_label
from ..text.written import shared_boundaries

type Span = tuple[int, int]


class Merged(NamedTuple):
    tree: Tree
    whole: bool  # whether every label found its phrase


def merge(base: Tree, changed: Tree, onto: Tree) -> Merged:
    """Makes in `onto` the changes that led from `base` to `changed`. All else stays as `onto` has it."""
    before = labels_by_span(base)
    labels = {
        span: label
        for span, label in zip(changed.spans, changed.labels, strict=True)
        if not same_label(label, before.get(span, UNLABELLED))
    }
    brackets = set(changed.spans) - set(base.spans)
    moved = _moved_spans(changed, onto)
    tree = onto
    for span in sorted(brackets | labels.keys()):
        if span in moved and moved[span] not in tree.spans:
            tree = rebracket(tree, *moved[span])
    placed = {moved[span]: label for span, label in labels.items() if span in moved}
    tree = with_labels(tree, labels_by_span(onto) | placed)
    return Merged(replace(tree, classes=onto.classes), len(placed) == len(labels))


def _moved_spans(old: Tree, new: Tree) -> dict[Span, Span]:
    """Where the old tree's phrases lie among the new tree's tokens, for those that still start and end at a token."""
    if old.tokens == new.tokens:
        return {span: span for span in old.spans}
    boundaries = shared_boundaries(old.tokens, new.tokens)
    return {
        (start, end): (boundaries[start], boundaries[end])
        for start, end in old.spans
        if start in boundaries and end in boundaries and boundaries[start] < boundaries[end]
    }
