#include "tools/stitch/blender.hpp"

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"

namespace midview::stitching {
namespace {

MIDVIEW_HD glm::vec3 levels_of(Rgba pixel) {
    return {pixel.r, pixel.g, pixel.b};
}

/// The seam has a say only where both have a pixel.
MIDVIEW_HD float layer_share(Rgba old, Rgba fresh, const Seam& seam, int x, int y) {
    return fresh.a == 0 ? 0 : old.a == 0 ? 1 : seam.share(x, y);
}

MIDVIEW_HD void add(Gathered& sum, Gathered part, float weight) {
    sum = {sum.difference + weight * part.difference, sum.on_seam + weight * part.on_seam,
           sum.from_layer + weight * part.from_layer, sum.from_panorama + weight * part.from_panorama};
}

/// The first level, straight from four pixels of each picture.
struct Gather {
    ImageView<const Rgba> panorama;
    ImageView<const Rgba> layer;
    Seam seam;
    ImageView<Gathered> half;

    MIDVIEW_HD void operator()(int x, int y) const {
        Gathered sum{};
        for (int i = 0; i < 4; ++i) {
            const int u = 2 * x + i % 2, v = 2 * y + i / 2;
            const Rgba old = panorama.clamped(u, v), fresh = layer.clamped(u, v);
            if (old.a == 0 && fresh.a == 0) continue;
            const float share = layer_share(old, fresh, seam, u, v);
            const auto on_seam = float(share > 0 && share < 1), from_layer = float(share > 0.5f);
            add(sum, {on_seam * (levels_of(fresh) - levels_of(old)), on_seam, from_layer, 1 - from_layer}, 0.25f);
        }
        half(x, y) = sum;
    }
};

/// With the binomial weights 1, 3, 3, 1, of which expand() is the transpose.
struct Reduce {
    ImageView<const Gathered> fine;
    ImageView<Gathered> coarse;

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto weight = [](int tap) { return tap == 0 || tap == 1 ? 0.375f : 0.125f; };
        Gathered sum{};
        for (int j = -1; j <= 2; ++j) {
            for (int i = -1; i <= 2; ++i) add(sum, fine.clamped(2 * x + i, 2 * y + j), weight(i) * weight(j));
        }
        coarse(x, y) = sum;
    }
};

/// At a pixel of the next finer level.
MIDVIEW_HD Collapsed expand(ImageView<const Collapsed> coarse, int x, int y) {
    Collapsed sum{};
    for (int i = 0; i < 4; ++i) {
        const int far_x = i % 2, far_y = i / 2;
        const Collapsed part = coarse.clamped(x / 2 + far_x * (x % 2 * 2 - 1), y / 2 + far_y * (y % 2 * 2 - 1));
        const float weight = (far_x ? 0.25f : 0.75f) * (far_y ? 0.25f : 0.75f);
        sum = {sum.difference + weight * part.difference, sum.blended + weight * part.blended};
    }
    return sum;
}

/// Adds one Laplacian band to the coarser ones. Away from the seam the band is 0, so these fill in.
struct AddBand {
    ImageView<const Gathered> gathered;
    ImageView<const Collapsed> coarser;  ///< Empty for the coarsest.
    ImageView<Collapsed> collapsed;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr float kShareToTrust = 0.125f;
        const Gathered own = gathered(x, y);
        Collapsed sum = coarser.empty() ? Collapsed{} : expand(coarser, x, y);
        if (own.on_seam > 0) {
            const float trust = coarser.empty() ? 1 : fminf(own.on_seam / kShareToTrust, 1);
            const glm::vec3 band = trust * (own.difference / own.on_seam - sum.difference);
            sum = {sum.difference + band, sum.blended + own.from_layer / (own.from_layer + own.from_panorama) * band};
        }
        collapsed(x, y) = sum;
    }
};

/// The finest band is that of the picture on whose side a pixel lies.
struct Merge {
    ImageView<const Rgba> layer;
    Seam seam;
    ImageView<const Collapsed> half;
    ImageView<Rgba> panorama;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Rgba old = panorama(x, y), fresh = layer(x, y);
        if (old.a == 0 && fresh.a == 0) return;
        const Collapsed bands = expand(half, x, y);
        const bool from_layer = layer_share(old, fresh, seam, x, y) > 0.5f;
        const glm::vec3 colour = bands.blended + (from_layer ? levels_of(fresh) - bands.difference : levels_of(old));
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
        const ImageView<Gathered> gathered = levels_[level].gathered.resize(device_, size);
        if (level == 0) {
            for_each_pixel(device_, size, Gather{panorama, layer, seam, gathered});
        } else {
            for_each_pixel(device_, size, Reduce{levels_[level - 1].gathered, gathered});
        }
    }
    ImageView<const Collapsed> coarser;
    for (int level = levels - 1; level >= 0; --level) {
        auto& [gathered, collapsed] = levels_[level];
        for_each_pixel(device_, gathered.size(),
                       AddBand{gathered, coarser, collapsed.resize(device_, gathered.size())});
        coarser = collapsed;
    }
    for_each_pixel(device_, layer.size(), Merge{layer, seam, coarser, panorama});
}

}  // namespace midview::stitching
