#include "tools/stitch/compositor.hpp"

#include "core/for_each_pixel.hpp"
#include "core/geometry.hpp"
#include "core/trace/trace.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview::stitching {
namespace {

/// The numbers of seam cells and of pixels in the coarsest band along one side of a square tile. Fixed counts make
/// seams and blends look the same at any resolution.
constexpr int kSeamCells = 128;
constexpr int kCoarsestBandPixels = 8;

/// Projects and undistorts a photo and applies its gain in one pass, so that it is interpolated only once.
struct Warp {
    ImageView<const Rgba> photo;
    Intrinsics intrinsics;
    Homography direction_to_ray;
    Surface surface;
    ToneCurve red, green, blue;
    int samples;  ///< Samples along each side of a pixel; more than 1 where the photo is finer than the panorama.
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
                if (!intrinsics.project(direction_to_ray * surface.direction_of(pixel), at)) continue;
                const std::array<float, 3> colour = interpolate<Bicubic>(photo, at);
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

/// Copies the layer to the pixels of the panorama that are still transparent.
struct FillGaps {
    ImageView<const Rgba> layer;
    ImageView<Rgba> panorama;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (panorama(x, y).a == 0) panorama(x, y) = layer(x, y);
    }
};

}  // namespace

SharedImage<Rgba> Compositor::draw(const Canvas& canvas, std::span<const Photo> photos, std::span<const Gain> gains) {
    const TraceScope scope(device_, "composite");
    SharedImage<Rgba> result;
    const ImageView<Rgba> panorama = result.allocate(panoramas_, device_, canvas.size);
    device_.fill_bytes(panorama.data, 0, canvas.size.area() * sizeof(Rgba));
    for (auto tile = canvas.tiles.begin(); tile != canvas.tiles.end(); ++tile) {
        const int side = int(std::sqrt(tile->bounds.size().area()));
        const int levels = std::max(1, std::ilogb(side / kCoarsestBandPixels + 1));
        Rect shared;
        for (auto earlier = canvas.tiles.begin(); earlier != tile; ++earlier) {
            shared = hull(shared, within(tile->bounds, earlier->bounds));
        }
        const bool overlaps = !shared.size().empty();
        const Rect blend_area = overlaps ? within(whole(canvas.size), grown(shared, Blender::reach(levels))) : Rect{};
        const Rect area = hull(tile->bounds, blend_area);

        const Photo& photo = photos[tile->photo];
        const Gain& gain = gains[tile->photo];
        const int samples =
            int(tile->density + 0.7f);  // Bicubic sampling tolerates slight downscaling without aliasing.
        const ImageView<Rgba> layer = layer_.resize(device_, area.size());
        for_each_pixel(
            device_, area.size(),
            Warp{photo.pixels(), photo.intrinsics, tile->direction_to_ray, canvas.surface, ToneCurve(gain[0]),
                 ToneCurve(gain[1]), ToneCurve(gain[2]), std::max(samples, 1), area, layer});
        if (overlaps) {
            const ImageView<const Rgba> added = layer.crop(moved(blend_area, -area.x, -area.y));
            const Seam seam = seams_.find(panorama.crop(blend_area), added, side / kSeamCells, seam_weights_);
            blender_.blend(added, seam, levels, panorama.crop(blend_area));
        }
        for_each_pixel(device_, area.size(), FillGaps{layer, panorama.crop(area)});
    }
    return result;
}

}  // namespace midview::stitching
