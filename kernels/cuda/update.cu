// Measures the gradients and moves the weights. Of a table, only the entries that the step looked up are visited.
#include "warp.cuh"

struct Step {
    Tally* tally;
    const float *rates, *decay;  // for each parameter
    int method, batch;
    float epsilon, clip;
    float boost;  // Adam's correction for moments that began at zero
    float average_rate;
};

// Calls visit(strip, lane) with one warp to a strip.
template <class Visit>
INLINE void for_each_strip(const Parameters& parameters, int entries, Visit visit) {
    const int count = parameters.fixed_strips + entries, warps = gridDim.x * (THREADS / WARP);
    for (int index = (blockIdx.x * THREADS + threadIdx.x) / WARP; index < count; index += warps) {
        const Strip strip = parameters.strips[index];
        visit(strip, threadIdx.x % WARP);
    }
}

INLINE void store_transposed(const Parameters& parameters, const Strip& strip, int column, float weight) {
    if (strip.pitch) parameters.transposed[strip.transposed + column * strip.pitch] = weight;
}

KERNEL transpose(Parameters parameters) {
    for_each_strip(parameters, 0, [&](const Strip& strip, int lane) {
        for (int column = lane; column < strip.width; column += WARP) {
            store_transposed(parameters, strip, column, parameters.weights[strip.offset + column]);
        }
    });
}

// Clipping needs the norm of the whole gradient before any weight moves, which is why this is a launch of its own.
KERNEL measure(Parameters parameters, Step step) {
    for_each_strip(parameters, step.tally->entries, [&](const Strip& strip, int lane) {
        const float* gradients = parameters.gradients + strip.offset;
        float square = 0;
        for (int column = lane; column < strip.width; column += WARP) square += gradients[column] * gradients[column];
        square = team_sum(square, WARP);
        if (lane == 0) atomicAdd(squared_norms(step.tally) + strip.parameter, strip.copies * square);
    });
}

// Brings the weight's moments up to date, and returns the move that they make of `gradient`.
INLINE float adapt(const Parameters& parameters, const Step& step, int at, float gradient) {
    if (step.method == SGD) return gradient;
    float square = parameters.squares[at];
    if (step.method == ADAGRAD) {
        square += gradient * gradient;
    } else {
        square = square * float(ADAM_MEMORY) + gradient * gradient * float(1 - ADAM_MEMORY);
        gradient = parameters.momentum[at] * float(ADAM_MOMENTUM) + gradient * float(1 - ADAM_MOMENTUM);
        parameters.momentum[at] = gradient;
    }
    parameters.squares[at] = square;
    return gradient / (sqrtf(square) + step.epsilon);
}

// Leaves the gradients and the marks cleared for the next step.
KERNEL descend(Parameters parameters, Step step) {
    float square = 0;
    for (int parameter = 0; parameter < parameters.count; parameter++) square += squared_norms(step.tally)[parameter];
    const float norm = sqrtf(square) / step.batch, scale = (norm > step.clip ? step.clip / norm : 1) / step.batch;
    for_each_strip(parameters, step.tally->entries, [&](const Strip& strip, int lane) {
        const float rate = step.rates[strip.parameter] * step.boost, decay = step.decay[strip.parameter];
        for (int column = lane; column < strip.width; column += WARP) {
            const int at = strip.offset + column;
            float weight = parameters.weights[at];
            weight -= rate * adapt(parameters, step, at, parameters.gradients[at] * scale + weight * decay);
            parameters.weights[at] = weight;
            parameters.gradients[at] = 0;
            store_transposed(parameters, strip, column, weight);
        }
        if (lane == 0) parameters.marks[strip.offset / LINE] = 0;
    });
}

KERNEL average(Parameters parameters, Step step) {
    const float rate = step.average_rate;
    for (size_t at = blockIdx.x * THREADS + threadIdx.x; at < size_t(parameters.size); at += gridDim.x * THREADS) {
        parameters.average[at] = parameters.average[at] * (1 - rate) + parameters.weights[at] * rate;
    }
}
