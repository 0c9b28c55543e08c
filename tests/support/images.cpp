#include "tests/support/images.hpp"

#include <cmath>

namespace midview {
namespace {

int lattice_value(int x, int y, int seed) {
    std::uint32_t hash = x * 0x9e3779b1u ^ y * 0x85ebca77u ^ seed * 0xc2b2ae3du;
    for (int round = 0; round < 2; ++round) hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    return int(hash >> 24);
}

/// Random values 2^level apart, interpolated.
int value_noise(int x, int y, int level, int seed) {
    const int cell = 1 << level;
    const int fx = x & (cell - 1);
    const int fy = y & (cell - 1);
    const auto along = [&](int row) {
        return (cell - fx) * lattice_value(x >> level, row, seed) + fx * lattice_value((x >> level) + 1, row, seed);
    };
    return ((cell - fy) * along(y >> level) + fy * along((y >> level) + 1)) >> 2 * level;
}

template <class T>
double colour_psnr(ImageView<const T> a, ImageView<const T> b) {
    if (a.size() != b.size()) return 0;
    double squares = 0;
    for (int y = 0; y < a.height; ++y) {
        for (int x = 0; x < a.width; ++x) {
            for (int error : {a(x, y).r - b(x, y).r, a(x, y).g - b(x, y).g, a(x, y).b - b(x, y).b}) {
                squares += error * error;
            }
        }
    }
    return 10 * std::log10(255.0 * 255.0 * 3 * double(a.size().area()) / squares);
}

}  // namespace

Grey grey_texture(int x, int y, int seed) {
    return Grey(
        (value_noise(x, y, 1, 3 * seed) + value_noise(x, y, 2, 3 * seed + 1) + value_noise(x, y, 4, 3 * seed + 2)) / 3);
}

Rgba colour_texture(int x, int y, int seed) {
    return {grey_texture(x, y, 3 * seed), grey_texture(x, y, 3 * seed + 1), grey_texture(x, y, 3 * seed + 2), 255};
}

double psnr(ImageView<const Rgba> a, ImageView<const Rgba> b) {
    return colour_psnr(a, b);
}

double psnr(ImageView<const Rgb> a, ImageView<const Rgb> b) {
    return colour_psnr(a, b);
}

}  // namespace midview
