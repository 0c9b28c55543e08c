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
    float position = 0;
    DisparityRange range;
    double dolly = 0;  ///< How many pixels the camera's travel has moved the nearest point.
};

/// The part of a layer that one row of a view shows.
struct LayerRow {
    int first = 0;  ///< The view's column of pixels[0].
    std::span<const Rgba> pixels;
    Disparity disparity = 0;
};

/// Resamples the part of `layer` that row `y` of a view shows into `scratch`, which is as long as that row. Shifts are
/// whole sixteenths of a pixel, so the eyes differ by exactly the disparity.
LayerRow sample_row(const demo::Layer& layer, const DemoCamera& camera, int y, std::span<Rgba> scratch) {
    const ImageView<const Rgba> sprite = layer.sprite;
    const int sprite_y = to_subpixels(y - layer.top - layer.down.at(camera.seconds));
    const int row = sprite_y >> kSubpixelBits;
    if (row < 0 || row + 1 >= sprite.height) return {};

    const double fraction = std::clamp(layer.plane.at(y), 0.0, 1.0);
    const int disparity = to_subpixels(camera.range.min + fraction * (camera.range.count() - 1));
    const int in_left_eye =
        to_subpixels(layer.left + layer.across.at(camera.seconds) + fraction * camera.dolly) + disparity / 2;
    const int sprite_x = int(std::lround(double(camera.position) * disparity)) - in_left_eye;
    const int column = sprite_x >> kSubpixelBits;

    const int first = std::max(0, -column);
    const int end = std::min(int(scratch.size()), sprite.width - 1 - column);
    if (first >= end) return {};
    const std::span<Rgba> pixels = scratch.first(end - first);
    blend_rows(&sprite(column + first, row), &sprite(column + first, row + 1), sprite_x & (kSubpixels - 1),
               sprite_y & (kSubpixels - 1), pixels);
    return {first, pixels, Disparity(disparity)};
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

DemoCamera camera_at(const DemoScene& scene, double seconds, float position) {
    return {seconds, position, scene.range(), demo::kDolly.at(seconds) * scene.size().height};
}

}  // namespace

double demo::Oscillation::at(double seconds) const {
    return amplitude * std::sin(2 * std::numbers::pi * (seconds / period + phase));
}

DemoScene::DemoScene(Size size, DisparityRange range)
    : size_(size), range_(range), layers_(demo::paint_layers(size, range)) {}

void DemoScene::draw(double seconds, float position, ImageView<Rgb> view) const {
    const DemoCamera camera = camera_at(*this, seconds, position);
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

void DemoScene::draw_disparity(double seconds, float position, ImageView<Disparity> map) const {
    const DemoCamera camera = camera_at(*this, seconds, position);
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
