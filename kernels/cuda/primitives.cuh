// The primitives without dense parameters, each forward beside its backward, and the choice among them all.
// Gradients are always added to, since a value may have several readers. A record's padding is never touched.
#pragma once
#include "linear.cuh"
#include "noise.cuh"
#include "warp.cuh"

INLINE int table_entry(const Instruction& op, const Rows& rows, int row) {
    const int number = rows.number(row);
    const bool forgotten = rows.pass.noisy && uniform(rows.pass, number, op.salt, 0) < rows.examples.unknown_rate[number];
    return op.weights + (forgotten ? 0 : rows.examples.symbol[number]) * padded(op.width);
}

INLINE void lookup_backward(const Instruction& op, const Rows& rows, int row, int unit, float d_y) {
    if (!rows.pass.tally) return;
    const Parameters& parameters = rows.parameters;
    const int entry = table_entry(op, rows, row);
    atomicAdd(parameters.gradients + entry + unit, d_y);
    if (unit == 0 && !atomicExch(parameters.marks + entry / LINE, 1)) {
        const int strip = parameters.fixed_strips + atomicAdd(&rows.pass.tally->entries, 1);
        parameters.strips[strip] = {op.parameter, entry, op.width, 1, 0, 0};
    }
}

INLINE float dropout_factor(const Instruction& op, const Rows& rows, int row, int unit) {
    if (!rows.pass.noisy) return 1;
    return uniform(rows.pass, rows.number(row), op.salt, unit) < op.amount ? 0 : 1 / (1 - op.amount);
}

INLINE void softmax_forward(const Instruction& op, const Rows& rows) {
    const int team = op.width > WARP ? WARP : 1, lane = threadIdx.x % team;
    for (int row = threadIdx.x / team; row < rows.count; row += THREADS / team) {
        const float* logits = rows.value(row) + op.first;
        float* shares = rows.value(row) + op.out;
        float peak = logits[0], mass = 0;
        for (int i = lane; i < op.width; i += team) peak = fmaxf(peak, logits[i]);
        peak = team_max(peak, team);
        for (int i = lane; i < op.width; i += team) mass += expf(logits[i] - peak);
        mass = team_sum(mass, team);
        for (int i = lane; i < op.width; i += team) shares[i] = expf(logits[i] - peak) / mass;
    }
}

// Also adds up the loss, which inference has no use for.
INLINE void softmax_backward(const Instruction& op, const Rows& rows, int row, int unit) {
    const int number = rows.number(row), target = rows.examples.symbol[number];
    if (target < 0) return;
    const float weight = rows.examples.weight[number];
    const float *logits = rows.value(row) + op.first, *shares = rows.value(row) + op.out;
    rows.gradient(row)[op.first + unit] += (shares[unit] - (unit == target)) * weight;
    if (unit != target || !rows.pass.tally) return;
    // The target's own probability may have underflowed; the likeliest class's cannot have.
    int likeliest = target;
    if (shares[target] < 1e-20f) {
        for (int i = 0; i < op.width; i++) likeliest = shares[i] > shares[likeliest] ? i : likeliest;
    }
    atomicAdd(&rows.pass.tally->loss, weight * (logits[likeliest] - logits[target] - logf(shares[likeliest])));
    atomicAdd(&rows.pass.tally->weight, weight);
}

INLINE void squared_backward(const Instruction& op, const Rows& rows, int row, int unit, float d_y) {
    const float weight = rows.examples.weight[rows.number(row)], error = rows.value(row)[op.first + unit];
    rows.gradient(row)[op.first + unit] += error * weight + d_y;
    if (!rows.pass.tally) return;
    atomicAdd(&rows.pass.tally->loss, weight * error * error / 2);
    if (unit == 0) atomicAdd(&rows.pass.tally->weight, weight);
}

