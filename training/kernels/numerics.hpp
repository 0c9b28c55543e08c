// Vectors, random numbers and value noise, for both the CPU and CUDA.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define TRAINING_HD __host__ __device__ inline
#else
#define TRAINING_HD inline
#endif

namespace midview::training {

/// A point, a direction or an RGB colour.
struct Vec3 {
    float x = 0, y = 0, z = 0;
};

TRAINING_HD Vec3 operator+(Vec3 a, Vec3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
TRAINING_HD Vec3 operator-(Vec3 a, Vec3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
TRAINING_HD Vec3 operator*(Vec3 a, Vec3 b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}
TRAINING_HD Vec3 operator*(Vec3 a, float s) {
    return {a.x * s, a.y * s, a.z * s};
}
TRAINING_HD float dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
TRAINING_HD float length(Vec3 a) {
    return sqrtf(dot(a, a) + 1e-20f);
}
TRAINING_HD Vec3 cross(Vec3 a, Vec3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
TRAINING_HD Vec3 unit(Vec3 a) {
    return a * (1 / length(a));
}
TRAINING_HD Vec3 mix(Vec3 a, Vec3 b, float t) {
    return a + (b - a) * t;
}
TRAINING_HD Vec3 round_down(Vec3 a) {
    return {floorf(a.x), floorf(a.y), floorf(a.z)};
}
TRAINING_HD Vec3 reciprocal(Vec3 a) {
    return {1 / a.x, 1 / a.y, 1 / a.z};
}
TRAINING_HD float least(Vec3 a) {
    return fminf(a.x, fminf(a.y, a.z));
}
TRAINING_HD Vec3 all(float v) {
    return {v, v, v};
}
TRAINING_HD float saturate(float v) {
    return fminf(fmaxf(v, 0), 1);
}
TRAINING_HD float fraction(float v) {
    return v - floorf(v);
}

TRAINING_HD std::uint32_t hash(std::uint32_t h) {
    h = (h ^ h >> 16) * 0x7feb352dU;
    h = (h ^ h >> 15) * 0x846ca68bU;
    return h ^ h >> 16;
}

/// Hashes a lattice point, whose coordinates are whole numbers.
TRAINING_HD std::uint32_t hash(Vec3 cell, std::uint32_t seed) {
    return hash(int(cell.x) * 73856093U + int(cell.y) * 19349663U + int(cell.z) * 83492791U + seed);
}

TRAINING_HD float to_unit_interval(std::uint32_t bits) {
    return float(bits >> 8) / 16777216.f;
}

struct Random {
    std::uint32_t state;

    TRAINING_HD std::uint32_t bits() { return state = hash(state + 0x9e3779b9U); }
    TRAINING_HD float uniform(float low = 0, float high = 1) { return low + (high - low) * to_unit_interval(bits()); }
    TRAINING_HD float log_uniform(float low, float high) { return low * powf(high / low, uniform()); }
    TRAINING_HD bool chance(float probability) { return uniform() < probability; }
    TRAINING_HD float sign() { return chance(.5f) ? -1 : 1; }
    TRAINING_HD Vec3 in_cube() { return {uniform(-1, 1), uniform(-1, 1), uniform(-1, 1)}; }
    TRAINING_HD Vec3 colour(float saturation) {
        const Vec3 grey = all(uniform(.1f, .92f));
        return mix(grey, {uniform(), uniform(), uniform()}, saturation);
    }
};

/// Value noise from 0 to 1, with features one unit wide.
TRAINING_HD float noise(Vec3 p, std::uint32_t seed) {
    const Vec3 cell = round_down(p), t = p - cell, f = t * t * (all(3) - t * 2);
    float sum = 0;
    for (int i = 0; i < 8; ++i) {
        const Vec3 corner{float(i & 1), float(i >> 1 & 1), float(i >> 2)};
        const float weight = (i & 1 ? f.x : 1 - f.x) * (i & 2 ? f.y : 1 - f.y) * (i & 4 ? f.z : 1 - f.z);
        sum += weight * to_unit_interval(hash(cell + corner, seed));
    }
    return sum;
}

}  // namespace midview::training
