#include "tools/stitch/compositor.hpp"

#include "core/for_each_pixel.hpp"
#include "core/geometry.hpp"
#include "core/trace/trace.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview::stitching {
namespace {

/// Along a side of a tile, were it square. So seams and blends look the same at any resolution.
constexpr int kSeamCells = 128;
constexpr int kCoarsestBandPixels = 8;

/// Projects, undistorts and re-exposes in one pass, so that a photograph is interpolated only once.
struct Warp {
    ImageView<const Rgba> photograph;
    Optics optics;
    Homography ray_of_direction;
    Surface surface;
    ToneCurve red, green, blue;
    int samples;  ///< Along each side of a pixel: several where the photograph is finer than the panorama.
    Rect area;    ///< The part of the panorama that the layer covers.
    ImageView<Rgba> layer;

    MIDVIEW_HD void operator()(int x, int y) const {
        const float spacing = 1 / float(samples);
        std::array<float, 3> sum{};
        int seen = 0;
        for (int j = 0; j < samples; ++j) {
            for (int i = 0; i < samples; ++i) {
                const Point offset = enlarged({float(i), float(j)}, spacing);
                const Point pixel{float(area.x + x) + offset.x, float(area.y + y) + offset.y};
                Point at;
                if (!optics.sees(ray_of_direction * surface.direction_of(pixel), at)) continue;
                const std::array<float, 3> colour = interpolate<Bicubic>(photograph, at);
                for (int c = 0; c < 3; ++c) sum[c] += colour[c];
                ++seen;
            }
        }
        if (seen > 1) {
            for (float& level : sum) level /= float(seen);
        }
        layer(x, y) = seen > 0 ? Rgba{red(sum[0]), green(sum[1]), blue(sum[2]), 255} : Rgba{};
    }
};

struct FillGaps {
    ImageView<const Rgba> layer;
    ImageView<Rgba> panorama;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (panorama(x, y).a == 0) panorama(x, y) = layer(x, y);
    }
};

}  // namespace

ImageView<const Rgba> Compositor::draw(const Canvas& canvas, std::span<const Shot> shots, std::span<const Gain> gains) {
    const TraceScope scope(device_, "composite");
    const ImageView<Rgba> panorama = panorama_.resize(device_, canvas.size);
    fill_bytes(device_, panorama_, 0);
    for (auto tile = canvas.tiles.begin(); tile != canvas.tiles.end(); ++tile) {
        const int side = int(std::sqrt(tile->bounds.size().area()));
        const int levels = std::max(1, std::ilogb(side / kCoarsestBandPixels + 1));
        Rect shared;
        for (auto earlier = canvas.tiles.begin(); earlier != tile; ++earlier) {
            shared = hull(shared, within(tile->bounds, earlier->bounds));
        }
        const bool meets = !shared.size().empty();
        const Rect joint = meets ? within(whole(canvas.size), grown(shared, Blender::reach(levels))) : Rect{};
        const Rect area = hull(tile->bounds, joint);

        const Shot& shot = shots[tile->photograph];
        const Gain& gain = gains[tile->photograph];
        const int samples = int(tile->density + 0.7f);  // A cubic bears a little shrinking without aliasing.
        const ImageView<Rgba> layer = layer_.resize(device_, area.size());
        for_each_pixel(device_, area.size(),
                       Warp{shot.pixels(), shot.optics, tile->ray_of_direction, canvas.surface, ToneCurve(gain[0]),
                            ToneCurve(gain[1]), ToneCurve(gain[2]), std::max(samples, 1), area, layer});
        if (meets) {
            const ImageView<const Rgba> fresh = layer.crop(moved(joint, -area.x, -area.y));
            const Seam seam = seams_.find(panorama.crop(joint), fresh, side / kSeamCells);
            blender_.blend(fresh, seam, levels, panorama.crop(joint));
        }
        for_each_pixel(device_, area.size(), FillGaps{layer, panorama.crop(area)});
    }
    return panorama;
}

}  // namespace midview::stitching
