"""Finds the sentence of the open file that each stored label belongs to."""

from collections.abc import Callable, Iterable, Sequence

from ..text.written import skeleton
from .store import Key


def find_places(keys: Iterable[Key], written: Sequence[str], tokenised: Sequence[str]) -> dict[Key, int]:
    """By the text as written; then by its tokens, which the first version stored; then ignoring spaces and quotes."""
    places: dict[Key, int] = {}
    waiting = list(keys)
    comparisons: list[tuple[Iterable[str], Callable[[str], str]]] = [
        (written, str),
        (tokenised, str),
        (map(skeleton, written), skeleton),
    ]
    for texts, as_compared in comparisons:
        if not waiting:
            break
        equal: dict[str, list[int]] = {as_compared(key.text): [] for key in waiting}
        for place, text in enumerate(texts):
            if text and text in equal:
                equal[text].append(place)
        _claim({key: equal[as_compared(key.text)] for key in waiting}, places)
        waiting = [key for key in waiting if key not in places]
    return places


def _claim(candidates: dict[Key, list[int]], places: dict[Key, int]) -> None:
    """Each key takes its own occurrence if that is free. Those left over then take any free one."""
    taken = set(places.values())
    own = {key: equal[key.occurrence : key.occurrence + 1] for key, equal in candidates.items()}
    for key, choices in (*own.items(), *candidates.items()):
        free = next((place for place in choices if place not in taken), None)
        if key not in places and free is not None:
            places[key] = free
            taken.add(free)
