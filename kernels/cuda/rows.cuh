// One level of one example: what every primitive may read and write.
#pragma once
#include "memory.cuh"

struct Rows {
    const Examples& examples;
    const Parameters& parameters;
    const Pass& pass;
    float *values, *gradients;  // the example's records
    int stride, offset;
    int first_slot, count;

    INLINE float* value(int row) const { return values + (first_slot + row) * stride; }
    INLINE float* gradient(int row) const { return gradients + (first_slot + row) * stride; }

    // The row's number in the graph.
    INLINE int number(int row) const { return examples.rows[offset + first_slot + row]; }

    // The slot that the row's link points to, or -1.
    INLINE int source(int row, int link) const {
        return examples.sources[size_t(link) * examples.row_count + offset + first_slot + row];
    }
};

// A given (row, unit) always falls to the same thread, for a given width.
template <class Visit>
INLINE void for_each_unit(int rows, int width, Visit visit) {
    for (int i = threadIdx.x; i < rows * width; i += THREADS) visit(i / width, i % width);
}
