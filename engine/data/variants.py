"""Pinned variants of a sentence, in a file of their own and as a table."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...kernels.graph import Floats
from ..decoding import read_text
from ..errors import InputError
from ..outputs import FileKind, write_output
from ..sheets import write_csv
from ..storage import PathLike
from .bracketed import parse_on_any_scale
from .predictions import sentiment_of
from .scales import check_classes
from .trees import Tree
from .writing import format_tree

FORMAT_VERSION = 1
SUFFIX = ".variants"
MOST_VARIANTS = 1000


def save_variants(trees: Iterable[Tree], path: PathLike) -> None:
    listed = list(trees)
    content = {
        "format": "variants",
        "version": FORMAT_VERSION,
        "trees": [format_tree(tree) for tree in listed],
        "classes": [tree.classes for tree in listed],
    }
    write_output(path, FileKind.VARIANTS, json.dumps(content, ensure_ascii=False, indent=1).encode())


def load_variants(path: PathLike) -> list[Tree]:
    try:
        content = json.loads(read_text(path))
        if content["format"] != "variants":
            raise KeyError("variants")
        if content["version"] > FORMAT_VERSION:
            raise InputError(f"{path}: written by a newer Sentree (format {content['version']}); upgrade to open it")
        if len(content["trees"]) > MOST_VARIANTS:
            raise InputError(f"{path}: it has more than the limit of {MOST_VARIANTS:,} variants")
        text = "\n".join(content["trees"])
        scales = [None if one is None else check_classes(int(one)) for one in content.get("classes", [])]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not a file of variants, or cut short: {error.msg}") from error
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: not a file of Sentree variants") from error
    trees = parse_on_any_scale(text, f"{path}'s trees") if text else []
    for place, (tree, classes) in enumerate(zip(trees, scales, strict=False)):
        if classes and max(tree.labels) < classes:
            trees[place] = replace(tree, classes=classes)
    return trees


def export_variants(trees: Sequence[Tree], probabilities: Mapping[str, Floats], path: PathLike) -> None:
    """A CSV row for each variant and model. `probabilities` has each model's, with a row for each variant."""
    classes = max((shares.shape[1] for shares in probabilities.values()), default=0)
    table = []
    for place, tree in enumerate(trees):
        for model, rows in probabilities.items():
            shares = [f"{share:.4f}" for share in rows[place]] + [""] * (classes - rows.shape[1])
            figures = [str(rows[place].argmax()), f"{sentiment_of(rows[place]):.4f}", *shares]
            table.append([tree.text, model, *figures, format_tree(tree)])
    write_csv(
        ["variant", "model", "label", "sentiment", *(f"p{label}" for label in range(classes)), "tree"], table, path
    )
