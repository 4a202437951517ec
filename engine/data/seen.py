"""Which sentences a model has learned from, so that its accuracy on them is never passed off as skill."""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

_HASH = np.dtype("<u8")


def sentence_hashes(texts: Iterable[str]) -> NDArray[np.uint64]:
    """Case and spaces do not count, so a sentence is known again under another tokeniser."""
    squeezed = ("".join(text.casefold().split()).encode(errors="replace") for text in texts)
    digests = (hashlib.blake2b(text, digest_size=_HASH.itemsize).digest() for text in squeezed)
    return np.frombuffer(b"".join(digests), _HASH)


@dataclass(frozen=True, eq=False)
class SeenSentences:
    hashes: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, _HASH))
    complete: bool = True  # or it also learned from sentences of which there is no record

    @classmethod
    def from_data(cls, data: Mapping[str, Any] | None) -> "SeenSentences":
        if data is None:
            return cls(complete=False)
        return cls(np.frombuffer(base64.b64decode(data["hashes"], validate=True), _HASH), bool(data["complete"]))

    def as_data(self) -> dict[str, Any]:
        return {"hashes": base64.b64encode(self.hashes.tobytes()).decode(), "complete": self.complete}

    @property
    def known(self) -> bool:
        return self.complete or len(self.hashes) > 0

    def including(self, texts: Iterable[str]) -> "SeenSentences":
        hashes = sentence_hashes(text for text in texts if text.strip())
        return SeenSentences(np.sort(np.union1d(self.hashes, hashes)), self.complete)

    def among(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        return np.isin(sentence_hashes(texts), self.hashes)

    def remark(self, seen: int, total: int, unit: str = "sentences") -> str:
        """What to say beside a figure on `total` sentences, of which the model is known to have learned `seen`."""
        remarks = []
        if seen == total > 0:
            remarks.append(f"The model learned from all these {unit}, so this says nothing of how it does on new ones.")
        elif seen:
            remarks.append(f"The model learned from {seen:,} of the {total:,} {unit}. Only the unseen are a fair test.")
        if not self.complete and seen < total:
            remarks.append(f"Its file does not list all that it learned from, so more {unit} may have been seen.")
        return " ".join(remarks)
