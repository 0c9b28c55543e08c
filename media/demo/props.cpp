// The props that stand in the scene or move through it, lit by a low sun on the left.
#include <array>
#include <numbers>

#include "media/demo/artwork.hpp"

namespace midview::demo {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

/// Returns the lit colour of a round body at the point whose unit normal has the x and y of `normal`.
Colour shade(Colour surface, Point normal) {
    const glm::vec3 facing(normal, std::sqrt(std::max(0.0f, 1 - glm::dot(normal, normal))));
    const float sun = ramp(-0.35f, 1, glm::dot(facing, glm::vec3(-0.72f, -0.3f, 0.62f)));
    return surface * glm::mix(Colour(0.42f, 0.40f, 0.58f), Colour(1.1f, 1.02f, 0.92f), sun) +
           0.1f * std::pow(sun, 12.0f) * Colour(1, 0.9f, 0.7f);
}

/// Returns an anti-aliased square wave that is 1 where `phase` has an odd floor. `blur` is the change of phase across a
/// pixel.
float stripes(float phase, float blur) {
    return ramp(-blur, blur, 0.5f - std::abs(2 * glm::fract(phase / 2 - 0.25f) - 1));
}

void paint_envelope(Fragment& fragment, const BalloonColours& colours) {
    constexpr float kWaist = 0.62f;  // At this height the sphere meets the cone, which is tangent to it.
    constexpr float kMouth = 1.36f;
    const Point p = fragment.at;
    const bool round = p.y < kWaist;
    const float outline = round ? glm::length(p) - 1 : 0.785f * std::abs(p.x) + kWaist * p.y - 1;
    const float distance = std::max(outline, p.y - kMouth);
    if (!fragment.touches(distance)) return;

    const float radius = round ? std::sqrt(std::max(1 - p.y * p.y, 1e-3f)) : (1 - kWaist * p.y) / 0.785f;
    const float across = std::clamp(p.x / radius, -1.0f, 1.0f);
    const float gore = std::asin(across) * 10 / kPi;
    const float from_seam = std::abs(glm::fract(gore) - 0.5f);
    const float latitude = p.y + 0.12f * radius * std::sqrt(1 - across * across);
    const float band = 2.6f * (latitude + colours.zigzag * from_seam);
    const float blur = 3 * fragment.pixel;

    Colour cloth = glm::mix(hex(colours.first), hex(colours.second),
                            colours.zigzag > 0 ? stripes(band, blur) : stripes(gore, blur / radius));
    cloth = glm::mix(cloth, hex(colours.third), ramp(blur, -blur, std::abs(band - 0.5f) - 0.5f));
    cloth = glm::mix(cloth, hex(0x3a2a3c), fragment.coverage(1.22f - latitude));
    cloth *= 1 - 0.25f * ramp(0.3f, 0.52f, from_seam) -
             0.08f * ramp(0.4f, 0.5f, std::abs(glm::fract(latitude * 9) - 0.5f)) +
             0.12f * fractal_noise({gore * 2.5f, latitude * 22}, 3);
    const Point normal = round ? p : Point(0.785f * across, kWaist);
    const Colour burner_glow = 0.55f * ramp(0.75f, 0, glm::distance(p, Point(0, 1.2f))) * hex(0xff9a30);
    fragment.fill(distance, shade(cloth, normal + Point(0.35f * (glm::fract(gore) - 0.5f), 0)) + burner_glow);
}

void paint_basket(Fragment& fragment) {
    const Point p = fragment.at;
    if (p.y < 1.3f) return;
    const Point mirrored{std::abs(p.x), p.y};
    fragment.stroke(distance_to_segment(mirrored, {0.19f, 1.35f}, {0.11f, 1.62f}), 0.014f, hex(0x2a2233));
    fragment.stroke(distance_to_segment(mirrored, {0.08f, 1.35f}, {0.05f, 1.62f}), 0.012f, hex(0x2a2233));
    fragment.fill(glm::length((p - Point(0, 1.42f)) * Point(1, 0.4f)) - 0.032f, hex(0xffe08a));
    const float weave = 1 + 0.25f * std::sin(p.x * 130) * std::sin(p.y * 130);
    fragment.fill(distance_to_box(p, {0, 1.71f}, {0.1f, 0.08f}) - 0.02f, shade(hex(0xb0773c) * weave, {p.x * 7, 0}));
    fragment.fill(distance_to_segment(p, {-0.12f, 1.62f}, {0.12f, 1.62f}) - 0.018f, hex(0x4d2f24));
}

/// Paints a palm frond: an arching rib with leaflets. `lean` runs from -1 at the far left to 1 at the far right.
void paint_frond(Fragment& fragment, float lean, float length, Colour green) {
    constexpr int kLeaflets = 15;
    const Point launch = length * Point(std::sin(0.8f * lean), -1.35f * std::cos(0.8f * lean));
    const Point droop = length * Point(0.15f * lean, 0.35f + 0.3f * std::abs(lean));
    const auto rib = [&](float t) { return Point(0, -0.24f) + t * launch + t * t * droop; };
    for (int leaflet = 0; leaflet < kLeaflets; ++leaflet) {
        const float t = float(leaflet + 1) / kLeaflets;
        const Point joint = rib(t);
        const float reach = 0.2f * length * (1.25f - 0.8f * t);
        if (distance_to_box(fragment.at, joint, Point(reach)) > 0.02f) continue;
        const Point before = rib(t - 1.0f / kLeaflets);
        fragment.stroke(distance_to_segment(fragment.at, before, joint), 0.008f, 0.8f * green);
        if (t < 0.3f) continue;
        const Point ahead = glm::normalize(joint - before);
        for (const float side : {-1.0f, 1.0f}) {
            const Point tip = joint + reach * (0.6f * ahead + 0.7f * side * Point(-ahead.y, ahead.x) + Point(0, 0.2f));
            const float out = std::min(glm::distance(fragment.at, joint) / reach, 1.0f);
            fragment.fill(distance_to_segment(fragment.at, joint, tip) - 0.036f * out * (1 - out),
                          glm::mix(green, hex(0xc9d060), 0.5f * out * random_at(leaflet, int(side + 9 * lean))));
        }
    }
}

}  // namespace

