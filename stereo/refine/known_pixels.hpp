// Finds the nearest known pixel of a disparity map along a ray, 32 pixels at a time. Include it from `.cu` files only.
#pragma once

#include "core/integers.hpp"
#include "core/stereo.hpp"

namespace midview {

/// A family of parallel digital lines, which cover the picture. Each step along a line adds 1 to the major coordinate
/// and `slope` halves to the minor one.
struct LineFamily {
    bool major_is_x;
    int slope;
    int step_length;  ///< In 64ths of a pixel.

    /// The first 2 and the first 4 of the 8 families are also evenly spread.
    MIDVIEW_HD static constexpr LineFamily number(int index) {
        const int slope = index < 2 ? 0 : (index < 4 ? 2 : 1) * (index % 2 == 0 ? 1 : -1);
        return {index == 0 || index >= 6, slope, index < 2 ? 64 : index < 4 ? 91 : 72};
    }

    MIDVIEW_HD int drift(int steps) const { return steps * slope >> 1; }
    MIDVIEW_HD int majors(Size size) const { return major_is_x ? size.width : size.height; }
    MIDVIEW_HD int minors(Size size) const { return major_is_x ? size.height : size.width; }
};

/// One bit for each pixel and family, set if the pixel is known. A band is 32 major coordinates, and a word holds one
/// line's pixels in a band. Each band is a row of the image, with its lines in the order of their first minor
/// coordinate, which may lie up to 32 outside the picture.
template <class Word>
struct KnownBits {
    static constexpr int kBand = 32;

    ImageView<Word> words;
    Size picture;

    MIDVIEW_HD static int bands(Size picture) { return ceil_div(std::max(picture.width, picture.height), kBand); }
    static Size size_for(Size picture, int families) {
        return {std::max(picture.width, picture.height) + 2 * kBand, families * bands(picture)};
    }
};

/// Runs over KnownBits::size_for(), with one call for each word.
struct MarkKnownPixels : KnownBits<unsigned> {
    ImageView<const Disparity> map;

    MIDVIEW_HD void operator()(int line, int row) const {
        const int index = row / bands(picture);
        const LineFamily family = LineFamily::number(index);
        const int first = (row - index * bands(picture)) * kBand;
        const int steps = std::min(family.majors(picture) - first, +kBand), minors = family.minors(picture);
        if (steps <= 0 || line >= minors + 2 * kBand) return;
        const int major_stride = family.major_is_x ? 1 : map.stride, minor_stride = family.major_is_x ? map.stride : 1;
        const int first_minor = line - kBand, last_minor = first_minor + family.drift(kBand - 1);
        unsigned word = 0;
        if (steps == kBand && std::min(first_minor, last_minor) >= 0 && std::max(first_minor, last_minor) < minors) {
            // Two steps always move by the same distance.
            const int odd = major_stride + family.drift(1) * minor_stride;
            const int two = 2 * major_stride + family.drift(2) * minor_stride;
            const Disparity* pixel = map.data + first * major_stride + first_minor * minor_stride;
            MIDVIEW_UNROLL
            for (int step = 0; step < kBand; step += 2, pixel += two) {
                word |= (unsigned(pixel[0] != kUnknownDisparity) + 2 * unsigned(pixel[odd] != kUnknownDisparity))
                        << step;
            }
        } else {
            // No branch guards the loads, so they can all be under way at once.
            MIDVIEW_UNROLL
            for (int step = 0; step < kBand; ++step) {
                const int minor = first_minor + family.drift(step);
                const bool inside = step < steps && unsigned(minor) < unsigned(minors);
                const int pixel = inside ? (first + step) * major_stride + minor * minor_stride : 0;
                word |= (unsigned(inside) & unsigned(map.data[pixel] != kUnknownDisparity)) << step;
            }
        }
        words(line, row) = word;
    }
};

struct KnownPixels : KnownBits<const unsigned> {
    /// Returns the signed number of steps from (x, y) to the nearest known pixel on its line of that family, forwards
    /// or backwards. It is 0 if there is none.
    template <int Family, bool Forwards>
    MIDVIEW_HD int steps_to_nearest(int x, int y) const {
        constexpr LineFamily family = LineFamily::number(Family);
        constexpr int sign = Forwards ? 1 : -1;
        const int major = family.major_is_x ? x : y;
        const int step = major & (kBand - 1);
        int first = major - step;
        int line = (family.major_is_x ? y : x) - family.drift(step) + kBand;
        const unsigned* word = &words(line, Family * bands(picture) + first / kBand);
        unsigned known = *word & (Forwards ? ~1u << step : ~(~0u << step));
        while (known == 0) {
            first += sign * kBand;
            line += sign * family.drift(kBand);
            if (unsigned(first) >= unsigned(family.majors(picture))) return 0;
            if (family.slope != 0 && unsigned(line) >= unsigned(family.minors(picture) + 2 * kBand)) return 0;
            word += sign * (words.stride + family.drift(kBand));
            known = *word;
        }
        return first + (Forwards ? lowest_bit(known) : highest_bit(known)) - major;
    }
};

}  // namespace midview
