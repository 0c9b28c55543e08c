#include "media/demo/demo_scene.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <span>

#include "core/device.hpp"

namespace midview {
namespace {

int to_subpixels(double pixels) {
    return int(std::lround(pixels * kSubpixels));
}

/// Interpolates bilinearly between two rows, with one set of weights for the whole run. The loop goes byte by byte so
/// that the compiler vectorises it.
void blend_rows(const Rgba* upper_pixels, const Rgba* lower_pixels, int right, int down, std::span<Rgba> result) {
    const auto* __restrict upper = reinterpret_cast<const std::uint8_t*>(upper_pixels);
    const auto* __restrict lower = reinterpret_cast<const std::uint8_t*>(lower_pixels);
    auto* __restrict bytes = reinterpret_cast<std::uint8_t*>(result.data());
    const int left = kSubpixels - right;
    const int up = kSubpixels - down;
    for (std::size_t i = 0; i < result.size_bytes(); ++i) {
        const auto sum = std::uint16_t(up * (left * upper[i] + right * upper[i + sizeof(Rgba)]) +
                                       down * (left * lower[i] + right * lower[i + sizeof(Rgba)]) + 128);
        bytes[i] = std::uint8_t(sum >> (2 * kSubpixelBits));
    }
}

struct DemoCamera {
    double seconds = 0;
    Camera place;
    Size size;
    DisparityRange range;
    Optics optics;
    double dolly = 0;  ///< How many pixels the camera's travel has moved the nearest point.