Artwork balloon(BalloonColours colours) {
    return {{-1.02f, -1.02f}, {1.02f, 1.83f}, [colours](Fragment& fragment) {
                paint_basket(fragment);
                paint_envelope(fragment, colours);
            }};
}

Artwork ball() {
    return {Point(-1.02f), Point(1.02f), [](Fragment& fragment) {
                constexpr std::array<std::uint32_t, 3> kPanels{0xe5383b, 0x1877d2, 0xffc21f};
                const Point p = fragment.at;
                const glm::vec3 on_ball(p, std::sqrt(std::max(0.0f, 1 - glm::dot(p, p))));
                const Point from_pole{glm::dot(on_ball, glm::vec3(0.89f, 0, -0.45f)),
                                      glm::dot(on_ball, glm::vec3(0.27f, 0.8f, 0.54f))};
                const float panel = 3 + std::atan2(from_pole.y, from_pole.x) * 3 / kPi;
                const float radius = glm::length(from_pole);
                const float dyed =
                    stripes(panel, fragment.pixel / (radius + 0.01f)) * fragment.coverage(0.17f - radius);
                const Colour skin = glm::mix(hex(0xfff6e6), hex(kPanels[int(panel / 2 + 2.75f) % 3]), dyed);
                const float gloss = 0.5f * ramp(0.25f, 0, glm::distance(p, Point(-0.5f, -0.4f)));
                fragment.fill(glm::length(p) - 1, shade(skin * (1 + 0.14f * fractal_noise(p * 8.0f, 3)), p) + gloss);
            }};
}

Artwork shadow() {
    // The shadow is less than half opaque, so that the ground-truth disparity stays that of the floor.
    return {{-1, -0.25f}, {1, 0.25f}, [](Fragment& fragment) {
                fragment.blend(hex(0x0c0818), 0.48f * ramp(1, 0.45f, glm::length(fragment.at * Point(1, 4))));
            }};
}

