"""Takes one group of examples through the stages: sorts its rows by level, walks up, and walks back down."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from .jit import Pointer, at, inlined, kernel, pointer_to, whole
from .memory import CHUNK, Examples, Network, Pass, Rows, Sums, Workspace
from .primitives import backward, forward, learn
from .vectors import clear, copy

_WALKING_CHUNK = 16  # few enough rows that their records stay in the first-level cache from operation to operation


class Group(NamedTuple):
    instructions: NDArray[Any]
    stages: NDArray[Any]
    rows: Pointer
    ends: Pointer  # the rows of (stage, level) are rows[ends[key]:ends[key + 1]], for key = stage × levels + level
    levels: int
    floats: int  # taken up by the records
    states_only: bool  # whether a record is cut down to its state once computed, as it can be with no walk down


@kernel
def _mark_repeats(network: Network, examples: Examples, space: Workspace, shard: int, members: int) -> None:
    """Gives a row that would only repeat an earlier one's work that row's number, inverted, as its address."""
    starts, stage, symbol, latest = examples.starts, examples.stage, examples.symbol, space.latest[shard]
    for place in range(len(latest)):
        latest[place] = -1
    for example in space.members[shard, :members]:
        for block in range(len(starts)):
            for row in range(starts[block, example], starts[block, example + 1]):
                if network.stages[stage[row]].shareable:
                    other = latest[symbol[row] % len(latest)]
                    if other >= 0 and symbol[other] == symbol[row] and stage[other] == stage[row]:
                        examples.addresses[row] = ~other
                    else:
                        latest[symbol[row] % len(latest)] = row


@kernel
def arrange(
    network: Network, examples: Examples, space: Workspace, shard: int, members: int, states_only: bool
) -> Group:
    """Counting-sorts the rows of the shard's members, and gives each the address of its record."""
    starts, stage, level = examples.starts, pointer_to(examples.stage), pointer_to(examples.level)
    rows, ends, addresses = pointer_to(space.rows[shard]), pointer_to(space.ends[shard]), pointer_to(examples.addresses)
    chosen = space.members[shard, :members]
    levels = 1
    for example in chosen:
        for block in range(len(starts)):
            for row in range(starts[block, example], starts[block, example + 1]):
                levels, addresses[row] = max(levels, level[row] + 1), 0
    sharing = False
    for index in range(len(network.stages) if states_only else 0):
        sharing |= network.stages[index].shareable > 0
    if sharing:
        _mark_repeats(network, examples, space, shard, members)
    keys = len(network.stages) * levels
    for key in range(keys + 1):
        ends[key] = 0
    for example in chosen:
        for block in range(len(starts)):
            for row in range(starts[block, example], starts[block, example + 1]):
                ends[stage[row] * levels + level[row] + 1] += addresses[row] == 0
    placed = 0
    for key in range(1, keys + 1):
        ends[key], placed = placed, placed + ends[key]
    for example in chosen:
        for block in range(len(starts)):
            for row in range(starts[block, example], starts[block, example + 1]):
                if addresses[row] == 0:
                    key = stage[row] * levels + level[row] + 1
                    rows[ends[key]] = row
                    ends[key] += 1
    floats = 0
    for index in range(len(network.stages)):
        stride = network.stages[index].state if states_only else network.stages[index].stride
        for slot in range(ends[index * levels], ends[(index + 1) * levels]):
            addresses[rows[slot]] = floats
            floats += stride
    for example in chosen[: members if sharing else 0]:
        for block in range(len(starts)):
            for row in range(starts[block, example], starts[block, example + 1]):
                if addresses[row] < 0:
                    addresses[row] = addresses[~addresses[row]]
    return Group(network.instructions, network.stages, rows, ends, levels, floats, states_only)


@kernel
def open_pass(
    network: Network, bank: int, examples: Examples, space: Workspace, shard: int, loss: Pointer, key: int
) -> Pass:
    """A negative `key` turns the noise off."""
    return Pass(
        pointer_to(space.values[shard]),
        pointer_to(space.gradients[shard]),
        pointer_to(space.scratch[shard]),
        pointer_to(space.zeros[shard]),
        pointer_to(network.banks[bank]),
        pointer_to(network.transposed),
        pointer_to(examples.addresses),
        pointer_to(examples.links),
        len(examples.stage),
        pointer_to(examples.symbol),
        pointer_to(examples.weight),
        pointer_to(examples.unknown_rate),
        loss,
        key >= 0,
        key,
    )


@inlined
def _chunk(group: Group, run: Pass, stride: int, first: int, last: int, most: int) -> Rows:
    """The next rows of first:last, cut so that the final chunk is no sliver."""
    left = last - first
    size = left if left <= most else most if left >= 2 * most else left // 2
    address = run.addresses[group.rows[first]]
    return Rows(at(run.values, address), at(run.gradients, address), stride, size, at(group.rows, first))


@kernel
def walk_up(group: Group, run: Pass) -> None:
    for key in range(len(group.stages) * group.levels):
        stage = group.stages[key // group.levels]
        first, last = whole(group.ends[key]), group.ends[key + 1]
        while first < last:
            rows = _chunk(group, run, stage.stride, first, last, _WALKING_CHUNK)
            kept = rows.values
            if group.states_only:
                # Every chunk is worked out in the same place, after the states, so it stays in the cache.
                rows = Rows(at(run.values, group.floats), rows.gradients, rows.stride, rows.size, rows.numbers)
            for index in range(stage.begin, stage.end):
                forward(group.instructions[index], rows, run)
            for row in range(rows.size if group.states_only else 0):
                copy(at(kept, row * stage.state), at(rows.values, row * rows.stride), stage.state)
            first += rows.size


@inlined
def clear_gradients(group: Group, run: Pass) -> None:
    clear(run.gradients, group.floats)


@kernel
def walk_down(group: Group, run: Pass) -> None:
    for key in range(len(group.stages) * group.levels - 1, -1, -1):
        stage = group.stages[key // group.levels]
        first, last = whole(group.ends[key]), group.ends[key + 1]
        while first < last:
            rows = _chunk(group, run, stage.stride, first, last, _WALKING_CHUNK)
            for index in range(stage.end - 1, stage.begin - 1, -1):
                backward(group.instructions[index], rows, run)
            first += rows.size


@kernel
def add_parameter_gradients(group: Group, run: Pass, sums: Sums) -> None:
    for number in range(len(group.stages)):
        stage = group.stages[number]
        first, last = whole(group.ends[number * group.levels]), group.ends[(number + 1) * group.levels]
        while first < last:
            rows = _chunk(group, run, stage.stride, first, last, CHUNK)
            for index in range(stage.begin, stage.end):
                learn(group.instructions[index], rows, run, sums)
            first += rows.size
