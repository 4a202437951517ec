// The dense parameters' gradients: after the walk down, one product over all the rows of a pass, for every matrix
// and tensor at once. A block takes one tile of one parameter, for every gridDim.y-th example.
#include "linear.cuh"

constexpr int TILE_ROWS = 32;
constexpr int COLUMN_LANES = TILE_WIDTH / 4;
static_assert(TILE_DEPTH / 4 * COLUMN_LANES == THREADS, "each thread sums four features by four columns");

struct Tile {
    int instruction, stage, first_feature, first_column;
};

struct Tiling {
    const Tile* tiles;
};

// A bias is the weight of one more feature, which is always 1.
INLINE int feature_count(const Instruction& op) {
    return op.primitive == AFFINE ? op.first_width + 1 : tensor_depth(op.first_width);
}

// No factor for a tensor's mirror image: this is the gradient of one entry of V, so that steps move both alike.
INLINE float feature(const Instruction& op, const float* x, int d) {
    if (op.primitive == AFFINE) return d < op.first_width ? x[d] : 1.f;
    return pair_feature(x, op.first_width, d);
}

INLINE void add_to_weights(const Instruction& op, float* gradients, int d, int first_column, const float4& sums) {
    if (d >= feature_count(op)) return;
    const bool is_bias = op.primitive == AFFINE && d == op.first_width;
    float* row = gradients + (is_bias ? op.bias : op.weights + d * padded(op.width));
    const auto add = [&](int column, float sum) {
        if (column < op.width && sum != 0) atomicAdd(row + column, sum);
    };
    add(first_column, sums.x);
    add(first_column + COLUMN_LANES, sums.y);
    add(first_column + 2 * COLUMN_LANES, sums.z);
    add(first_column + 3 * COLUMN_LANES, sums.w);
}

KERNEL learn(Network network, Examples examples, Parameters parameters, Pass pass, Tiling tiling) {
    alignas(16) __shared__ float features[TILE_ROWS][TILE_DEPTH];
    __shared__ float slopes[TILE_ROWS][TILE_WIDTH];
    const Tile tile = tiling.tiles[blockIdx.x];
    const Instruction op = network.instructions[tile.instruction];
    // A thread's columns are COLUMN_LANES apart, so that neighbouring threads' atomics fall on neighbouring words.
    const int lane = threadIdx.x % COLUMN_LANES, own = threadIdx.x / COLUMN_LANES * 4;
    float4 sums[4] = {};
    for (int member = pass.first + blockIdx.y; member < pass.first + pass.count; member += gridDim.y) {
        const int* slots = examples.stage_slots + pass.order[member] * (network.stages + 1) + tile.stage;
        const int end = min(slots[1], pass.end_slot);
        for (int first = max(slots[0], pass.first_slot); first < end; first += TILE_ROWS) {
            const int rows = min(TILE_ROWS, end - first);
            const size_t record = first_record(network, pass, member) + first * network.stride;
            const float *x = pass.values + record + op.first, *d_y = pass.gradients + record + op.out;
            for_each_unit(rows, TILE_DEPTH, [&](int row, int i) {
                const int d = tile.first_feature + i;
                features[row][i] = d < feature_count(op) ? feature(op, x + row * network.stride, d) : 0;
            });
            for_each_unit(rows, TILE_WIDTH, [&](int row, int i) {
                const int column = tile.first_column + i;
                slopes[row][i] = column < op.width ? d_y[row * network.stride + column] : 0;
            });
            __syncthreads();
            for (int row = 0; row < rows; row++) {
                const float4 inputs = *reinterpret_cast<float4*>(features[row] + own);
                const float* at = slopes[row] + lane;
                const float4 outputs = {at[0], at[COLUMN_LANES], at[2 * COLUMN_LANES], at[3 * COLUMN_LANES]};
                add_scaled(sums[0], inputs.x, outputs);
                add_scaled(sums[1], inputs.y, outputs);
                add_scaled(sums[2], inputs.z, outputs);
                add_scaled(sums[3], inputs.w, outputs);
            }
            __syncthreads();
        }
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        add_to_weights(op, parameters.gradients, tile.first_feature + own + i, tile.first_column + lane, sums[i]);
    }
}
