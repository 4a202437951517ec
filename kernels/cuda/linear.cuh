// The primitives with dense parameters, forward and backward to the input.
//
// A tensor is stored by wrapped diagonals (see layout.py). Stacked, they make one tall matrix, whose row
// shift * height + i multiplies the feature x[i] * x[(i + shift) % inputs].
#pragma once
#include "product.cuh"
#include "rows.cuh"

INLINE int shifts(int inputs) { return inputs / 2 + 1; }
INLINE int tensor_depth(int inputs) { return shifts(inputs) * padded(inputs); }
INLINE float copies(int shift, int inputs) { return shift == 0 || 2 * shift == inputs ? 1.f : 2.f; }
INLINE int wrapped(int i, int inputs) { return i < inputs ? i : i - inputs; }

INLINE float pair_feature(const float* x, int inputs, int d) {
    const int shift = d / padded(inputs), i = d % padded(inputs);
    return i < inputs ? x[i] * x[wrapped(i + shift, inputs)] : 0.f;
}

INLINE void affine_forward(const Instruction& op, const Rows& rows) {
    const float* bias = rows.parameters.weights + op.bias;
    multiply(
        rows.count, op.first_width, padded(op.width), rows.parameters.weights + op.weights,
        [&](int row, int d) { return rows.value(row)[op.first + d]; },
        [&](const Panel& panel) {
            panel.for_each(op.width, [&](int row, int k, float sum) { rows.value(row)[op.out + k] = sum + bias[k]; });
        });
}

INLINE void bilinear_forward(const Instruction& op, const Rows& rows) {
    const int inputs = op.first_width;
    multiply(
        rows.count, tensor_depth(inputs), padded(op.width), rows.parameters.weights + op.weights,
        [&](int row, int d) {
            return copies(d / padded(inputs), inputs) * pair_feature(rows.value(row) + op.first, inputs, d);
        },
        [&](const Panel& panel) {
            panel.for_each(op.width, [&](int row, int k, float sum) { rows.value(row)[op.out + k] = sum; });
        });
}

// Hands `use` the gradient of each of the operation's `features`.
template <class Use>
INLINE void multiply_back(const Instruction& op, const Rows& rows, int features, Use use) {
    const auto slope = [&](int row, int k) { return rows.gradient(row)[op.out + k]; };
    multiply(rows.count, op.width, features, rows.parameters.transposed + op.weights, slope, use);
}

INLINE void affine_backward(const Instruction& op, const Rows& rows) {
    multiply_back(op, rows, padded(op.first_width), [&](const Panel& panel) {
        panel.for_each(op.first_width, [&](int row, int i, float sum) { rows.gradient(row)[op.first + i] += sum; });
    });
}

INLINE void bilinear_backward(const Instruction& op, const Rows& rows) {
    const int inputs = op.first_width, height = padded(inputs);
    multiply_back(op, rows, tensor_depth(inputs), [&](const Panel& d_pairs) {
        const int first_shift = d_pairs.first_column / height;
        const int last_shift = (d_pairs.first_column + d_pairs.columns - 1) / height;
        // On each diagonal, x[i] is in two pairs. Collecting them by input needs no atomics.
        for_each_unit(d_pairs.rows, inputs, [&](int row_in_panel, int i) {
            const int row = d_pairs.first_row + row_in_panel;
            const float* x = rows.value(row) + op.first;
            const auto d_pair = [&](int d) { return d_pairs.holds(d) ? d_pairs.at(row, d) : 0.f; };
            float sum = 0;
            for (int shift = first_shift; shift <= last_shift; shift++) {
                const int ahead = wrapped(i + shift, inputs), behind = wrapped(i + inputs - shift, inputs);
                sum += copies(shift, inputs) *
                       (d_pair(shift * height + i) * x[ahead] + d_pair(shift * height + behind) * x[behind]);
            }
            rows.gradient(row)[op.first + i] += sum;
        });
    });
}
