"""Switches off units and named terms, by rewriting a network's recorded cell.

The result is an ordinary network with a cell of its own, so whatever saves, trains or inspects it keeps the change.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict
from numbers import Integral
from typing import Any

import numpy as np

from ...kernels.graph import Floats
from ...kernels.ops import Weights
from ...kernels.program import Program
from ..errors import InputError
from .architecture import Architecture
from .lanes import directions, lanes, suffix_of
from .own_cells import architecture_as_data, architecture_from
from .recording import Operation, Recording
from .settings import Settings

OFF_MARK = " (off)"  # ends the name of a term that is switched off

# The cell language has no constants, so a state is multiplied by relu(tanh(0·state + bias)). At ±20, tanh is flat to
# the last bit: the factor is exactly 1 or 0, and gets no gradient that any optimiser could turn it back on with.
_SWITCH_MATRIX = Weights("switch_matrix", spread=0.0, decays=False)
_SWITCH_BIAS = Weights("switch_bias", mean=20.0)

# The cell functions that are handed a value, and that value's name.
_GIVEN = {"word": "word vector", "step": "previous state"}
_PASSING_ON = Recording([], [0])  # the cell for words in a tree network that has none


def vector_width(settings: Settings) -> int:
    return settings.dim * directions(settings)


def term_names(architecture: Architecture, settings: Settings) -> list[str]:
    """Those that can still be switched off."""
    names = []
    for role, recording in _recordings(architecture, settings).items():
        names.append(_GIVEN.get(role, ""))
        names.extend(operation["name"] for operation in recording.operations)
    already_off = {name.removesuffix(OFF_MARK) for name in names if name.endswith(OFF_MARK)}
    return [name for name in dict.fromkeys(names) if name and name.removesuffix(OFF_MARK) not in already_off]


def term_called(wanted: str, names: Sequence[str]) -> str:
    """A term's first words will do, if no other begins with them: "tensor term" for "tensor term xᵀV x"."""
    if wanted in names:
        return wanted
    found = [name for name in names if name.startswith(f"{wanted} ")]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{wanted!r} could mean {' or '.join(map(repr, found))}")
    raise InputError(f"the cell has no term {wanted!r:.40}; its terms are {', '.join(map(repr, names))}")


def checked_unit(unit: object, width: int) -> int:
    if not isinstance(unit, Integral) or isinstance(unit, bool) or not 0 <= int(unit) < width:
        raise InputError(f"there is no unit {unit!r:.40}; the units are 0 to {width - 1}")
    return int(unit)


def rewritten(
    architecture: Architecture, settings: Settings, units: Sequence[int], terms: Sequence[str]
) -> Architecture:
    """With these terms zero, and with a switch on every unit if any `units` are to be off."""
    data = architecture_as_data(architecture, settings)
    for role, recording in _recordings(architecture, settings).items():
        changed = _with_zeros(recording, terms, _GIVEN.get(role))
        if units and not _has_switches(changed):
            changed = _with_switches(changed, settings.dim, given=role in _GIVEN)
        if changed.operations:
            data[role] = asdict(changed)
    joint = "or" if " without " in architecture.title else "without"
    data["title"] = f"{architecture.title} {joint} {listed(units, terms)}"
    return architecture_from(data, settings)


def switch_weights(
    program: Program, settings: Settings, weights: Mapping[str, Floats], units: Iterable[int]
) -> dict[str, Floats]:
    """For a rewritten program, with `units` off besides those that are off in `weights` already."""
    switches = {}
    for parameter in program.parameters:
        if parameter.name.startswith((_SWITCH_MATRIX.name, _SWITCH_BIAS.name)):
            all_on = np.full(parameter.shape, parameter.mean, np.float32)
            switches[parameter.name] = weights.get(parameter.name, all_on).copy()
    for unit in units:
        backward, place = divmod(unit, settings.dim)
        for suffix in _suffixes(settings, bool(backward)):
            if (name := _SWITCH_BIAS.name + suffix) in switches:
                switches[name][place] = -_SWITCH_BIAS.mean
    return switches


def listed(units: Sequence[int], terms: Sequence[str]) -> str:
    parts = list(terms)
    if units:
        noun = "unit" if len(units) == 1 else "units"
        parts.insert(0, f"{noun} {', '.join(map(str, units))}")
    return " or ".join(parts)


def _suffixes(settings: Settings, backward: bool) -> list[str]:
    """Of the cells whose states make a node's vector: a tree's, which have none, or the top layer's in a chain."""
    every_lane = [*lanes(settings), *lanes(settings, in_decoder=True)]
    top = [lane for lane in every_lane if lane.layer == settings.layers - 1 and lane.backward == backward]
    return ["", *map(suffix_of, top)]


def _recordings(architecture: Architecture, settings: Settings) -> dict[str, Recording]:
    recordings = architecture.recordings(settings)
    if "phrase" in recordings:
        recordings.setdefault("word", _PASSING_ON)
    return recordings


def _with_zeros(recording: Recording, terms: Collection[str], given: str | None) -> Recording:
    """Whatever read one of the `terms` reads that term less itself."""
    first = 0 if given is None else 1
    operations: list[Operation] = []
    moved: list[int] = []  # the number that each value is now read by

    def append(operation: Operation) -> int:
        operations.append(operation)
        return first + len(operations) - 1

    def zero(number: int, name: str) -> int:
        return append(_operation("add", [number, number], amount=-1.0, name=name + OFF_MARK))

    if given is not None:
        moved.append(zero(0, given) if given in terms else 0)
    for operation in recording.operations:
        rewired = {**operation, "inputs": [moved[number] for number in operation["inputs"]]}
        if operation["name"] in terms:
            moved.append(zero(append({**rewired, "name": ""}), operation["name"]))
        else:
            moved.append(append(rewired))
    return Recording(operations, [moved[number] for number in recording.state])


def _has_switches(recording: Recording) -> bool:
    names = [weights["name"] for operation in recording.operations for weights in operation["weights"]]
    return _SWITCH_BIAS.name in names


def _with_switches(recording: Recording, width: int, given: bool) -> Recording:
    """Every part of the state passes through them, and takes its name along, so that the inspector shows the zero."""
    first = int(given)
    operations = [dict(operation) for operation in recording.operations]

    def append(primitive: str, inputs: Sequence[int], **facts: Any) -> int:
        operations.append(_operation(primitive, inputs, **facts))
        return first + len(operations) - 1

    bias = append("affine", recording.state[:1], width=width, weights=[asdict(_SWITCH_MATRIX), asdict(_SWITCH_BIAS)])
    factor = append("relu", [append("tanh", [bias])])
    state = []
    for number in recording.state:
        name = ""
        if number >= first:
            name = operations[number - first]["name"]
            operations[number - first]["name"] = ""
        state.append(append("multiply", [number, factor], name=name))
    return Recording(operations, state)


def _operation(primitive: str, inputs: Sequence[int], **facts: Any) -> Operation:
    return {"primitive": primitive, "inputs": list(inputs), "weights": [], "name": "", **facts}
