#include "rig/resample.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_pixel.hpp"
#include "rig/channels.hpp"

namespace midview {
namespace {

/// How far outside the source its edge is repeated before the backdrop takes over.
constexpr float kEdgeReach = 2;

/// From 0 to 1 as all channels near the level at which cameras clip.
MIDVIEW_HD float whiteness(float red, float green, float blue) {
    return std::clamp((std::min(red, std::min(green, blue)) - 240) / 12, 0.0f, 1.0f);
}

/// Clipped white is brighter than it reads, so it is never darkened: a blown-out sky would turn grey.
MIDVIEW_HD Rgba recoloured(const ColourMatch& colour, float red, float green, float blue) {
    const float white = whiteness(red, green, blue);
    const auto level = [&](int channel, float value) {
        const float matched = value * colour.gain[channel] + colour.lift[channel];
        const float restored = matched + white * std::max(0.0f, value - matched);
        return std::uint8_t(clamp_index(int(lrintf(restored)), 256));
    };
    return {level(0, red), level(1, green), level(2, blue), 255};
}

struct Recolour {
    ImageView<const Rgba> source;
    ColourMatch colour;
    ImageView<Rgba> output;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Rgba pixel = source(x, y);
        output(x, y) = recoloured(colour, pixel.r, pixel.g, pixel.b);
    }
};

/// A kernel's weights are integers that sum to this.
constexpr int kOne = 1024;

struct Bilinear {
    static constexpr int kTaps = 2;
    MIDVIEW_HD static std::array<int, kTaps> weights(float t) { return {kOne - int(kOne * t), int(kOne * t)}; }
};

/// Keys' cubic, on the sharp side: the other eye may not be resampled at all, and the two should look alike.
struct Bicubic {
    static constexpr int kTaps = 4;
    MIDVIEW_HD static std::array<int, kTaps> weights(float t) {
        constexpr float kA = -0.6f;
        const float lobes = kA * kOne * t * (1 - t);
        const int before = int(lobes * (1 - t));
        const int after = int(lobes * t);
        const int next = int(kOne * t * t * (3 - 2 * t)) - before;
        return {before, kOne - before - next - after, next, after};
    }
};

template <class Kernel>
struct Resample {
    static constexpr int kTaps = Kernel::kTaps;

    ImageView<const Rgba> source;
    EyeCorrection correction;
    bool through_lens;
    ImageView<Rgba> output;

    MIDVIEW_HD Rgba sample(Point at) const {
        const Point whole{floorf(at.x), floorf(at.y)};
        const auto across = Kernel::weights(at.x - whole.x);
        const auto down = Kernel::weights(at.y - whole.y);
        const int left = int(whole.x) - (kTaps / 2 - 1);
        const int top = int(whole.y) - (kTaps / 2 - 1);
        Channels sums{};
        const auto add_taps = [&](auto tap) {
            for (int j = 0; j < kTaps; ++j) {
                Channels in_row{};
                for (int i = 0; i < kTaps; ++i) in_row += channels(tap(left + i, top + j)) * across[i];
                sums += in_row * down[j];
            }
        };
        if (source.contains(left, top) && source.contains(left + kTaps - 1, top + kTaps - 1)) {
            add_taps([&](int x, int y) -> const Rgba& { return source(x, y); });
        } else {
            add_taps([&](int x, int y) -> const Rgba& { return source.clamped(x, y); });
        }
        constexpr float kScale = 1.0f / (kOne * kOne);
        return recoloured(correction.colour, float(sums[0]) * kScale, float(sums[1]) * kScale, float(sums[2]) * kScale);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const Point ray = correction.map.ray_of_pixel({float(x), float(y)});
        const Point at = through_lens ? correction.map.lens.project(ray) : ray;
        // In this order of arguments, a position that is not a number ends up at the edge too.
        const auto confine = [](float position, int size) {
            return std::min(float(size - 1) + kEdgeReach, std::max(-kEdgeReach, position));
        };
        const Point near{confine(at.x, source.width), confine(at.y, source.height)};
        const Backdrop& backdrop = correction.backdrop;
        const bool outside = (near.x != at.x || near.y != at.y) && backdrop.left.contains(x + backdrop.disparity, y);
        output(x, y) = outside ? backdrop.left(x + backdrop.disparity, y) : sample(near);
    }
};

}  // namespace

ImageView<const Rgba> correct_eye(const Device& device, ImageView<const Rgba> source, const EyeCorrection& correction,
                                  Image<Rgba>& room) {
    const bool moves = correction.map != EyeMap{};
    if (!moves && correction.colour == ColourMatch{}) return source;
    const Size size = source.size();
    const ImageView<Rgba> output = room.resize(device, size);
    const bool through_lens = correction.map.lens != Lens{};
    if (!moves) {
        for_each_pixel(device, size, Recolour{source, correction.colour, output});
    } else if (correction.resampling == Resampling::bilinear) {
        for_each_pixel(device, size, Resample<Bilinear>{source, correction, through_lens, output});
    } else {
        for_each_pixel(device, size, Resample<Bicubic>{source, correction, through_lens, output});
    }
    return output;
}

}  // namespace midview
