"""What the GPU needs beyond inference: transposed weights, parameter gradients and the optimiser's step."""

import math

import numpy as np

from ..executor import ADAM_MEMORY, ADAM_MOMENTUM, Method, UpdateRule
from ..graph import Floats, Ints
from ..layout import LINE, Layout, Place, copies
from ..ops import Kind, Primitive
from .gpu import Gpu
from .structs import (
    STRIP_INTS,
    THREADS,
    TILE_DEPTH,
    TILE_WIDTH,
    Examples,
    Network,
    Parameters,
    Pass,
    Step,
    Tiling,
    tally_type,
)

_WARPS = THREADS // 32


def _strips(index: int, place: Place) -> Ints:
    rows = (np.arange(place.count)[:, None] * place.height + np.arange(place.inputs)).ravel()
    mirrors = np.repeat([copies(shift, place.inputs) for shift in range(place.count)], place.inputs)
    pitch = 0 if place.parameter.kind is Kind.TABLE else place.count * place.height
    columns = (index, place.offset + rows * place.width, place.outputs, mirrors, place.offset + rows, pitch)
    return np.stack(np.broadcast_arrays(*columns), axis=1).astype(np.int32)


def _tiles(layout: Layout) -> Ints:
    tiles = []
    for stage, (begin, end) in enumerate(layout.stages[["begin", "end"]].tolist()):
        for index in range(begin, end):
            op = layout.instructions[index]
            if op["primitive"] in (Primitive.AFFINE, Primitive.BILINEAR):
                place = layout.places[op["parameter"]]
                features = place.inputs + 1 if op["primitive"] == Primitive.AFFINE else place.count * place.height
                for first in range(0, features, TILE_DEPTH):
                    tiles += [(index, stage, first, column) for column in range(0, place.outputs, TILE_WIDTH)]
    return np.array(tiles, np.int32)


class Learner:
    def __init__(self, gpu: Gpu, layout: Layout, network: Network, banks: list[int]) -> None:
        self._gpu, self._layout, self._network = gpu, layout, network
        self.tally = tally_type(len(layout.places))
        dense_first = sorted(enumerate(layout.places), key=lambda numbered: numbered[1].offset)
        strips = np.concatenate([np.empty((0, STRIP_INTS), np.int32), *(_strips(*each) for each in dense_first)])
        dense, tiles = int(np.count_nonzero(strips[:, -1])), _tiles(layout)
        # The second list of strips stays whole; in the first, each step writes its own entries over the tables'.
        *arrays, every_strip, tiling = gpu.place(
            "learner", layout.dense_size, layout.size, layout.size // LINE, strips, strips, tiles
        )
        self.parameters = Parameters(*banks, *arrays, dense, len(layout.places), layout.size)
        self._weights_as_gradients = Parameters(gradients=banks[0], strips=every_strip, fixed_strips=len(strips))
        self._tiling, self._tile_count = Tiling(tiling), len(tiles)
        self._grid = (min(-(-len(strips) // _WARPS), 2 * gpu.processors), 1)
        gpu.clear(self.parameters.transposed, layout.dense_size)
        self.transpose()

    def transpose(self) -> None:
        """Must follow any change to the weights but a step's."""
        self._gpu.launch("transpose", self._grid, self.parameters)

    def begin(self, steps: int) -> int:
        """Clears the gradients, and returns the address of an empty tally for each step."""
        self._gpu.clear(self.parameters.gradients, self._layout.size)
        self._gpu.clear(self.parameters.marks, self._layout.size // LINE)
        return self._empty_tallies(steps)

    def add_gradients(self, examples: Examples, walked: Pass) -> None:
        """Few tiles would leave most of the GPU idle, so then the examples are shared out too."""
        shares = min(walked.count, -(-self._gpu.processors // max(1, self._tile_count)))
        arguments = (self._network, examples, self.parameters, walked, self._tiling)
        self._gpu.launch("learn", (self._tile_count, shares), *arguments)

    def load_rule(self, rule: UpdateRule) -> Step:
        rates, decay = self._gpu.place("rule", rule.rates.astype(np.float32), rule.decay.astype(np.float32))
        return Step(rates=rates, decay=decay, method=rule.method, epsilon=rule.epsilon, clip=rule.clip, boost=1)

    def update(self, step: Step, rule: UpdateRule, number: int) -> None:
        """Takes step `number`, counted from 1."""
        if rule.method == Method.ADAM:
            step.boost = math.sqrt(1 - ADAM_MEMORY**number) / (1 - ADAM_MOMENTUM**number)
        self._gpu.launch("measure", self._grid, self.parameters, step)
        self._gpu.launch("descend", self._grid, self.parameters, step)
        if number % rule.average_every == 0:
            step.average_rate = max(rule.average_rate, rule.average_every / number)
            self._gpu.launch("average", self._grid, self.parameters, step)

    def weight_norms(self) -> Floats:
        tally = self._empty_tallies(1)
        self._gpu.launch("measure", self._grid, self._weights_as_gradients, Step(tally))
        norms: Floats = np.sqrt(self._gpu.download(tally, 1, self.tally)["squared_norms"][0])
        return norms

    def _empty_tallies(self, count: int) -> int:
        address = self._gpu.reserve("tallies", count * self.tally.itemsize)
        self._gpu.clear(address, count * self.tally.itemsize // 4)
        return address
