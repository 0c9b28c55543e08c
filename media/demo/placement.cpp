// Places the demo's artwork in the scene, gives it its motion, and paints it into layers.
#include "core/device.hpp"
#include "media/demo/artwork.hpp"
#include "media/demo/demo_scene.hpp"

namespace midview::demo {
namespace {

/// Where an artwork stands and how it moves. Lengths are in frame heights.
struct Placement {
    Point origin{0};  ///< Its x is in frame widths from the middle, so that props spread over any frame.
    float scale = 1;
    DisparityPlane plane = {};
    Oscillation across = {};
    Oscillation down = {};
};

/// The terrace is a level plane, so its disparity grows linearly from the horizon to the bottom of the frame.
constexpr DisparityPlane kFloor{-kHorizon / (1 - kHorizon), 1 / (1 - kHorizon)};
constexpr DisparityPlane kWater{0.12 - kShore, 1};

DisparityPlane standing_on(DisparityPlane ground, double y) {
    return {ground.at(y)};
}

/// Quantises a fragment and adds fine grain, which gives matchers texture where the artwork is smooth.
Rgba with_grain(const Fragment& fragment, int x, int y) {
    const Point turned = next_octave(Point(x, y));
    const float grain = 0.045f * noise(turned / 3.6f) + 0.022f * noise(turned / 9.0f);
    const float alpha = fragment.premultiplied.a;
    const Colour tint = glm::clamp(Colour(fragment.premultiplied) + grain * alpha, 0.0f, alpha);
    const glm::vec4 levels = glm::vec4(tint, alpha) * 255.0f + 0.5f;
    return {std::uint8_t(levels.r), std::uint8_t(levels.g), std::uint8_t(levels.b), std::uint8_t(levels.a)};
}

class LayerBuilder {
public:
    LayerBuilder(Size frame, DisparityRange range) : frame_(frame), range_(range) {}

    /// Adds scenery, painted large enough to fill the frame from any viewpoint.
    void add_scenery(Artwork artwork, const Placement& placement) {
        const auto reach = [&](double y) {
            const double fraction = placement.plane.at(y);
            const double disparity = range_.min + fraction * (range_.count() - 1);
            return (0.5 * frame_.width + 1.5 * std::abs(disparity)) / frame_.height + fraction * kDolly.amplitude;
        };
        artwork.max.x = float(std::max(reach(artwork.min.y), reach(artwork.max.y)) + placement.across.amplitude);
        artwork.min.x = -artwork.max.x;

        // A camera that moves back, up or down sees further still, past each edge of the frame that the artwork
        // reaches.
        const auto disparity = [&](double y) {
            return int(std::abs(range_.min + placement.plane.at(y) * (range_.count() - 1)));
        };
        const int top = disparity(artwork.min.y), bottom = disparity(artwork.max.y), sides = std::max(top, bottom);
        add(artwork, placement, {sides, artwork.min.y == 0 ? 3 * top : 0},
            {sides, artwork.max.y == 1 ? 3 * bottom : 0});
    }

    /// `before` and `after` are pixels that are painted beyond the artwork's bounding box.
    void add(const Artwork& artwork, const Placement& placement, glm::ivec2 before = {}, glm::ivec2 after = {}) {
        constexpr int kMargin = 3;  // These pixels hold the anti-aliased edge and the transparent border.
        const auto height = float(frame_.height);
        const float pixels_per_unit = placement.scale * height;
        const Point origin{(0.5f + placement.origin.x) * float(frame_.width), placement.origin.y * height};
        const glm::ivec2 first = glm::ivec2(glm::floor(origin + artwork.min * pixels_per_unit)) - kMargin - before;
        const glm::ivec2 end = glm::ivec2(glm::ceil(origin + artwork.max * pixels_per_unit)) + kMargin + after;

        Image<Rgba> sprite(Size{end.x - first.x, end.y - first.y});
        const ImageView<Rgba> pixels = sprite;
        parallel_for(pixels.height, [&](int begin_row, int end_row) {
            for (int y = begin_row; y < end_row; ++y) {
                for (int x = 0; x < pixels.width; ++x) {
                    Fragment fragment{(Point(first.x + x, first.y + y) + 0.5f - origin) / pixels_per_unit,
                                      1 / pixels_per_unit};
                    if (pixels.contains(x - 1, y - 1) && pixels.contains(x + 1, y + 1)) artwork.paint(fragment);
                    pixels(x, y) = fragment.premultiplied.a > 0
                                       ? with_grain(fragment, x - before.x + 977 * int(layers_.size()), y - before.y)
                                       : Rgba{};
                }
            }
        });

        const auto in_pixels = [&](Oscillation motion) {
            return Oscillation{motion.amplitude * height, motion.period, motion.phase};
        };
        const double per_row = placement.plane.per_row / height;
        layers_.push_back({std::move(sprite), first.x, first.y, in_pixels(placement.across), in_pixels(placement.down),
                           DisparityPlane{placement.plane.at_top + per_row, per_row}});
    }

