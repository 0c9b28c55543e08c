// A scene of two flat layers whose every view is known exactly.
#pragma once

#include "render/renderer.hpp"
#include "tests/support/images.hpp"

namespace midview {

/// A card before a wall. At positions in quarters, both move by whole pixels.
class CardScene {
public:
    static constexpr int kWall = 4;
    static constexpr int kCard = 20;

    explicit CardScene(const Device& device, Size size = {160, 60}) : size_(size) {
        left_ = to_device(device, truth(0).view());
        right_ = to_device(device, truth(1).view());
        left_map_ = to_device(device, map(0).view());
        right_map_ = to_device(device, map(1).view());
        middle_map_ = to_device(device, map(0.5f).view());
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
        scene.disparity = {left_map_, right_map_, {}};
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
        Scene scene;
        scene.pair = {left_, right_};
        scene.frame = size_;
        scene.content = {0, 0, size_.width, size_.height};
        scene.range = {0, 31};
        return scene;
    }

    Size size_;
    Image<Rgba> left_, right_;
    Image<Disparity> left_map_, right_map_, middle_map_;
};

inline Image<Rgba> pixels_of(const Picture& picture) {
    Image<Rgb> colours(picture.size());
    picture.read(colours);
    return make_image(picture.size(), [&](int x, int y) { return opaque(colours(x, y)); });
}

inline Image<Rgba> drawn(const Device& device, const Scene& scene, const RenderSettings& settings) {
    Renderer renderer(device);
    return pixels_of(renderer.draw(scene, settings));
}

}  // namespace midview
