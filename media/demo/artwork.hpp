// The demo's procedural artwork, and the noise, signed distances and anti-aliased fills that paint it. Y points down.
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

namespace midview::demo {

using Point = glm::vec2;
using Colour = glm::vec3;  ///< The channels are sRGB-encoded, from 0 to 1.

inline Colour hex(std::uint32_t rgb) {
    return Colour(rgb >> 16, (rgb >> 8) & 255, rgb & 255) / 255.0f;
}

inline float ease(float t) {
    return t * t * (3 - 2 * t);
}

/// Returns a smoothstep from 0 at `from` to 1 at `to`. `from` may be the larger.
inline float ramp(float from, float to, float value) {
    return ease(std::clamp((value - from) / (to - from), 0.0f, 1.0f));
}

/// Rounds down without std::floor, which is a library call on baseline x86-64.
inline int floor_to_int(float value) {
    return int(value) - int(value < float(int(value)));
}

/// Hashes a grid cell to a pseudo-random value from 0 to 1.
inline float random_at(int x, int y) {
    std::uint32_t bits = std::uint32_t(x) * 0x9e3779b1u + std::uint32_t(y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    return float(int((bits ^ (bits >> 13)) * 0x297a2d39u >> 8)) / float(1 << 24);
}

/// Returns value noise from -0.5 to 0.5, with features about one unit wide.
inline float noise(Point p) {
    const int x = floor_to_int(p.x);
    const int y = floor_to_int(p.y);
    const float u = ease(p.x - float(x));
    const float upper = glm::mix(random_at(x, y), random_at(x + 1, y), u);
    const float lower = glm::mix(random_at(x, y + 1), random_at(x + 1, y + 1), u);
    return glm::mix(upper, lower, ease(p.y - float(y))) - 0.5f;
}

/// Maps a point to the next finer octave. It is scaled by two and rotated, so that the octaves' grids do not line up.
inline Point next_octave(Point p) {
    return {1.6f * p.x - 1.2f * p.y + 7.3f, 1.2f * p.x + 1.6f * p.y + 2.9f};
}

inline float fractal_noise(Point p, int octaves) {
    float sum = 0;
    float weight = 1;
    for (int octave = 0; octave < octaves; ++octave, weight *= 0.55f, p = next_octave(p)) sum += weight * noise(p);
    return sum;
}

inline float distance_to_segment(Point p, Point a, Point b) {
    const float along = std::clamp(glm::dot(p - a, b - a) / glm::dot(b - a, b - a), 0.0f, 1.0f);
    return glm::distance(p, glm::mix(a, b, along));
}

/// Returns the signed distance to a box, which is negative inside, like every signed distance here.
inline float distance_to_box(Point p, Point centre, Point half_size) {
    const Point outside = glm::abs(p - centre) - half_size;
    return std::max(outside.x, outside.y);
}

/// One pixel of a sprite, onto which shapes are painted from back to front.
struct Fragment {
    Point at;
    float pixel = 0;  ///< The pixel's width in the artwork's units.
    glm::vec4 premultiplied{0};

    /// Returns the fraction of the pixel that is covered by a shape at the signed distance `distance`.
    float coverage(float distance) const { return ramp(0.8f * pixel, -0.8f * pixel, distance); }
    bool touches(float distance) const { return distance < pixel; }

    void blend(Colour tint, float opacity) { premultiplied = glm::mix(premultiplied, glm::vec4(tint, 1), opacity); }
    void fill(float distance, Colour tint) { blend(tint, coverage(distance)); }
    /// Paints a line. One that is narrower than the pixel becomes fainter, not thinner.
    void stroke(float distance, float width, Colour tint) {
        blend(tint, coverage(distance - width / 2) - coverage(distance + width / 2));
    }
};

/// A function that paints a picture pixel by pixel, and the picture's bounding box.
struct Artwork {
    Point min;
    Point max;
    std::function<void(Fragment&)> paint;
};

// Scenery extends endlessly to both sides, so its bounding boxes have no width. Its unit is the frame's height, and its
// origin is the middle of the frame's top edge.

inline constexpr float kHorizon = 0.56f;
inline constexpr float kShore = 0.62f;
inline constexpr float kTerraceEdge = 0.80f;

Artwork sky();
Artwork mountains();
Artwork forest();
Artwork lake();
Artwork terrace();
Artwork railing();
Artwork bunting();

// Props are about one unit in radius or height.

struct BalloonColours {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::uint32_t third = 0;
    float zigzag = 0;  ///< The height of the bands' zigzag. If it is 0, the vertical panels alternate instead.
};

/// A balloon's origin is the centre of its envelope.
Artwork balloon(BalloonColours colours);
/// The ball and the shadow have their origin at the centre.
Artwork ball();
Artwork shadow();
/// The standing props have their origin at the middle of the base.
Artwork sailing_boat();
Artwork potted_palm();
Artwork lamp_post();

}  // namespace midview::demo
