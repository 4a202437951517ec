"""What a sequence model's outputs show: surprisal, tags, or the decoder's tokens."""

from dataclasses import replace

import numpy as np

from ...engine.pictures.palette import Theme, blend, signed
from ...engine.tasks.sequences.inspection import SequenceInspection
from .colouring import NO_COLOUR, Colouring, Key, by_amount, by_class, with_flow

_SENTIMENT_TAGS = {"0", "1", "2", "3", "4"}
_SMALLEST_SHIFT = 0.05  # in bits


def colour_sequence(steps: SequenceInspection, mode: str, theme: Theme) -> Colouring:
    chain = steps.chain
    outputs, nodes = _outputs(steps, theme), [chain.first_output + column for column in chain.outputs]
    colouring = Colouring(np.full(len(chain), NO_COLOUR, np.uint32), [""] * len(chain), ())
    if steps.states:
        lanes = by_amount(mode if mode in ("activation", "saturation") else "gradient", colouring, steps.states, theme)
        key = replace(lanes.legend[0], title=f"Steps: {lanes.legend[0].title.split(',')[0].lower()}")
        colouring = with_flow(replace(lanes, legend=(key,)), steps.states.edge_gradients)
    colouring.fills[nodes] = outputs.fills
    for node, sign in zip(nodes, outputs.signs, strict=True):
        colouring.signs[node] = sign
    captions = {nodes[output]: texts for output, texts in outputs.captions.items()}
    return replace(colouring, legend=(*outputs.legend, *colouring.legend), captions=captions)


def _outputs(steps: SequenceInspection, theme: Theme) -> Colouring:
    """With an entry for each output, not each node."""
    task, likeliest = steps.model.settings.task, steps.probabilities.argmax(axis=1).tolist()
    answers = [steps.name_of(row) for row in likeliest]
    slips = [f"≠ {right}" * (steps.known and own != right) for own, right in zip(answers, steps.written, strict=True)]
    notes = (Key("", note="≠: the right answer"),) * any(slips)
    captions = dict(enumerate(zip(answers, slips, strict=True)))
    if task == "tag" and set(steps.model.outputs.words[1:]) == _SENTIMENT_TAGS:
        colouring = by_class("Tag", [int(tag) if tag.isdecimal() else -1 for tag in answers], 5, theme)
        return replace(colouring, legend=(*colouring.legend, *notes), captions=captions)
    if task == "tag":
        fills = np.array([0xFF000000 | theme.series_colour(row - 2) for row in likeliest], np.uint32)
        return Colouring(fills, [""] * len(fills), (Key("", note="a colour for each tag"), *notes), captions=captions)
    if task == "lm":
        moved = {output: signed(shift, 1) for output, shift in steps.shifts.items() if abs(shift) >= _SMALLEST_SHIFT}
        captions = {output: (token, moved.get(output, "")) for output, token in enumerate(steps.written)}
        notes = (Key("", note="±: since the edit"),) * bool(moved)
    most = 8 if steps.model.settings.level == "char" else 16
    ramp = theme.diverging[2::-1]  # from neutral to red
    key = Key("Surprisal, bits", (), ramp, ("0", str(most)))
    signs = [f"{bits:.0f}" for bits in steps.surprisals.tolist()]
    return Colouring(blend(ramp, steps.surprisals / most), signs, (key, *notes), captions=captions)
