// The hash of (seed, step, row, salt, unit) that cpu/noise.py computes, so both backends drop the same units.
#pragma once
#include "memory.cuh"

INLINE unsigned mix(unsigned key, unsigned number) {
    unsigned bits = key + number * 0x9E3779B9u;
    bits = (bits ^ bits >> 16) * 0x85EBCA6Bu;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35u;
    return bits ^ bits >> 16;
}

INLINE float uniform(const Pass& pass, int row, int salt, int unit) {
    return (mix(mix(mix(mix(mix(pass.seed, 1), pass.step), row), salt), unit) >> 8) * (1.f / (1 << 24));
}
