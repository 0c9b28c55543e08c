// The pair for which training/reference.py saves the networks' outputs.
#pragma once

#include "core/stereo.hpp"

namespace midview {

inline constexpr Size kReferenceSize{91, 62};
/// The saved outputs hold every third pixel of every third row.
inline constexpr int kReferenceStep = 3;

inline int hashed(int x, int y, int seed) {
    const std::int64_t mixed = (std::int64_t(x) * 7919 + std::int64_t(y) * 104729 + seed * 1299709) % 65521;
    return int(mixed * mixed / 7 % 256);
}

/// One eye's picture and flawed map of a board before a wall, as training/reference.py generates them.
struct GeneratedEye {
    GeneratedEye(int eye, Size size) : picture(size), raw(size) {
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                const int on_board = x + 9 * eye >= 38 && x + 9 * eye < 68 && y >= 14 && y < 45;
                const int disparity = on_board ? 9 : y / 16 - 4, u = x + eye * disparity + 16;
                const auto level = [&](int channel) {
                    return Grey(hashed(u / 3, y / 3, channel + 3 * on_board) / 2 + hashed(u, y, 6) / 4 + 60 * on_board);
                };
                picture(x, y) = {level(0), level(1), level(2), 255};
                const int outlier = hashed(x / 5, y / 4, 7 + eye);
                raw(x, y) =
                    Disparity(outlier < 40 ? 16 * (outlier - 15) : 16 * disparity + hashed(x, y, 9 + eye) % 13 - 6);
            }
        }
    }

    Image<Rgba> picture;
    Image<Disparity> raw;
};

}  // namespace midview
