#include "media/demo/demo_scene.hpp"

#include "core/device.hpp"
#include "media/demo/artwork.hpp"

namespace midview::demo {
namespace {

/// Lengths are in frame heights.
struct Placement {
    Point origin{0};  ///< But its x is in frame widths, from the middle, so that props spread over any frame.
    float scale = 1;
    Nearness nearness = {};
    Swing across = {};
    Swing down = {};
};

/// The terrace is a level plane, so its nearness grows evenly from the horizon to the bottom of the frame.
constexpr Nearness kFloor{-kHorizon / (1 - kHorizon), 1 / (1 - kHorizon)};
constexpr Nearness kWater{0.12 - kShore, 1};

Nearness standing_on(Nearness ground, double y) {
    return {ground.at(y)};
}

/// A fine tooth like that of paper, which gives matchers something to hold where the artwork is smooth.
Rgba with_grain(const Dab& dab, int x, int y) {
    const Point turned = next_octave(Point(x, y));
    const float grain = 0.045f * noise(turned / 3.6f) + 0.022f * noise(turned / 9.0f);
    const float alpha = dab.premultiplied.a;
    const Tint tint = glm::clamp(Tint(dab.premultiplied) + grain * alpha, 0.0f, alpha);
    const glm::vec4 levels = glm::vec4(tint, alpha) * 255.0f + 0.5f;
    return {std::uint8_t(levels.r), std::uint8_t(levels.g), std::uint8_t(levels.b), std::uint8_t(levels.a)};
}

class Stage {
public:
    Stage(Size frame, DisparityRange range) : frame_(frame), range_(range) {}

    /// Wide enough to fill the frame from any position that a view may take.
    void add_scenery(Artwork artwork, const Placement& placement) {
        const auto reach = [&](double y) {
            const double nearness = placement.nearness.at(y);
            const double disparity = range_.min + nearness * (range_.count() - 1);
            return (0.5 * frame_.width + 1.5 * std::abs(disparity)) / frame_.height + nearness * kDolly.amplitude;
        };
        artwork.max.x = float(std::max(reach(artwork.min.y), reach(artwork.max.y)) + placement.across.amplitude);
        artwork.min.x = -artwork.max.x;
        add(artwork, placement);
    }

    void add(const Artwork& artwork, const Placement& placement) {
        constexpr int kMargin = 3;  // For the soft edge and the clear border.
        const auto height = float(frame_.height);
        const float pixels_per_unit = placement.scale * height;
        const Point origin{(0.5f + placement.origin.x) * float(frame_.width), placement.origin.y * height};
        const glm::ivec2 first = glm::ivec2(glm::floor(origin + artwork.min * pixels_per_unit)) - kMargin;
        const glm::ivec2 end = glm::ivec2(glm::ceil(origin + artwork.max * pixels_per_unit)) + kMargin;

        Image<Rgba> sprite(Size{end.x - first.x, end.y - first.y});
        const ImageView<Rgba> pixels = sprite;
        parallel_for(pixels.height, [&](int begin_row, int end_row) {
            for (int y = begin_row; y < end_row; ++y) {
                for (int x = 0; x < pixels.width; ++x) {
                    Dab dab{(Point(first.x + x, first.y + y) + 0.5f - origin) / pixels_per_unit, 1 / pixels_per_unit};
                    if (pixels.contains(x - 1, y - 1) && pixels.contains(x + 1, y + 1)) artwork.paint(dab);
                    pixels(x, y) = dab.premultiplied.a > 0 ? with_grain(dab, x + 977 * int(layers_.size()), y) : Rgba{};
                }
            }
        });

        const auto in_pixels = [&](Swing swing) { return Swing{swing.amplitude * height, swing.period, swing.phase}; };
        const double per_row = placement.nearness.per_row / height;
        layers_.push_back({std::move(sprite), first.x, first.y, in_pixels(placement.across), in_pixels(placement.down),
                           Nearness{placement.nearness.at_top + per_row, per_row}});
    }

    std::vector<Layer> take_layers() { return std::move(layers_); }

private:
    Size frame_;
    DisparityRange range_;
    std::vector<Layer> layers_;
};

void add_landscape(Stage& stage) {
    stage.add_scenery(sky(), {.across = {0.02, 60}});
    stage.add_scenery(mountains(), {.nearness = {0.05}});
    stage.add_scenery(forest(), {.nearness = standing_on(kWater, kShore)});
    stage.add_scenery(lake(), {.nearness = kWater, .across = {0.006, 7}});
    stage.add(sailing_boat(), {{0.02f, 0.668f}, 0.12f, standing_on(kWater, 0.672), {0.2, 47}, {0.0015, 2.3}});
}

void add_balloons(Stage& stage) {
    stage.add(balloon({0xf7ead2, 0x2a9d8f, 0xe76f51}), {{-0.07f, 0.30f}, 0.028f, {0.18}, {0.05, 31}, {0.02, 13}});
    stage.add(balloon({0x7b3fa0, 0xffc145, 0xf7ead2, 0.4f}),
              {{0.30f, 0.25f}, 0.048f, {0.25}, {0.09, 23, 0.5}, {0.04, 11, 0.1}});
    stage.add(balloon({0x14919b, 0xf7ead2, 0x1d3f7a}),
              {{-0.27f, 0.29f}, 0.078f, {0.35}, {0.12, 17, 0.02}, {0.04, 9, 0.55}});
    stage.add(balloon({0xe23b3f, 0xffb531, 0x1b7f95, 0.45f}),
              {{0.12f, 0.30f}, 0.150f, {0.48}, {0.16, 21, 0.5}, {0.04, 8}});
}

/// A prop on the terrace, over its shadow.
void add_standing(Stage& stage, const Artwork& artwork, Point foot, float scale, float shadow_radius) {
    stage.add(shadow(), {foot + Point(0.01f, 0), shadow_radius, kFloor});
    stage.add(artwork, {foot, scale, standing_on(kFloor, foot.y + 0.008)});
}

void add_terrace(Stage& stage) {
    stage.add_scenery(terrace(), {.nearness = kFloor});
    stage.add_scenery(railing(), {.nearness = standing_on(kFloor, kTerraceEdge + 0.002)});
    add_standing(stage, lamp_post(), {0.39f, 0.86f}, 0.56f, 0.06f);

    constexpr Swing kRoll{0.3, 9};
    stage.add(shadow(), {{0.075f, 0.905f}, 0.08f, kFloor, kRoll});
    stage.add(ball(), {{0.07f, 0.80f}, 0.062f, standing_on(kFloor, 0.905), kRoll, {0.042, 1.7, 0.15}});

    stage.add_scenery(bunting(), {.nearness = {0.82}, .across = {0.008, 3.7}, .down = {0.004, 2.9}});
    add_standing(stage, potted_palm(), {-0.37f, 0.955f}, 0.52f, 0.11f);
}

}  // namespace

std::vector<Layer> stage_layers(Size frame, DisparityRange range) {
    Stage stage(frame, range);
    add_landscape(stage);
    add_balloons(stage);
    add_terrace(stage);
    return stage.take_layers();
}

}  // namespace midview::demo
