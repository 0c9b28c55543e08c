#include "render/synthesizer.hpp"

#include <type_traits>

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "vision/imgproc/imgproc.hpp"

namespace midview {
namespace {

using namespace glsl;

constexpr int kLanczosReach = 4;

/// A whole pixel as one word.
using Word [[gnu::may_alias]] = std::uint32_t;

/// The columns near the edges have a launch of their own, so that the CPU can vectorise the rest.
template <bool kNearEdge>
struct DoubleWidth {
    ImageView<const Rgba> eye;
    ImageView<Rgba> doubled;

    MIDVIEW_HD void operator()(int index, int y) const {
        constexpr int kWeights[kLanczosReach] = {158, -42, 15, -3};  // In 256ths, from the middle outwards.
        const int skipped = max(eye.width - 2 * kLanczosReach, 0);
        const int x = !kNearEdge ? index + kLanczosReach : index < kLanczosReach ? index : index + skipped;
        const auto* from = reinterpret_cast<const Word*>(eye.row(y));
        auto* to = reinterpret_cast<Word*>(doubled.row(y));
        const auto word = [&](int column) { return from[kNearEdge ? clamp_index(column, eye.width) : column]; };
        Word between = 0xff000000;
        MIDVIEW_UNROLL
        for (int shift = 0; shift < 24; shift += 8) {
            int sum = 128;
            MIDVIEW_UNROLL
            for (int i = 0; i < kLanczosReach; ++i) {
                sum += kWeights[i] * int((word(x - i) >> shift & 255) + (word(x + 1 + i) >> shift & 255));
            }
            between |= clamp_index(sum >> 8, 256) << shift;
        }
        to[2 * x] = word(x);
        to[2 * x + 1] = between;
    }
};

/// Halves a picture along one axis, for a half-size display. The filter is the inverse of the Catmull-Rom interpolation
/// with which half-size eyes are stretched when they are read, so such eyes come back as sharp as they were stored.
struct HalveAlong {
    ImageView<const Rgba> whole;
    ivec2 axis;
    ImageView<Rgba> half;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr int kReach = 4;
        constexpr int kWeights[kReach] = {573, 28, -145, 56};  // In 1024ths, from the middle outwards.
        const ivec2 first = ivec2(x, y) * (axis + 1);
        int red = 512, green = 512, blue = 512;
        MIDVIEW_UNROLL
        for (int i = 0; i < kReach; ++i) {
            const Rgba before = whole.clamped(first.x - i * axis.x, first.y - i * axis.y);
            const Rgba after = whole.clamped(first.x + (i + 1) * axis.x, first.y + (i + 1) * axis.y);
            red += kWeights[i] * (before.r + after.r);
            green += kWeights[i] * (before.g + after.g);
            blue += kWeights[i] * (before.b + after.b);
        }
        half(x, y) = {level(red), level(green), level(blue), 255};
    }

    MIDVIEW_HD static std::uint8_t level(int sum) { return std::uint8_t(clamp_index(sum >> 10, 256)); }
};

template <class T>
void resize_for_views(const Device& device, ImageView<const T> from, ImageView<T> to) {
    if constexpr (std::is_same_v<T, Rgba>) {
        for (const ivec2 axis : {ivec2(1, 0), ivec2(0, 1)}) {
            if (to_vector(from.size()) != to_vector(to.size()) * (axis + 1)) continue;
            return for_each_pixel(device, to.size(), HalveAlong{from, axis, to});
        }
    }
    resize(device, from, to);
}

}  // namespace

void double_width(const Device& device, ImageView<const Rgba> eye, ImageView<Rgba> doubled) {
    const int near_edges = min(eye.width, 2 * kLanczosReach);
    for_each_pixel(device, {eye.width - near_edges, eye.height}, DoubleWidth<false>{eye, doubled});
    for_each_pixel(device, {near_edges, eye.height}, DoubleWidth<true>{eye, doubled});
}

SynthesisInputs::SynthesisInputs(std::span<const SourceView> sources) {
    const SourceView &left = sources[0], &right = sources[1];
    doubled = {left.colour, right.colour};
    disparity = {left.disparity, right.disparity, {left.confidence, right.confidence}};
}

template <class T>
SharedImage<T> scale_to_views(const Device& device, const SharedImage<T>& image, const ViewLayout& layout,
                              ImagePool<T>& pool) {
    if (image.empty()) return {};
    SharedImage<T> scaled = image;
    if (image.size() != layout.scaled) resize_for_views<T>(device, image, scaled.allocate(pool, device, layout.scaled));
    return scaled.crop({0, layout.first_row, layout.scaled.width, layout.views.eye_height});
}

template SharedImage<Disparity> scale_to_views(const Device&, const SharedImage<Disparity>&, const ViewLayout&,
                                               ImagePool<Disparity>&);

std::vector<SourceView> ViewScaler::scale(const Device& device, const Frame& frame, const ViewLayout& layout) {
    return scaled_.get({frame.revisions(), layout.scaled, layout.first_row, layout.views.eye_height}, [&] {
        const TraceScope scope(device, "resample");
        std::vector<SourceView> sources;
        for (const SourceView& view : frame.views) {
            const SharedImage<Rgba> colour = scale_to_views(device, view.colour, layout, colours_);
            SourceView& source = sources.emplace_back();
            source.camera = view.camera;
            double_width(device, colour, source.colour.allocate(doubled_, device, {2 * colour.width, colour.height}));
            source.disparity = scale_to_views(device, view.disparity, layout, disparities_);
            source.confidence = scale_to_views(device, view.confidence, layout, confidences_);
        }
        return sources;
    });
}

}  // namespace midview