INLINE float unit_forward(const Instruction& op, const Rows& rows, int row, int unit) {
    const float* x = rows.value(row) + unit;
    switch (op.primitive) {
        case LOOKUP:
        case RECALL: return rows.parameters.weights[table_entry(op, rows, row) + unit];
        case KEEP: return rows.parameters.weights[table_entry(op, rows, row) + unit] = x[op.first];
        case GATHER: {
            const int source = rows.source(row, op.second);
            return source < 0 ? 0 : rows.values[source * rows.stride + op.first + unit];
        }
        case CONCAT: return x[unit < op.first_width ? op.first : op.second - op.first_width];
        case ADD: return x[op.first] + op.amount * x[op.second];
        case MULTIPLY: return x[op.first] * x[op.second];
        case TANH: return tanhf(x[op.first]);
        case SIGMOID: return 1 / (1 + expf(-x[op.first]));
        case RELU: return x[op.first] < 0 ? 0 : x[op.first];  // fmaxf would hide a NaN
        case SQUARED_LOSS: return x[op.first];
        default: return x[op.first] * dropout_factor(op, rows, row, unit);
    }
}

INLINE void unit_backward(const Instruction& op, const Rows& rows, int row, int unit) {
    const float* x = rows.value(row) + unit;
    float* d_x = rows.gradient(row) + unit;
    const float y = x[op.out], d_y = d_x[op.out];
    switch (op.primitive) {
        case LOOKUP: lookup_backward(op, rows, row, unit, d_y); break;
        case RECALL:
        case KEEP: break;
        case GATHER: {
            const int source = rows.source(row, op.second);
            if (source >= 0) atomicAdd(rows.gradients + source * rows.stride + op.first + unit, d_y);
            break;
        }
        case CONCAT:  // one thread serves both halves, since they may be the same value
            if (unit < op.first_width) d_x[op.first] += d_y;
            if (unit < op.width - op.first_width) d_x[op.second] += d_x[op.out + op.first_width];
            break;
        case ADD:
            d_x[op.first] += d_y;
            d_x[op.second] += d_y * op.amount;
            break;
        case MULTIPLY:
            d_x[op.first] += d_y * x[op.second];
            d_x[op.second] += d_y * x[op.first];
            break;
        case TANH: d_x[op.first] += d_y * (1 - y * y); break;
        case SIGMOID: d_x[op.first] += d_y * y * (1 - y); break;
        case RELU: d_x[op.first] += y > 0 ? d_y : 0; break;
        case SOFTMAX_LOSS: softmax_backward(op, rows, row, unit); break;
        case SQUARED_LOSS: squared_backward(op, rows, row, unit, d_y); break;
        default: d_x[op.first] += d_y * dropout_factor(op, rows, row, unit);
    }
}

INLINE void forward(const Instruction& op, const Rows& rows) {
    if (op.primitive == AFFINE) return affine_forward(op, rows);
    if (op.primitive == BILINEAR) return bilinear_forward(op, rows);
    if (op.primitive == SOFTMAX_LOSS) return softmax_forward(op, rows);
    for_each_unit(rows.count, op.width, [&](int row, int unit) {
        rows.value(row)[op.out + unit] = unit_forward(op, rows, row, unit);
    });
}

INLINE void backward(const Instruction& op, const Rows& rows) {
    if (op.primitive == AFFINE) return affine_backward(op, rows);
    if (op.primitive == BILINEAR) return bilinear_backward(op, rows);
    for_each_unit(rows.count, op.width, [&](int row, int unit) { unit_backward(op, rows, row, unit); });
}

// Whether, within its level, the operation's thread for a unit touches that unit alone.
INLINE bool unit_by_unit(const Instruction& op) {
    constexpr unsigned those = 1 << LOOKUP | 1 << GATHER | 1 << ADD | 1 << MULTIPLY | 1 << TANH | 1 << SIGMOID |
                               1 << RELU | 1 << DROPOUT;
    return those >> op.primitive & 1;
}

// Whether two operations in a row give each unit to the same thread, and so need no barrier between them.
INLINE bool same_threads(const Instruction& one, const Instruction& other) {
    return unit_by_unit(one) && unit_by_unit(other) && one.width == other.width;
}
