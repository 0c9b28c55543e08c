// A scene of two flat layers whose every view is known exactly.
#pragma once

#include "render/classic/classic_synthesizer.hpp"
#include "render/learned/learned_synthesizer.hpp"
#include "render/renderer.hpp"
#include "render/rules/rule_synthesizer.hpp"
#include "tests/support/eyes.hpp"

namespace midview {

/// A frame, and the map that the classic chain's matcher would return for it if its eyes have none.
struct Scene : Frame {
    SharedImage<Disparity> view_disparity;

    void set_eyes(SharedImage<Rgba> left, SharedImage<Rgba> right) {
        views[0].colour = std::move(left);
        views[1].colour = std::move(right);
    }
    void set_maps(SharedImage<Disparity> left, SharedImage<Disparity> right) {
        views[0].disparity = std::move(left);
        views[1].disparity = std::move(right);
    }
};

/// Draws a scene with the synthesizer that suits it.
class SceneRenderer : public Renderer {
public:
    explicit SceneRenderer(const Device& device)
        : Renderer(device), device_(device), classic_(device), rules_(device) {}

    std::shared_ptr<const Picture> draw(const Scene& scene, const RenderSettings& settings) {
        ShotCrop shot;
        if (scene.view_disparity.empty()) return Renderer::draw(scene, from_maps(settings), settings, shot);
        const auto match = [&](const Frame&, float) { return scene.view_disparity; };
        return Renderer::draw(scene, classic_.matching_with(match), settings, shot);
    }

private:
    Synthesizer& from_maps(const RenderSettings& settings) {
        if (settings.synthesis != Synthesis::learned) return rules_;
        return learned_ ? *learned_ : learned_.emplace(device_, nn::Weights::load(""));
    }

    Device device_;
    ClassicSynthesizer classic_;
    RuleSynthesizer rules_;
    std::optional<LearnedSynthesizer> learned_;
};

/// A card before a wall. At positions in quarters, both move by whole pixels.
class CardScene {
public:
    static constexpr int kWall = 4;
    static constexpr int kCard = 20;

    explicit CardScene(const Device& device, Size size = {160, 60}) : size_(size) {
        left_ = shared_on(device, truth(0));
        right_ = shared_on(device, truth(1));
        left_map_ = shared_on(device, map(0));
        right_map_ = shared_on(device, map(1));
        middle_map_ = shared_on(device, map(0.5f));
    }

    Image<Rgba> truth(float position) const {
        return make_image(size_, [&](int x, int y) {
            const int disparity = disparity_at(position, x, y);
            return colour_texture(x + int(position * float(disparity)), y, disparity);
        });
    }

    int disparity_at(float position, int x, int y) const {
        const int in_left = x + int(position * kCard);
        const bool on_card = in_left >= size_.width * 2 / 5 && in_left < size_.width * 7 / 10 &&
                             y >= size_.height / 4 && y < size_.height * 3 / 4;
        return on_card ? kCard : kWall;
    }

    /// With each eye's map.
    Scene scene() const {
        Scene scene = without_depth();
        scene.set_maps(left_map_, right_map_);
        return scene;
    }

    /// With the middle view's map, as the classic chain makes it.
    Scene classic_scene() const {
        Scene scene = without_depth();
        scene.view_disparity = middle_map_;
        return scene;
    }

private:
    Image<Disparity> map(float position) const {
        return make_image(size_, [&](int x, int y) { return Disparity(disparity_at(position, x, y) * kSubpixels); });
    }

    Scene without_depth() const {
        Scene scene{{left_, right_}, {}};
        scene.range = {0, 31};
        return scene;
    }

    Size size_;
    SharedImage<Rgba> left_, right_;
    SharedImage<Disparity> left_map_, right_map_, middle_map_;
};

inline Image<Rgba> pixels_of(const std::shared_ptr<const Picture>& picture) {
    Image<Rgb> colours(picture->size());
    picture->read(colours);
    return make_image(picture->size(), [&](int x, int y) { return opaque(colours(x, y)); });
}

inline Image<Rgba> drawn(const Device& device, const Scene& scene, const RenderSettings& settings) {
    SceneRenderer renderer(device);
    return pixels_of(renderer.draw(scene, settings));
}

}  // namespace midview
