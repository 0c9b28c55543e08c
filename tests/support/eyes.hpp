// Stereo pairs of known depth, and the flaws that real cameras would give them. All in host memory.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/camera.hpp"
#include "core/frame.hpp"
#include "media/demo/demo_scene.hpp"
#include "tests/support/images.hpp"

namespace midview {

/// Returns a copy of a host image on the device, for a frame to hold.
template <class T>
SharedImage<T> shared_on(const Device& device, const Image<T>& image) {
    return SharedImage<T>(to_device(device, image.view()));
}

struct Eyes {
    Image<Rgba> left;
    Image<Rgba> right;

    StereoPair pair() const { return {left, right}; }
    Frame frame_on(const Device& device) const { return {shared_on(device, left), shared_on(device, right)}; }
    Eyes on(const Device& device) const { return {to_device(device, left.view()), to_device(device, right.view())}; }
};

/// Textured bands of equal height, from the top down, at these disparities.
inline Eyes bands(Size size, const std::vector<int>& disparities, int seed = 0) {
    const auto disparity = [&](int y) { return disparities[y * disparities.size() / size.height]; };
    return {make_image(size, [&](int x, int y) { return colour_texture(x, y, seed); }),
            make_image(size, [&](int x, int y) { return colour_texture(x + disparity(y), y, seed); })};
}

inline Eyes demo_eyes(const DemoScene& scene, double seconds) {
    const auto eye = [&](float position) {
        Image<Rgb> view(scene.size());
        scene.draw(seconds, {position}, view);
        return make_image(scene.size(), [&](int x, int y) { return opaque(view(x, y)); });
    };
    return {eye(0), eye(1)};
}

inline Eyes blank_eyes(Size size, Grey level = 0) {
    const auto plain = [level](int, int) { return Rgba{level, level, level, 255}; };
    return {make_image(size, plain), make_image(size, plain)};
}

/// `source(pixel)` says where each pixel is taken from, bilinearly; both count from the picture's centre.
template <class Source>
Image<Rgba> remapped(const Image<Rgba>& picture, Source source) {
    const Point centre{float(picture.width() - 1) / 2, float(picture.height() - 1) / 2};
    return make_image(picture.size(), [&](int x, int y) {
        const Point from = source(Point{float(x) - centre.x, float(y) - centre.y});
        const Point at{from.x + centre.x, from.y + centre.y};
        const auto level = [&](std::uint8_t Rgba::*channel) {
            const auto in_row = [&](int row) {
                const auto tap = [&](int dx) {
                    return picture.view().clamped(int(std::floor(at.x)) + dx, row).*channel;
                };
                return std::lerp(float(tap(0)), float(tap(1)), at.x - std::floor(at.x));
            };
            const int top = int(std::floor(at.y));
            return std::uint8_t(std::lround(std::lerp(in_row(top), in_row(top + 1), at.y - float(top))));
        };
        return Rgba{level(&Rgba::r), level(&Rgba::g), level(&Rgba::b), 255};
    });
}

/// Enlarged and turned anticlockwise about its centre, then moved down.
inline Image<Rgba> tilted(const Image<Rgba>& picture, float down, float degrees, float scale = 1) {
    const float cosine = std::cos(degrees * std::numbers::pi_v<float> / 180) / scale;
    const float sine = std::sin(degrees * std::numbers::pi_v<float> / 180) / scale;
    return remapped(picture, [&](Point p) {
        return Point{cosine * p.x - sine * (p.y - down), sine * p.x + cosine * (p.y - down)};
    });
}

inline Image<Rgba> tinted(const Image<Rgba>& picture, std::array<float, 3> gain, float lift = 0) {
    return make_image(picture.size(), [&](int x, int y) {
        const auto level = [&](int value, float factor) {
            return std::uint8_t(std::clamp(std::lround(float(value) * factor + lift), 0L, 255L));
        };
        const Rgba pixel = picture(x, y);
        return Rgba{level(pixel.r, gain[0]), level(pixel.g, gain[1]), level(pixel.b, gain[2]), 255};
    });
}

/// Painted over with `black` outside the content.
inline Eyes boxed(const Eyes& eyes, Rect content, Grey black = 0) {
    const auto box = [&](const Image<Rgba>& eye) {
        return make_image(eye.size(), [&](int x, int y) {
            const bool inside = eye.view().crop(content).contains(x - content.x, y - content.y);
            return inside ? eye(x, y) : Rgba{black, black, black, 255};
        });
    };
    return {box(eyes.left), box(eyes.right)};
}

inline Image<Rgb> without_alpha(const Image<Rgba>& picture) {
    return make_image(picture.size(), [&](int x, int y) {
        return Rgb{picture(x, y).r, picture(x, y).g, picture(x, y).b};
    });
}

}  // namespace midview
