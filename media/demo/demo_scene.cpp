#include "media/demo/demo_scene.hpp"

#include <algorithm>
#include <bit>

#include "core/device.hpp"
#include "media/demo/staging.hpp"

namespace midview {
namespace {

/// Premultiplied `front` over `back`, two channels to a multiplication.
Rgba over(Rgba front, Rgba back) {
    constexpr std::uint32_t kEvenBytes = 0x00ff00ff;
    const auto near = std::bit_cast<std::uint32_t>(front);
    const auto far = std::bit_cast<std::uint32_t>(back);
    const std::uint32_t clear = 256 - (near >> 24);
    const std::uint32_t even = ((far & kEvenBytes) * clear >> 8) & kEvenBytes;
    const std::uint32_t odd = ((far >> 8) & kEvenBytes) * clear & ~kEvenBytes;
    return std::bit_cast<Rgba>(near + even + odd);
}

demo::Viewpoint viewpoint_of(const DemoScene& scene, double seconds, float position) {
    return {seconds, position, scene.range(), demo::kDolly.at(seconds) * scene.size().height};
}

}  // namespace

DemoScene::DemoScene(Size size, DisparityRange range)
    : size_(size), range_(range), layers_(demo::stage_layers(size, range)) {}

void DemoScene::draw(double seconds, float position, ImageView<Rgb> view) const {
    const demo::Viewpoint viewpoint = viewpoint_of(*this, seconds, position);
    parallel_for(view.height, [&](int begin, int end) {
        std::vector<Rgba> scratch(view.width);
        std::vector<Rgba> canvas(view.width);
        for (int y = begin; y < end; ++y) {
            std::fill(canvas.begin(), canvas.end(), Rgba{});
            for (const demo::Layer& layer : layers_) {
                const demo::LayerRow row = sample_row(layer, viewpoint, y, scratch);
                Rgba* const covered = canvas.data() + row.first;
                std::transform(row.pixels.begin(), row.pixels.end(), covered, covered, over);
            }
            std::transform(canvas.begin(), canvas.end(), view.row(y), without_alpha);
        }
    });
}

void DemoScene::draw_disparity(double seconds, float position, ImageView<Disparity> map) const {
    const demo::Viewpoint viewpoint = viewpoint_of(*this, seconds, position);
    parallel_for(map.height, [&](int begin, int end) {
        std::vector<Rgba> scratch(map.width);
        for (int y = begin; y < end; ++y) {
            std::fill_n(map.row(y), map.width, Disparity(range_.min * kSubpixels));
            for (const demo::Layer& layer : layers_) {
                const demo::LayerRow row = sample_row(layer, viewpoint, y, scratch);
                Disparity* const covered = map.row(y) + row.first;
                std::transform(row.pixels.begin(), row.pixels.end(), covered, covered,
                               [&](Rgba pixel, Disparity behind) { return pixel.a >= 128 ? row.disparity : behind; });
            }
        }
    });
}

}  // namespace midview