    std::vector<Layer> take_layers() { return std::move(layers_); }

private:
    Size frame_;
    DisparityRange range_;
    std::vector<Layer> layers_;
};

void add_landscape(LayerBuilder& builder) {
    builder.add_scenery(sky(), {.across = {0.02, 60}});
    builder.add_scenery(mountains(), {.plane = {0.05}});
    builder.add_scenery(forest(), {.plane = standing_on(kWater, kShore)});
    builder.add_scenery(lake(), {.plane = kWater, .across = {0.006, 7}});
    builder.add(sailing_boat(), {{0.02f, 0.668f}, 0.12f, standing_on(kWater, 0.672), {0.2, 47}, {0.0015, 2.3}});
}

void add_balloons(LayerBuilder& builder) {
    builder.add(balloon({0xf7ead2, 0x2a9d8f, 0xe76f51}), {{-0.07f, 0.30f}, 0.028f, {0.18}, {0.05, 31}, {0.02, 13}});
    builder.add(balloon({0x7b3fa0, 0xffc145, 0xf7ead2, 0.4f}),
                {{0.30f, 0.25f}, 0.048f, {0.25}, {0.09, 23, 0.5}, {0.04, 11, 0.1}});
    builder.add(balloon({0x14919b, 0xf7ead2, 0x1d3f7a}),
                {{-0.27f, 0.29f}, 0.078f, {0.35}, {0.12, 17, 0.02}, {0.04, 9, 0.55}});
    builder.add(balloon({0xe23b3f, 0xffb531, 0x1b7f95, 0.45f}),
                {{0.12f, 0.30f}, 0.150f, {0.48}, {0.16, 21, 0.5}, {0.04, 8}});
}

/// Adds a prop that stands on the terrace, and its shadow.
void add_standing(LayerBuilder& builder, const Artwork& artwork, Point foot, float scale, float shadow_radius) {
    builder.add(shadow(), {foot + Point(0.01f, 0), shadow_radius, kFloor});
    builder.add(artwork, {foot, scale, standing_on(kFloor, foot.y + 0.008)});
}

void add_terrace(LayerBuilder& builder) {
    builder.add_scenery(terrace(), {.plane = kFloor});
    builder.add_scenery(railing(), {.plane = standing_on(kFloor, kTerraceEdge + 0.002)});
    add_standing(builder, lamp_post(), {0.39f, 0.86f}, 0.56f, 0.06f);

    constexpr Oscillation kRoll{0.3, 9};
    builder.add(shadow(), {{0.075f, 0.905f}, 0.08f, kFloor, kRoll});
    builder.add(ball(), {{0.07f, 0.80f}, 0.062f, standing_on(kFloor, 0.905), kRoll, {0.042, 1.7, 0.15}});

    builder.add_scenery(bunting(), {.plane = {0.82}, .across = {0.008, 3.7}, .down = {0.004, 2.9}});
    add_standing(builder, potted_palm(), {-0.37f, 0.955f}, 0.52f, 0.11f);
}

}  // namespace

std::vector<Layer> paint_layers(Size frame, DisparityRange range) {
    LayerBuilder builder(frame, range);
    add_landscape(builder);
    add_balloons(builder);
    add_terrace(builder);
    return builder.take_layers();
}

}  // namespace midview::demo
