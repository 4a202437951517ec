// What the kernels are given. structs.py mirrors each structure field by field.
#pragma once

#define KERNEL extern "C" __global__ void __launch_bounds__(THREADS)
#define INLINE __device__ __forceinline__

// As in layout.py, in 32 bits.
struct Instruction {
    int primitive, out, width, first, first_width, second, parameter, weights, bias, salt;
    float amount;
};

struct Network {
    const Instruction* instructions;
    const int* stage_starts;  // stage s runs instructions stage_starts[s]:stage_starts[s + 1]
    int stages, instruction_count;
    int stride;  // floats in a record, the same for every stage
    int output_width;
};

// The rows of one example that share a stage and a level, and the instructions they run.
struct alignas(16) Level {
    int first_slot, rows, begin, end;
};

// A graph, and what `arrange` adds to it. A slot is a row's place in its example, sorted by stage and level.
struct Examples {
    const int *starts, *stage, *level, *links, *symbol;
    const float *weight, *unknown_rate;
    const int* offsets;  // where each example's part of `rows`, `sources` and `levels` begins
    int* slots;          // by row
    int* rows;           // by slot
    int* sources;        // (links, slots): the slot that each link points to, or -1
    Level* levels;
    int* level_counts;
    int* stage_slots;  // (examples, stages + 1): the first slot of each stage
    int blocks, count, row_count, link_count;
};

// One row of a stored matrix or table: what a warp measures or updates at a time.
struct Strip {
    int parameter, offset, width, copies;
    int transposed, pitch;  // where its first entry lies in the transposed weights, and the next; 0 for a table
};

// The figures of one step. The squared norm of each parameter's gradient follows it in memory.
struct Tally {
    float loss, weight;
    int entries;  // of tables, looked up so far
};

struct Parameters {
    float *weights, *average, *momentum, *squares;
    float* transposed;  // the dense weights, each turned over for the backward pass
    float* gradients;   // zero between steps
    int* marks;         // for each line of a table, whether the entry starting there is among the strips
    Strip* strips;      // the fixed ones, then the table entries that this step looked up
    int fixed_strips, count, size;
};

// Examples order[first:first + count], whose records lie one after another in `values` and in `gradients`.
struct Pass {
    const int* order;
    const int* edges;  // rows in order[:i]
    float* values;
    float* gradients;  // null for no walk down
    float* outputs;    // if not null, receives the output rows' states
    const float* output_gradients;
    Tally* tally;  // null unless the parameters' gradients are wanted
    int first, count;
    int first_slot, end_slot;  // the window: this launch takes only these slots of each example
    int direction;             // UP through every window but the last, UP_AND_DOWN through that, then DOWN the rest
    int noisy;
    unsigned seed, step;
};

INLINE int padded(int width) { return (width + LINE - 1) / LINE * LINE; }

INLINE float* squared_norms(Tally* tally) { return reinterpret_cast<float*>(tally + 1); }

INLINE size_t first_record(const Network& network, const Pass& pass, int member) {
    return size_t(pass.edges[member] - pass.edges[pass.first]) * network.stride;
}
