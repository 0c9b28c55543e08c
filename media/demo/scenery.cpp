// The scenery: a landscape at sunset, and the terrace that looks out on it.
#include <array>

#include "media/demo/artwork.hpp"

namespace midview::demo {
namespace {

const Point kSun{-0.30f, 0.425f};

Colour clear_sky(Point p) {
    Colour tint = glm::mix(hex(0x173a78), hex(0x5a7fbd), ramp(-0.1f, 0.25f, p.y));
    tint = glm::mix(tint, hex(0xe8a0a0), ramp(0.14f, 0.44f, p.y));
    tint = glm::mix(tint, hex(0xffc277), ramp(0.32f, 0.54f, p.y));
    const Point from_sun = (p - kSun) * Point(0.7f, 1.2f);
    return glm::mix(tint, hex(0xffe9b0), 0.95f / (1 + 45 * glm::dot(from_sun, from_sun)));
}

/// Returns ridged noise from 0 to about 1, with sharp crests between round valleys.
float ridges(Point p, int octaves) {
    float sum = 0;
    float weight = 0.55f;
    for (int octave = 0; octave < octaves; ++octave, weight *= 0.5f, p = next_octave(p)) {
        sum += weight * (1 - 2.6f * std::abs(noise(p)));
    }
    return sum;
}

void paint_range(Fragment& fragment, float foot, float height, float seed, Colour rock, float snow_line) {
    const Point p = fragment.at;
    if (p.y < foot - 1.1f * height) return;
    const float valley = 0.45f + 0.55f * ramp(0.02f, 0.55f, std::abs(p.x - kSun.x));
    const float crest = foot - height * valley * ridges({p.x * 3.1f + seed, seed}, 6);
    if (!fragment.touches(crest - p.y)) return;

    const Point slope{p.x * 11 + seed, p.y * 9};
    const float relief = ridges(slope, 5);
    const float towards_sun = p.x > kSun.x ? -0.06f : 0.06f;
    const float light = ramp(-0.09f, 0.09f, relief - ridges(slope + Point(towards_sun, -0.02f), 5));
    const float snow = ramp(0.006f, -0.006f, p.y - snow_line + 0.11f * (relief - 0.6f));
    Colour tint =
        glm::mix(glm::mix(rock, hex(0xb9809a), 0.45f * light), glm::mix(hex(0x9c9ad0), hex(0xffdcc8), light), snow);
    tint = glm::mix(tint, hex(0xe9a998), 0.6f * ramp(foot - 0.11f, foot + 0.06f, p.y) + 0.5f * (1 - valley));
    fragment.fill(0.8f * (crest - p.y), tint);
}

/// Paints firs of the given height along a rolling bank.
void paint_firs(Fragment& fragment, float foot, float height, int seed, Colour needles) {
    const Point p = fragment.at;
    const auto bank = [&](float x) {
        return foot - height * ramp(0.05f, 0.9f, std::abs(x - kSun.x)) * (1.3f + 1.6f * noise({x * 3, seed}));
    };
    const float spacing = 0.3f * height;
    const int cell = floor_to_int(p.x / spacing);
    float distance = bank(p.x) - p.y;
    for (int tree = cell - 1; tree <= cell + 1; ++tree) {
        const float x = (float(tree) + random_at(tree, seed)) * spacing;
        const float below_tip = p.y - bank(x) + height * (0.35f + 0.65f * random_at(tree, seed + 1));
        const float boughs = 0.22f + 0.06f * std::sin(below_tip / height * 55);
        distance = std::min(distance, std::abs(p.x - x) - boughs * below_tip);
    }
    if (fragment.touches(distance))
        fragment.fill(distance, needles * (1 + 0.5f * fractal_noise(p * Point(150, 70), 3)));
}

/// Returns the colour of a glazed tile with an eight-pointed star, or of plain terracotta. `p` runs from -0.5 to 0.5.
Colour tile_pattern(Point p, bool glazed, float blur) {
    if (!glazed) return hex(0xc4683f);
    const Point a = glm::abs(p);
    const float star = std::min(std::max(a.x, a.y), 0.707f * (a.x + a.y));
    Colour tint = glm::mix(hex(0xf0dcb8), hex(0x1f6f86), ramp(blur, -blur, star - 0.28f));
    tint = glm::mix(tint, hex(0xf2b544), ramp(blur, -blur, star - 0.13f));
    return glm::mix(tint, hex(0x24477a), ramp(-blur, blur, a.x + a.y - 0.8f));
}

}  // namespace

Artwork sky() {
    return {{0, 0}, {0, kShore}, [](Fragment& fragment) {
                const Point p = fragment.at;
                fragment.blend(clear_sky(p), 1);
                fragment.blend(hex(0xfffbe8), ramp(0.036f, 0.028f, glm::distance(p, kSun)));

                const Point cloud = Point(1.5f * p.x, 3.2f) / (0.85f - p.y) + Point(11, 0);
                const float density = fractal_noise(cloud, 6);
                if (density < -0.08f) return;
                const float underlit = ramp(-0.12f, 0.3f, density - fractal_noise(cloud + Point(-0.06f, 0.2f), 3));
                const Colour lit = glm::mix(hex(0xffb9a0), hex(0xffe2a8), ramp(0.1f, 0.45f, p.y));
                const Colour shaded = glm::mix(hex(0x54589a), hex(0xc9809a), ramp(0.05f, 0.45f, p.y));
                fragment.blend(glm::mix(shaded, lit, underlit), 0.85f * ramp(-0.08f, 0.4f, density));
            }};
}

Artwork mountains() {
    return {{0, 0.26f}, {0, kShore}, [](Fragment& fragment) {
                paint_range(fragment, 0.57f, 0.27f, 5.2f, hex(0x595694), 0.455f);
                paint_range(fragment, 0.61f, 0.15f, 21.7f, hex(0x3d4479), 0);
            }};
}

Artwork forest() {
    return {{0, 0.47f}, {0, kShore + 0.005f}, [](Fragment& fragment) {
                paint_firs(fragment, kShore - 0.010f, 0.028f, 3, hex(0x3f4f6e));
                paint_firs(fragment, kShore - 0.001f, 0.040f, 8, hex(0x1d3a46));
            }};
}

Artwork lake() {
    return {{0, kShore}, {0, kTerraceEdge + 0.01f}, [](Fragment& fragment) {
                const Point p = fragment.at;
                const float waves = fractal_noise(Point(5 * p.x, 10) / (p.y - 0.46f), 4);
                const float out = p.y - kShore + 0.05f * waves;
                Colour tint = glm::mix(hex(0xe7a08e), hex(0x2f6c9c), ramp(0.0f, 0.17f, out));
                const float wooded = 0.012f + 0.07f * ramp(0.05f, 0.9f, std::abs(p.x - kSun.x));
                tint = glm::mix(tint, hex(0x24435a), 0.85f * ramp(1.3f * wooded, 0.3f * wooded, out));
                const float glitter = ramp(0.07f + 0.7f * (p.y - kShore), 0, std::abs(p.x - kSun.x));
                tint = glm::mix(tint, hex(0xfff0c0), glitter * ramp(-0.3f, 0.3f, waves));
                fragment.fill(kShore - p.y, tint * (1 + 0.2f * waves));
            }};
}

Artwork terrace() {
    return {{0, kTerraceEdge - 0.005f}, {0, 1}, [](Fragment& fragment) {
                const float depth = 1 / (fragment.at.y - kHorizon);
                const Point ground = Point(fragment.at.x, 0.85f) * depth * 2.1f;
                const Point turned = Point(0.8f * ground.x + 0.6f * ground.y, 0.8f * ground.y - 0.6f * ground.x);
                const int column = floor_to_int(turned.x);
                const int row = floor_to_int(turned.y);
                const Point within = turned - Point(column, row) - 0.5f;
                const float blur = 1.6f * fragment.pixel * depth * depth;

                Colour tint = tile_pattern(within, (column + row) % 2 == 0, blur);
                tint *= 0.84f + 0.22f * random_at(column, row) + 0.2f * fractal_noise(ground * 7.0f, 4);
                const float joint = 0.5f - std::max(std::abs(within.x), std::abs(within.y));
                tint = glm::mix(tint, hex(0x4a3634), 0.8f * ramp(0.015f + blur, 0.015f - blur, joint));
                const float sheen =
                    ramp(0.6f, 0, std::abs(fragment.at.x - kSun.x)) * ramp(1.1f, kTerraceEdge, fragment.at.y);
                tint = glm::mix(tint * Colour(0.86f, 0.78f, 0.82f), hex(0xffd9a0), 0.45f * sheen);
                fragment.fill(kTerraceEdge - fragment.at.y, tint);
            }};
}

Artwork railing() {
    return {{0, 0.67f}, {0, kTerraceEdge + 0.005f}, [](Fragment& fragment) {
                constexpr float kBay = 0.17f;
                constexpr float kTop = 0.685f;
                const float y = fragment.at.y;
                const float x = std::abs(fragment.at.x - kBay * std::round(fragment.at.x / kBay));
                const Colour iron = hex(0x231f2e) * (1 + 0.9f * noise(fragment.at * 170.0f));
                const Point ring{kBay / 2, 0.738f};
                fragment.stroke(std::abs(glm::distance(Point(x, y), ring) - 0.022f), 0.003f, iron);
                fragment.stroke(distance_to_segment({x, std::abs(y - ring.y)}, {0, 0.046f}, {0.065f, 0.011f}), 0.003f,
                                iron);
                fragment.fill(distance_to_box({x, y}, {0, 0.74f}, {0.0035f, 0.055f}), iron);
                fragment.fill(std::abs(y - kTop) - 0.005f, glm::mix(hex(0xe8a468), iron, ramp(-0.005f, 0, y - kTop)));
                const Colour stone = glm::mix(hex(0xe0b48e), hex(0x6c5560), ramp(0.785f, 0.792f, y));
                fragment.fill(std::abs(y - 0.793f) - 0.009f,
                              stone * (1 + 0.3f * fractal_noise(fragment.at * 90.0f, 3)));
            }};
}

Artwork bunting() {
    return {{0, -0.02f}, {0, 0.19f}, [](Fragment& fragment) {
                constexpr float kSpan = 1.25f;
                constexpr float kPitch = kSpan / 15;
                constexpr std::array<std::uint32_t, 5> kDyes{0xe5484d, 0xffc145, 0x1fa79b, 0xf7ead2, 0xf07f3c};
                const auto cord = [](float x) {
                    const float along = 2 * glm::fract((x - 0.12f) / kSpan) - 1;
                    return 0.105f - 0.125f * along * along;
                };
                const int flag = floor_to_int(fragment.at.x / kPitch);
                const Point p{fragment.at.x - (float(flag) + 0.5f) * kPitch, fragment.at.y - cord(fragment.at.x)};
                const float across = p.x - 0.35f * (random_at(flag, 1) - 0.5f) * p.y;
                const float distance = std::max(-p.y, std::abs(across) - 0.42f * (0.066f - p.y));
                if (fragment.touches(distance)) {
                    const float dot = glm::length(glm::fract(Point(across + p.y, across - p.y) * 55.0f) - 0.5f) / 78;
                    const Colour cloth = glm::mix(hex(kDyes[unsigned(flag + 1000) % kDyes.size()]), Colour(1),
                                                  0.45f * fragment.coverage(dot - 0.0028f));
                    fragment.fill(distance, cloth * (0.9f + 0.3f * fractal_noise(fragment.at * Point(70, 22), 2)));
                }
                fragment.stroke(std::abs(p.y), 0.003f, hex(0x2a2233));
            }};
}

}  // namespace midview::demo
