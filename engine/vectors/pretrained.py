"""Turns any source of word vectors into a table of one size and scale, and says how much of a treebank it covers."""

import os
from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...kernels.graph import Floats
from ..errors import InputError
from ..progress import Progress
from ..storage import PathLike
from .hugging_face import read_token_table
from .text_files import read_vector_file

HUB_PREFIX = "hf:"
COMMON_WORDS = 20_000  # of a source's first entries, which are its commonest, kept for text not yet seen
SPREAD = 0.4  # the root mean square of a table's entries, so that one set of defaults suits every source

Sources = PathLike | Sequence[PathLike]


@dataclass(frozen=True, eq=False)
class Pretrained:
    name: str
    words: tuple[str, ...]
    table: Floats

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def fitted(self, width: int) -> Floats:
        """Centred, cut down to its `width` principal components if it is wider, and scaled."""
        if width > self.width:
            raise InputError(f"{self.name} has vectors of {self.width} numbers, fewer than the {width} asked for")
        centred = self.table - self.table.mean(axis=0)
        if width < self.width:
            axes = np.linalg.eigh((centred.T @ centred).astype(np.float64)).eigenvectors[:, : -width - 1 : -1]
            centred = centred @ axes.astype(np.float32)
        table: Floats = centred * np.float32(SPREAD / (centred.std() or 1))
        return table

    def coverage(self, counts: Counter[str]) -> str:
        covered = counts.keys() & set(self.words)
        share = sum(counts[word] for word in covered) / counts.total()
        return (
            f"{self.name} has vectors for {len(covered):,} of {len(counts):,} training words, {share:.1%} of the text."
        )


def load_vectors(sources: Sources, wanted: Set[str], progress: Progress) -> Pretrained:
    """Several sources are laid side by side, at one scale. A word that one of them lacks is average in that part."""
    parts = [
        _load_one(str(one), wanted, progress)
        for one in ([sources] if isinstance(sources, str | os.PathLike) else sources)
    ]
    if len(parts) == 1:
        return parts[0]
    in_all = set(parts[0].words).intersection(*(part.words for part in parts))
    words = [
        word
        for word in dict.fromkeys(word for part in parts for word in part.words)
        if word in wanted or word in in_all
    ]
    tables = []
    for part in parts:
        rows = {word: row for row, word in enumerate(part.words)}
        tables.append(np.pad(part.fitted(part.width), ((0, 1), (0, 0)))[[rows.get(word, -1) for word in words]])
    return Pretrained(" + ".join(part.name for part in parts), tuple(words), np.hstack(tables))


def _load_one(source: str, wanted: Set[str], progress: Progress) -> Pretrained:
    if source.startswith(HUB_PREFIX):
        model = source.removeprefix(HUB_PREFIX)
        name = HUB_PREFIX + (Path(model).name if Path(model).is_dir() else model)
        found = read_token_table(model, wanted, COMMON_WORDS)
    else:
        try:
            name = Path(source).name
            found = read_vector_file(Path(source), wanted, COMMON_WORDS, progress)
        except OSError as error:
            raise InputError(f"{source}: {error.strerror}") from error
    if wanted.isdisjoint(found):
        raise InputError(f"{source}: it has a vector for none of the treebank's words")
    return Pretrained(name, tuple(found), np.array(list(found.values())))
