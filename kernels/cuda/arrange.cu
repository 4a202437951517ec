// Counting-sorts each example's rows by stage and level. It runs once for a graph, when that is uploaded.
#include "memory.cuh"

struct Sorting {
    int* counters;  // (gridDim.x, stages, levels)
    int levels;
    int first, end;  // the examples of this launch
};

template <class Visit>
INLINE void for_each_row(const Examples& examples, int example, Visit visit) {
    for (int block = 0; block < examples.blocks; block++) {
        const int* starts = examples.starts + block * (examples.count + 1) + example;
        for (int row = starts[0] + threadIdx.x; row < starts[1]; row += THREADS) visit(row);
    }
}

// Lists the levels that have rows, and turns each one's count into its first slot.
INLINE void list_levels(const Network& network, const Examples& examples, int example, int* counters, int levels) {
    Level* listed = examples.levels + examples.offsets[example];
    int* stage_slots = examples.stage_slots + example * (network.stages + 1);
    const int size = examples.offsets[example + 1] - examples.offsets[example];
    int slot = 0, count = 0;
    for (int stage = 0; stage < network.stages; stage++) {
        stage_slots[stage] = slot;
        for (int key = stage * levels; key < (stage + 1) * levels && slot < size; key++) {
            const int rows = counters[key];
            if (!rows) continue;
            listed[count++] = {slot, rows, network.stage_starts[stage], network.stage_starts[stage + 1]};
            counters[key] = slot;
            slot += rows;
        }
    }
    stage_slots[network.stages] = slot;
    examples.level_counts[example] = count;
}

KERNEL arrange(Network network, Examples examples, Sorting sorting) {
    const int keys = network.stages * sorting.levels;
    int* counters = sorting.counters + size_t(blockIdx.x) * keys;
    const auto counter = [&](int row) { return counters + examples.stage[row] * sorting.levels + examples.level[row]; };
    for (int example = sorting.first + blockIdx.x; example < sorting.end; example += gridDim.x) {
        const int offset = examples.offsets[example];
        for (int key = threadIdx.x; key < keys; key += THREADS) counters[key] = 0;
        __syncthreads();
        for_each_row(examples, example, [&](int row) { atomicAdd(counter(row), 1); });
        __syncthreads();
        if (threadIdx.x == 0) list_levels(network, examples, example, counters, sorting.levels);
        __syncthreads();
        for_each_row(examples, example, [&](int row) {
            const int slot = atomicAdd(counter(row), 1);
            examples.slots[row] = slot;
            examples.rows[offset + slot] = row;
        });
        __syncthreads();
        for_each_row(examples, example, [&](int row) {
            for (int link = 0; link < examples.link_count; link++) {
                const size_t column = size_t(link) * examples.row_count;
                const int source = examples.links[column + row];
                examples.sources[column + offset + examples.slots[row]] = source < 0 ? -1 : examples.slots[source];
            }
        });
    }
}