    double disparity(double fraction) const { return range.min + fraction * (range.count() - 1); }
    /// Returns by how much the move forwards shrinks the stretch of a surface that the view shows. The plane of zero
    /// disparity holds still.
    double reduction(double disparity) const {
        return 1 - place.z * disparity / (optics.focal + place.z * optics.infinity);
    }
    /// These return the pixel that shows the same point in the view from (place.x, 0, 0).
    double column_on_baseline(double x, double disparity) const {
        const double centre = (size.width - 1) / 2.0 - place.x * optics.infinity;
        return centre + (x - centre) * reduction(disparity);
    }
    double row_on_baseline(double y, double disparity) const {
        const double centre = (size.height - 1) / 2.0 - place.y * optics.infinity;
        return y + (y - centre) * (reduction(disparity) - 1) + place.y * disparity;
    }
};

/// The part of a layer that one row of a view shows.
struct LayerRow {
    int first = 0;  ///< The view's column of pixels[0].
    std::span<const Rgba> pixels;
    Disparity disparity = 0;
};

/// Returns the fraction of the range at which the rays of the view's row `y` meet a plane.
double meet(const demo::DisparityPlane& plane, const DemoCamera& camera, int y) {
    const double far = camera.row_on_baseline(y, camera.disparity(0)),
                 near = camera.row_on_baseline(y, camera.disparity(1));
    const double slope = 1 - plane.per_row * (near - far);
    return slope > 0 ? std::clamp(plane.at(far) / slope, 0.0, 1.0) : 1;
}

/// Resamples the part of `layer` that row `y` of a view shows into `scratch`, which is as long as that row. Shifts are
/// whole sixteenths of a pixel, so the eyes differ by exactly the disparity.
LayerRow sample_row(const demo::Layer& layer, const DemoCamera& camera, int y, std::span<Rgba> scratch) {
    const ImageView<const Rgba> sprite = layer.sprite;
    const double fraction = meet(layer.plane, camera, y), pixels = camera.disparity(fraction);
    const int sprite_y = to_subpixels(camera.row_on_baseline(y, pixels) - layer.top - layer.down.at(camera.seconds));
    const int row = sprite_y >> kSubpixelBits;
    if (row < 0 || row + 1 >= sprite.height || camera.reduction(pixels) <= 0) return {};

    const int disparity = to_subpixels(pixels);
    const int in_left_eye =
        to_subpixels(layer.left + layer.across.at(camera.seconds) + fraction * camera.dolly) + disparity / 2;
    const int shift = int(std::lround(double(camera.place.x) * disparity)) - in_left_eye;
    const auto blend = [&](int sprite_x, std::span<Rgba> run) {
        blend_rows(&sprite(sprite_x >> kSubpixelBits, row), &sprite(sprite_x >> kSubpixelBits, row + 1),
                   sprite_x & (kSubpixels - 1), sprite_y & (kSubpixels - 1), run);
    };

    if (camera.place.z != 0) {
        for (std::size_t x = 0; x < scratch.size(); ++x) {
            const int sprite_x = shift + to_subpixels(camera.column_on_baseline(double(x), pixels));
            scratch[x] = {};
            if (sprite_x >= 0 && sprite_x < (sprite.width - 1) * kSubpixels) blend(sprite_x, scratch.subspan(x, 1));
        }
        return {0, scratch, Disparity(disparity)};
    }
    // With no magnification, the whole row has one set of weights.
    const int first = std::max(0, -(shift >> kSubpixelBits));
    const int end = std::min(int(scratch.size()), sprite.width - 1 - (shift >> kSubpixelBits));
    if (first >= end) return {};
    blend(shift + first * kSubpixels, scratch.first(end - first));
    return {first, scratch.first(end - first), Disparity(disparity)};
}

/// Composites premultiplied `front` over `back`. Each multiplication handles two channels.
Rgba over(Rgba front, Rgba back) {
    constexpr std::uint32_t kEvenBytes = 0x00ff00ff;
    const auto near = std::bit_cast<std::uint32_t>(front);
    const auto far = std::bit_cast<std::uint32_t>(back);
    const std::uint32_t clear = 256 - (near >> 24);
    const std::uint32_t even = ((far & kEvenBytes) * clear >> 8) & kEvenBytes;
    const std::uint32_t odd = ((far >> 8) & kEvenBytes) * clear & ~kEvenBytes;
    return std::bit_cast<Rgba>(near + even + odd);
}

DemoCamera camera_at(const DemoScene& scene, double seconds, const Camera& place) {
    return {seconds,       place,          scene.size(),
            scene.range(), scene.optics(), demo::kDolly.at(seconds) * scene.size().height};
}

}  // namespace

double demo::Oscillation::at(double seconds) const {
    return amplitude * std::sin(2 * std::numbers::pi * (seconds / period + phase));
}

DemoScene::DemoScene(Size size, DisparityRange range)
    : size_(size), range_(range), layers_(demo::paint_layers(size, range)) {}

void DemoScene::draw(double seconds, const Camera& place, ImageView<Rgb> view) const {
    const DemoCamera camera = camera_at(*this, seconds, place);
    parallel_for(view.height, [&](int begin, int end) {
        std::vector<Rgba> scratch(view.width);
        std::vector<Rgba> canvas(view.width);
        for (int y = begin; y < end; ++y) {
            std::fill(canvas.begin(), canvas.end(), Rgba{});
            for (const demo::Layer& layer : layers_) {
                const LayerRow row = sample_row(layer, camera, y, scratch);
                Rgba* const covered = canvas.data() + row.first;
                std::transform(row.pixels.begin(), row.pixels.end(), covered, covered, over);
            }
            std::transform(canvas.begin(), canvas.end(), view.row(y), without_alpha);
        }
    });
}

void DemoScene::draw_disparity(double seconds, const Camera& place, ImageView<Disparity> map) const {
    const DemoCamera camera = camera_at(*this, seconds, place);
    parallel_for(map.height, [&](int begin, int end) {
        std::vector<Rgba> scratch(map.width);
        for (int y = begin; y < end; ++y) {
            std::fill_n(map.row(y), map.width, Disparity(range_.min * kSubpixels));
            for (const demo::Layer& layer : layers_) {
                const LayerRow row = sample_row(layer, camera, y, scratch);
                Disparity* const covered = map.row(y) + row.first;
                std::transform(row.pixels.begin(), row.pixels.end(), covered, covered,
                               [&](Rgba pixel, Disparity behind) { return pixel.a >= 128 ? row.disparity : behind; });
            }
        }
    });
}

}  // namespace midview
