// One block's product of a few rows with a matrix.
//
// Near a tree's root a level has one row, and a classifier has hundreds. So that every thread has work in both cases,
// each takes four rows by four columns, and the threads left over share the depth, in slices that are summed last.
#pragma once
#include "memory.cuh"

constexpr int PANEL = 4 * THREADS;  // the most columns at a time

// Holds the rows' features while the product runs, and then every thread's sixteen sums.
__shared__ float4 product_buffer[4 * THREADS];

// A finished rectangle of the result.
struct Panel {
    int first_row, rows, first_column, columns, slices, slice_size;

    INLINE bool holds(int column) const { return column >= first_column && column < first_column + columns; }

    INLINE float at(int row, int column) const {
        const float* sums = reinterpret_cast<float*>(product_buffer) + (row - first_row) * columns;
        float sum = 0;
        for (int slice = 0; slice < slices; slice++) sum += sums[slice * slice_size + column - first_column];
        return sum;
    }

    // Calls visit(row, column, result), leaving out the padding from column `width` on.
    template <class Visit>
    INLINE void for_each(int width, Visit visit) const {
        const int wanted = min(columns, width - first_column);
        for (int i = threadIdx.x; i < rows * wanted; i += THREADS) {
            const int row = first_row + i / wanted, column = first_column + i % wanted;
            visit(row, column, at(row, column));
        }
    }
};

INLINE void add_scaled(float4& sum, float factor, const float4& weights) {
    sum.x += factor * weights.x;
    sum.y += factor * weights.y;
    sum.z += factor * weights.z;
    sum.w += factor * weights.w;
}

// Hands `use` the sums over d of feature(row, d) * matrix[d, column], a panel at a time. `width` is padded.
template <class Feature, class Use>
INLINE void multiply(int rows, int depth, int width, const float* matrix, Feature feature, Use use) {
    for (int first_column = 0; first_column < width; first_column += PANEL) {
        const int quads = min(PANEL, width - first_column) / 4, most_tiles = THREADS / quads;
        for (int first_row = 0; first_row < rows; first_row += 4 * most_tiles) {
            const int tiles = min(most_tiles, (rows - first_row + 3) / 4);
            const int slices = min(most_tiles / tiles, (depth + 3) / 4), chunk = 4 * THREADS / tiles;
            const int quad = threadIdx.x % quads, team = threadIdx.x / quads;
            const int tile = team % tiles, slice = team / tiles;
            float4 sums[4] = {};
            for (int first = 0; first < depth; first += chunk) {
                const int size = min(chunk, depth - first);
                for (int i = threadIdx.x; i < tiles * size; i += THREADS) {
                    const int row = first_row + i / size * 4, d = first + i % size, last = rows - 1;
                    product_buffer[i] = {feature(row, d), feature(min(row + 1, last), d),
                                         feature(min(row + 2, last), d), feature(min(row + 3, last), d)};
                }
                __syncthreads();
                const float4* column = reinterpret_cast<const float4*>(matrix + first * width + first_column) + quad;
#pragma unroll 8  // the weights come from the L2 cache, so many loads must be in flight
                for (int d = slice < slices ? slice : size; d < size; d += slices) {
                    const float4 weights = __ldg(column + d * (width / 4)), features = product_buffer[tile * size + d];
                    add_scaled(sums[0], features.x, weights);
                    add_scaled(sums[1], features.y, weights);
                    add_scaled(sums[2], features.z, weights);
                    add_scaled(sums[3], features.w, weights);
                }
                __syncthreads();
            }
            if (slice < slices) {
#pragma unroll
                for (int row = 0; row < 4; row++) product_buffer[(4 * team + row) * quads + quad] = sums[row];
            }
            __syncthreads();
            const int finished = min(4 * tiles, rows - first_row);
            use(Panel{first_row, finished, first_column, 4 * quads, slices, 16 * tiles * quads});
            __syncthreads();
        }
    }
}
