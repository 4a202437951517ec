// Reductions over a team of 1 or WARP neighbouring threads, all of which get the result.
#pragma once
#include "memory.cuh"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffu;

INLINE float team_sum(float value, int team) {
    for (int distance = team / 2; distance; distance /= 2) value += __shfl_xor_sync(ALL_LANES, value, distance);
    return value;
}

INLINE float team_max(float value, int team) {
    for (int distance = team / 2; distance; distance /= 2) {
        value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, distance));
    }
    return value;
}