Artwork sailing_boat() {
    return {{-0.48f, -1.03f}, {0.48f, 0.02f}, [](Fragment& fragment) {
                const Point p = fragment.at;
                const float down = (p.y + 0.98f) / 0.8f;
                const float belly = 0.07f * std::sin(kPi * down);
                const float seams = 1 - 0.12f * stripes(p.y * 12 + p.x * 3, 12 * fragment.pixel);
                fragment.fill(std::max({p.x + 0.01f, -p.x - 0.36f * down - belly, p.y + 0.18f}),
                              seams * glm::mix(hex(0xc9b4c0), hex(0xfff0d4), ramp(0, -0.3f, p.x)));
                fragment.fill(std::max({0.03f + belly - p.x, p.x + 0.04f - 0.44f * down - belly, p.y + 0.16f}),
                              seams * hex(0xe5583f));
                fragment.stroke(distance_to_segment(p, {0, -0.1f}, {0, -1.01f}), 0.018f, hex(0x2a2233));
                fragment.fill(std::max(std::abs(p.y + 0.055f) - 0.055f, std::abs(p.x) - 0.33f + p.y),
                              glm::mix(hex(0x23304d), hex(0xf4e3c8), fragment.coverage(p.y + 0.075f)));
            }};
}

Artwork potted_palm() {
    return {{-0.72f, -1.15f}, {0.72f, 0.02f}, [](Fragment& fragment) {
                constexpr std::array kLeans{0.12f, -0.4f, 0.55f, -0.85f, 0.95f, -0.12f, -1.3f, 1.35f};
                for (int frond = 0; frond < int(kLeans.size()); ++frond) {
                    const float length = 0.78f - 0.2f * std::abs(kLeans[frond]) - 0.025f * float(frond);
                    paint_frond(fragment, kLeans[frond], length,
                                glm::mix(hex(0x123d30), hex(0x3f8a45), float(frond) / 7));
                }
                const Point p = fragment.at;
                const float radius = 0.085f + 0.06f * std::sin(-p.y * 8.5f) + 0.022f * ramp(-0.235f, -0.25f, p.y);
                const float across = std::clamp(p.x / radius, -1.0f, 1.0f);
                const float level = p.y - 0.014f * std::sqrt(1 - across * across);
                const float wave = std::abs(level + 0.15f + 0.018f * std::sin(9 * std::asin(across)));
                const Colour glaze =
                    glm::mix(hex(0x1f63a8), hex(0xf4e3c8), fragment.coverage(std::abs(wave - 0.02f) - 0.007f));
                fragment.fill(std::max({std::abs(p.x) - radius, level, -0.275f - p.y}),
                              shade(glaze * (1 + 0.3f * fractal_noise(p * 60.0f, 3)), {across, 0}));
            }};
}

Artwork lamp_post() {
    return {{-0.16f, -1.06f}, {0.16f, 0.01f}, [](Fragment& fragment) {
                const Point p{std::abs(fragment.at.x), fragment.at.y};
                const float from_flame = glm::distance(p, Point(0, -0.89f));
                fragment.blend(hex(0xffd27a), 0.45f * ramp(0.16f, 0.02f, from_flame));

                const float pane = 0.03f + 0.2f * (-0.82f - p.y);
                const Colour glass = glm::mix(hex(0xf59e3b), hex(0xfffbe0), ramp(0.07f, 0.01f, from_flame));
                fragment.fill(std::max(p.x - pane, std::abs(p.y + 0.885f) - 0.065f),
                              glass + 0.1f * noise(fragment.at * 130.0f));

                const float shaft = 0.009f + 0.011f * ramp(-0.24f, -0.19f, p.y) + 0.018f * ramp(-0.06f, -0.01f, p.y) +
                                    0.008f * ramp(0.014f, 0, std::abs(std::abs(p.y + 0.51f) - 0.25f)) +
                                    0.024f * ramp(-0.79f, -0.82f, p.y);
                const Colour iron = shade(hex(0x3c4a58) * (1 + 0.6f * fractal_noise(fragment.at * 110.0f, 2)),
                                          {std::clamp(fragment.at.x / shaft, -1.0f, 1.0f), 0});
                fragment.fill(std::max(p.x - shaft, std::abs(p.y + 0.412f) - 0.412f), iron);
                fragment.stroke(distance_to_segment(p, {0.03f, -0.82f}, {0.056f, -0.95f}), 0.006f, iron);
                fragment.stroke(distance_to_segment(p, {0.012f, -0.82f}, {0.022f, -0.95f}), 0.004f, iron);
                fragment.fill(std::max(p.y + 0.948f, 0.6f * p.x - 0.8f * (p.y + 1.002f)), iron);
                fragment.fill(glm::distance(p, Point(0, -1.008f)) - 0.01f, iron);
            }};
}

}  // namespace midview::demo
