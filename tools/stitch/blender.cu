#include "tools/stitch/blender.hpp"

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"

namespace midview::stitching {
namespace {

MIDVIEW_HD glm::vec3 levels_of(Rgba pixel) {
    return {pixel.r, pixel.g, pixel.b};
}

/// Returns the layer's weight at a pixel. The seam decides it only where both pictures are opaque.
MIDVIEW_HD float layer_weight(Rgba base, Rgba added, const Seam& seam, int x, int y) {
    return added.a == 0 ? 0 : base.a == 0 ? 1 : seam.weight(x, y);
}

MIDVIEW_HD void add(GaussianPixel& sum, GaussianPixel part, float weight) {
    sum = {sum.difference + weight * part.difference, sum.on_seam + weight * part.on_seam,
           sum.from_layer + weight * part.from_layer, sum.from_panorama + weight * part.from_panorama};
}

/// Builds the half-size level directly from 2x2 pixels of each picture.
struct BuildFirstLevel {
    ImageView<const Rgba> panorama;
    ImageView<const Rgba> layer;
    Seam seam;
    ImageView<GaussianPixel> half;

    MIDVIEW_HD void operator()(int x, int y) const {
        GaussianPixel sum{};
        for (int i = 0; i < 4; ++i) {
            const int u = 2 * x + i % 2, v = 2 * y + i / 2;
            const Rgba base = panorama.clamped(u, v), added = layer.clamped(u, v);
            if (base.a == 0 && added.a == 0) continue;
            const float share = layer_weight(base, added, seam, u, v);
            const auto on_seam = float(share > 0 && share < 1), from_layer = float(share > 0.5f);
            add(sum, {on_seam * (levels_of(added) - levels_of(base)), on_seam, from_layer, 1 - from_layer}, 0.25f);
        }
        half(x, y) = sum;
    }
};

/// Builds the next coarser level with the binomial filter 1, 3, 3, 1. expand() is its transpose.
struct Reduce {
    ImageView<const GaussianPixel> fine;
    ImageView<GaussianPixel> coarse;

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto weight = [](int tap) { return tap == 0 || tap == 1 ? 0.375f : 0.125f; };
        GaussianPixel sum{};
        for (int j = -1; j <= 2; ++j) {
            for (int i = -1; i <= 2; ++i) add(sum, fine.clamped(2 * x + i, 2 * y + j), weight(i) * weight(j));
        }
        coarse(x, y) = sum;
    }
};

/// Upsamples `coarse` at the pixel (x, y) of the next finer level.
MIDVIEW_HD CollapsedPixel expand(ImageView<const CollapsedPixel> coarse, int x, int y) {
    CollapsedPixel sum{};
    for (int i = 0; i < 4; ++i) {
        const int far_x = i % 2, far_y = i / 2;
        const CollapsedPixel part = coarse.clamped(x / 2 + far_x * (x % 2 * 2 - 1), y / 2 + far_y * (y % 2 * 2 - 1));
        const float weight = (far_x ? 0.25f : 0.75f) * (far_y ? 0.25f : 0.75f);
        sum = {sum.difference + weight * part.difference, sum.blended + weight * part.blended};
    }
    return sum;
}

/// Adds one Laplacian band to the sum of the coarser ones. The band is 0 away from the seam, so the coarser bands
/// supply the values there.
struct AddBand {
    ImageView<const GaussianPixel> gaussian;
    ImageView<const CollapsedPixel> coarser;  ///< This view is empty at the coarsest level.
    ImageView<CollapsedPixel> collapsed;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr float kFullCoverage = 0.125f;
        const GaussianPixel own = gaussian(x, y);
        CollapsedPixel sum = coarser.empty() ? CollapsedPixel{} : expand(coarser, x, y);
        if (own.on_seam > 0) {
            const float confidence = coarser.empty() ? 1 : fminf(own.on_seam / kFullCoverage, 1);
            const glm::vec3 band = confidence * (own.difference / own.on_seam - sum.difference);
            sum = {sum.difference + band, sum.blended + own.from_layer / (own.from_layer + own.from_panorama) * band};
        }
        collapsed(x, y) = sum;
    }
};

/// Writes the full-size result. A pixel takes its finest band from the picture on whose side of the seam it lies.
struct WriteBlend {
    ImageView<const Rgba> layer;
    Seam seam;
    ImageView<const CollapsedPixel> half;
    ImageView<Rgba> panorama;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Rgba base = panorama(x, y), added = layer(x, y);
        if (base.a == 0 && added.a == 0) return;
        const CollapsedPixel bands = expand(half, x, y);
        const bool from_layer = layer_weight(base, added, seam, x, y) > 0.5f;
        const glm::vec3 colour = bands.blended + (from_layer ? levels_of(added) - bands.difference : levels_of(base));
        const auto level = [](float value) { return std::uint8_t(clamp_index(int(lrintf(value)), 256)); };
        panorama(x, y) = {level(colour.x), level(colour.y), level(colour.z), 255};
    }
};

}  // namespace

void Blender::blend(ImageView<const Rgba> layer, const Seam& seam, int levels, ImageView<Rgba> panorama) {
    const TraceScope scope(device_, "blend");
    if (std::ssize(levels_) < levels) levels_.resize(levels);
    Size size = layer.size();
    for (int level = 0; level < levels; ++level) {
        size = {ceil_div(size.width, 2), ceil_div(size.height, 2)};
        const ImageView<GaussianPixel> gaussian = levels_[level].gaussian.resize(device_, size);
        if (level == 0) {
            for_each_pixel(device_, size, BuildFirstLevel{panorama, layer, seam, gaussian});
        } else {
            for_each_pixel(device_, size, Reduce{levels_[level - 1].gaussian, gaussian});
        }
    }
    ImageView<const CollapsedPixel> coarser;
    for (int level = levels - 1; level >= 0; --level) {
        auto& [gaussian, collapsed] = levels_[level];
        for_each_pixel(device_, gaussian.size(),
                       AddBand{gaussian, coarser, collapsed.resize(device_, gaussian.size())});
        coarser = collapsed;
    }
    for_each_pixel(device_, layer.size(), WriteBlend{layer, seam, coarser, panorama});
}

}  // namespace midview::stitching
