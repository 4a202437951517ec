// Takes each example up through all its stages and levels, and back down. Examples are independent, so one block
// walks one example with nothing but block barriers, and a pass is a single launch however deep the trees are.
// Only an example too long for one launch is taken in several, a window of its slots at a time.
#include "primitives.cuh"

constexpr int CACHED_INSTRUCTIONS = 128;

// Calls visit(place in the example's records, place in the outputs) for each unit of the output rows' states.
template <class Visit>
INLINE void for_each_output(const Network& network, const Examples& examples, int example, Visit visit) {
    const int* starts = examples.starts + (examples.blocks - 1) * (examples.count + 1);
    const int first = starts[example], width = network.output_width;
    for_each_unit(starts[example + 1] - first, width, [&](int row, int unit) {
        visit(examples.slots[first + row] * network.stride + unit, size_t(first + row - starts[0]) * width + unit);
    });
}

// The part of a level that lies in the window. Its rows do not read each other, so it may be cut anywhere.
INLINE Level in_window(const Pass& pass, Level level) {
    const int end = min(level.first_slot + level.rows, pass.end_slot);
    level.first_slot = max(level.first_slot, pass.first_slot);
    level.rows = end - level.first_slot;
    return level;
}

KERNEL walk(Network network, Examples examples, Parameters parameters, Pass pass) {
    // Large weights sweep the L1 cache at every level, and would leave each instruction to be fetched from L2.
    __shared__ Instruction cached[CACHED_INSTRUCTIONS];
    const Instruction* code = network.instructions;
    if (network.instruction_count <= CACHED_INSTRUCTIONS) {
        for (int i = threadIdx.x; i < network.instruction_count; i += THREADS) cached[i] = code[i];
        code = cached;
    }
    const int member = pass.first + blockIdx.x, example = pass.order[member], offset = examples.offsets[example];
    float* values = pass.values + first_record(network, pass, member);
    float* gradients = pass.gradients ? pass.gradients + first_record(network, pass, member) : nullptr;
    if (gradients && pass.direction != DOWN) {
        const int size = examples.offsets[example + 1] - offset, pitch = network.stride / 4;
        const int first = min(size, pass.first_slot) * pitch, quads = min(size, pass.end_slot) * pitch;
        for (int i = first + threadIdx.x; i < quads; i += THREADS) reinterpret_cast<float4*>(gradients)[i] = {};
    }
    __syncthreads();

    const Level* levels = examples.levels + offset;
    const int level_count = examples.level_counts[example];
    const auto rows_of = [&](const Level& level) {
        return Rows{examples, parameters, pass, values, gradients,
                    network.stride, offset, level.first_slot, level.rows};
    };
    for (int index = 0; index < level_count && pass.direction != DOWN; index++) {
        const Level level = in_window(pass, levels[index]);
        if (level.rows <= 0) continue;
        for (int at = level.begin; at < level.end; at++) {
            const Instruction op = code[at];
            forward(op, rows_of(level));
            if (at + 1 == level.end || !same_threads(op, code[at + 1])) __syncthreads();
        }
    }
    if (pass.direction == UP) return;
    if (pass.outputs && pass.direction == UP_AND_DOWN) {
        for_each_output(network, examples, example, [&](int own, size_t out) { pass.outputs[out] = values[own]; });
    }
    if (!gradients) return;

    if (pass.output_gradients && pass.direction == UP_AND_DOWN) {
        for_each_output(network, examples, example,
                        [&](int own, size_t out) { gradients[own] = pass.output_gradients[out]; });
        __syncthreads();
    }
    for (int index = level_count - 1; index >= 0; index--) {
        const Level level = in_window(pass, levels[index]);
        if (level.rows <= 0) continue;
        for (int at = level.end - 1; at >= level.begin; at--) {
            const Instruction op = code[at];
            backward(op, rows_of(level));
            if (at == level.begin || !same_threads(op, code[at - 1])) __syncthreads();
        }
    }
}
