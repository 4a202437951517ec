"""The token table of a Hugging Face model, read straight from its safetensors file, without PyTorch."""

from collections.abc import Set
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from ...kernels.graph import Floats
from ..errors import InputError

_TABLE_NAMES = ("word_embeddings.weight", "wte.weight", "shared.weight", "embed_tokens.weight")


def read_token_table(name: str, wanted: Set[str], common: int) -> dict[str, Floats]:
    """Vectors for the words `wanted`, and for the whole words among the first `common` tokens.

    `name` is a model on the hub, or a folder with its tokenizer.json and model.safetensors.
    """
    try:
        import ml_dtypes  # noqa: F401 (importing it teaches NumPy bfloat16)
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer
    except ImportError as error:
        raise InputError(f"hf:{name} needs Sentree's hf extra: in its folder, run pip install '.[hf]'") from error

    def fetch(file: str) -> str:
        return str(Path(name, file)) if Path(name).is_dir() else hf_hub_download(name, file)

    try:
        tokenizer = Tokenizer.from_file(fetch("tokenizer.json")).compile()
        weights = fetch("model.safetensors")
    except Exception as error:  # the hub's errors share no base class, and the tokenizer raises plain Exception
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"hf:{name}: could not get tokenizer.json and model.safetensors: {cause}") from error
    table = _table(weights, name)
    spelled = [tokenizer.decode([token]) for token in range(min(common, tokenizer.get_vocab_size()))]
    extra = {text.strip() for text in spelled if text.strip().isalpha() and text.islower()} - wanted
    words = sorted(wanted | extra)
    # After a space, since byte-level tokenizers have other tokens for the start of a word than for its middle.
    encodings = tokenizer.encode_batch([f" {word}" for word in words], add_special_tokens=False, padding=None)
    markers = {token for token, added in tokenizer.added_tokens.items() if added.special}  # such as [UNK]
    # SentencePiece may give that space a token of its own, which says nothing about the word.
    tokens = {token for pieces in encodings for token in pieces.ids} - markers
    spaces = {token for token in tokens if not tokenizer.decode([token]).strip()}
    vectors = {}
    for word, pieces in zip(words, encodings, strict=True):
        own = [token for token in pieces.ids if token not in spaces]
        if own and markers.isdisjoint(own) and (word in wanted or len(own) == 1):
            vectors[word] = table[own].mean(axis=0)
    return vectors


def _table(path: str, name: str) -> Floats:
    try:
        with safe_open(path, "numpy") as file:
            for key in sorted(file.keys()):
                if key.endswith(_TABLE_NAMES):
                    table: Floats = file.get_tensor(key).astype(np.float32)
                    return table
    except (SafetensorError, OSError, TypeError) as error:
        raise InputError(f"hf:{name}: could not read its weights as float32, float16 or bfloat16: {error}") from error
    raise InputError(f"hf:{name}: found no token table; looked for {', '.join(_TABLE_NAMES)}")
