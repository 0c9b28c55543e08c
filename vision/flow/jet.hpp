// The local jet, which is the optical flow's descriptor: a pixel's Gaussian derivatives at two scales, in 16 bytes.
// This file also builds the scale space that the derivatives are taken on.
#pragma once

#include <algorithm>

#include "core/frame.hpp"
#include "vision/features/byte_vector.hpp"
#include "vision/flow/motion.hpp"

namespace midview::tracking {

/// A jet's components are offset by 128, so that two jets can be compared by unsigned byte differences.
using Jet = ByteVector<16>;
inline constexpr int kJetLength = sizeof(Jet);
inline constexpr int kBrightness = kJetLength - 1;  ///< The index of the only component that is not a derivative.

/// Returns the jet's distance from that of a textureless area of the same brightness.
MIDVIEW_HD int jet_contrast(const Jet& jet) {
    Jet blank;
    MIDVIEW_UNROLL
    for (int i = 0; i < kJetLength; ++i) blank.at[i] = i == kBrightness ? jet.at[i] : 128;
    return distance(jet, blank);
}

/// Interpolates linearly between two jets. `share` is the weight of `b`, in 32nds.
MIDVIEW_HD Jet mix(const Jet a, const Jet b, int share) {
    Jet result;
    MIDVIEW_LANES
    for (int i = 0; i < kJetLength; ++i) {
        const auto sum = std::uint16_t(a.at[i] * (kMotionSteps - share) + b.at[i] * share + kMotionSteps / 2);
        result.at[i] = std::uint8_t(sum >> kMotionBits);
    }
    return result;
}

/// Returns the jet at (x, y) plus `motion`, interpolated bilinearly.
MIDVIEW_HD Jet sample(ImageView<const Jet> jets, int x, int y, Motion motion) {
    const int left = x + (motion.x >> kMotionBits);
    const int top = y + (motion.y >> kMotionBits);
    const int across = motion.x & (kMotionSteps - 1);
    return mix(mix(jets.clamped(left, top), jets.clamped(left + 1, top), across),
               mix(jets.clamped(left, top + 1), jets.clamped(left + 1, top + 1), across),
               motion.y & (kMotionSteps - 1));
}

/// The responses of five samples to the binomial kernel, which approximates a Gaussian with a sigma of one sample, and
/// to its first and second derivatives.
struct Derivatives {
    int smooth, slope, curve;

    MIDVIEW_HD static Derivatives of(int a, int b, int c, int d, int e) {
        return {a + 4 * (b + d) + 6 * c + e, e - a + 2 * (d - b), a - 2 * c + e};
    }
};

/// The separable derivatives at a pixel. Each member is one order along x, and holds the three orders along y.
struct Derivatives2d {
    Derivatives smooth, slope, curve;
};

/// Returns the derivatives at a pixel, from 5x5 samples that lie `spacing` pixels apart.
MIDVIEW_HD Derivatives2d derivatives_at(ImageView<const Shade> image, int x, int y, int spacing) {
    int column[5];
    MIDVIEW_UNROLL
    for (int i = 0; i < 5; ++i) column[i] = clamp_index(x + (i - 2) * spacing, image.width);
    const auto along_x = [&](int dy) {
        const Shade* row = image.row(clamp_index(y + dy * spacing, image.height));
        return Derivatives::of(row[column[0]], row[column[1]], row[column[2]], row[column[3]], row[column[4]]);
    };
    const Derivatives a = along_x(-2), b = along_x(-1), c = along_x(0), d = along_x(1), e = along_x(2);
    return {Derivatives::of(a.smooth, b.smooth, c.smooth, d.smooth, e.smooth),
            Derivatives::of(a.slope, b.slope, c.slope, d.slope, e.slope),
            Derivatives::of(a.curve, b.curve, c.curve, d.curve, e.curve)};
}

/// Widens a frame's grey levels to shades, which makes the first level of the scale space.
struct ToShades {
    ImageView<const Grey> frame;
    ImageView<Shade> level;

    MIDVIEW_HD void operator()(int x, int y) const { level(x, y) = Shade(frame(x, y) << kShadeBits); }
};

/// Blurs one level. The result supplies the jets' wider scale, and every second pixel of it forms the next level.
struct BlurLevel {
    ImageView<const Shade> level;
    ImageView<Shade> blurred;
    ImageView<Shade> next;  ///< This view is empty at the top level.

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto shade = Shade((derivatives_at(level, x, y, 1).smooth.smooth + 128) >> 8);
        blurred(x, y) = shade;
        if (!next.empty() && (x | y) % 2 == 0) next(x / 2, y / 2) = shade;
    }
};

/// Computes each pixel's jet: seven derivatives at each of two scales, one fourth derivative, and the brightness.
struct DescribePixels {
    ImageView<const Shade> level;
    ImageView<const Shade> blurred;
    ImageView<Jet> jets;

    MIDVIEW_HD void operator()(int x, int y) const {
        Jet jet;
        const auto put = [&jet](int index, int value, int bits) {
            const int shift = bits + kShadeBits;
            jet.at[index] = std::uint8_t(clamp_index(128 + ((value + (1 << shift) / 2) >> shift), 256));
        };
        // The shifts give every order about the same variance in photographs.
        const auto put_scale = [&](int first, const Derivatives2d& d, int bits) {
            put(first + 0, d.slope.smooth, bits + 2);
            put(first + 1, d.smooth.slope, bits + 2);
            put(first + 2, d.curve.smooth, bits + 1);
            put(first + 3, d.smooth.curve, bits + 1);
            put(first + 4, d.slope.slope, bits);
            put(first + 5, d.curve.slope, bits - 1);
            put(first + 6, d.slope.curve, bits - 1);
        };
        const Derivatives2d fine = derivatives_at(level, x, y, 1);
        put_scale(0, fine, 3);
        put_scale(7, derivatives_at(blurred, x, y, 2), 4);
        put(14, fine.curve.curve, 1);
        put(kBrightness, fine.smooth.smooth - (128 << (8 + kShadeBits)), 8);
        jets(x, y) = jet;
    }
};

}  // namespace midview::tracking
