// Procedural solid textures. `footprint` is the length that one pixel covers; finer detail fades out.
#pragma once

#include "scene.hpp"

namespace midview::training {

/// How much of the pattern's colour shows at `q`, which is in periods of the pattern.
TRAINING_HD float pattern_coverage(const Material& m, Vec3 q) {
    constexpr float kTurn = 6.2831853f;
    const float u = q.x + q.z, v = q.y + (m.seed & 2 ? q.z : 0);
    switch (m.pattern) {
        case Pattern::stripes:
            return saturate(.5f + 4 * sinf(kTurn * u));
        case Pattern::checks:
            return saturate(.5f + 4 * sinf(kTurn * q.x) * sinf(kTurn * (q.y + q.z)));
        case Pattern::grid:
            return saturate(4 * fmaxf(sinf(kTurn * q.x), sinf(kTurn * (q.y + q.z))) - 2.7f);
        case Pattern::tiles: {  // Bricks or windows, each of its own shade.
            const float shade = .5f + .5f * to_unit_interval(hash(round_down({u, v, 0}), m.seed));
            const float side = m.seed & 1 ? .45f : .28f;
            return fabsf(fraction(u) - .5f) < side && fabsf(fraction(v) - .5f) < side ? shade : 0;
        }
        case Pattern::print: {  // Lines of letter-like strokes, in paragraphs.
            const float line = q.y + q.z;
            if (fraction(line) > .65f || noise({.15f * q.x, .3f * floorf(line), 0}, m.seed) < .4f) return 0;
            return saturate(12 * (noise({4 * q.x, 3 * line, 0}, m.seed + 1) - .48f));
        }
        case Pattern::road_markings:
            return fraction(q.x) < .05f && (int(floorf(q.x)) & 1 || fraction(.4f * q.z) < .5f) ? 1 : 0;
        case Pattern::none:
            break;
    }
    return 0;
}

/// The surface's colour at `p`, in its solid's frame: a pattern under octaves of dead leaves and fractal noise.
TRAINING_HD Vec3 albedo(const Material& m, Vec3 p, float footprint) {
    const float pattern_fade = saturate(m.pattern_size / footprint / 2 - 1);
    Vec3 colour = mix(m.colour, m.pattern_colour, pattern_fade * pattern_coverage(m, p * (1 / m.pattern_size)));

    // The seed's bits choose the texture's style.
    const bool rotated = m.seed & 4, round_leaves = m.seed & 8, fibrous = (m.seed & 48) == 0;
    const float falloff = .55f + float(m.seed >> 8 & 255) / 512;
    float shade = 0, cell = m.grain, amplitude = 1;
    for (int octave = 0; octave < 7; ++octave, cell *= .5f, amplitude *= falloff) {
        const float fade = saturate(cell / footprint - .8f);
        if (fade == 0) break;
        if (rotated) p = {dot(p, {.8f, .6f, 0}), dot(p, {.48f, -.64f, .6f}), dot(p, {.36f, -.48f, -.8f})};
        const Vec3 q = p * (1 / cell) + Vec3{.37f, .11f, .73f} * float(octave + 1);
        shade += fade * amplitude * (noise(fibrous ? q * Vec3{1, .15f, 1} : q, m.seed + octave) - .5f);
        if (m.dead_leaves == 0 || (m.seed >> (16 + octave) & 9) == 0) continue;

        Random leaf{hash(round_down(q), m.seed + octave)};
        const Vec3 off_centre = q - round_down(q) - all(.5f) - leaf.in_cube() * .12f;
        const Vec3 d = off_centre * Vec3{leaf.log_uniform(1, 3), leaf.log_uniform(1, 3), 1};
        const float reach = round_leaves ? length(d) : fmaxf(fabsf(d.x), fmaxf(fabsf(d.y), fabsf(d.z)));
        if (reach < leaf.uniform(.2f, .6f)) colour = mix(colour, leaf.colour(m.saturation), m.dead_leaves * fade);
    }
    return colour * fmaxf(.02f, 1 + 1.5f * m.noise * shade);
}

TRAINING_HD bool is_cut_out(const Material& m, Vec3 p) {
    if (m.cutout == Cutout::none) return false;
    Vec3 q = p * (1 / m.cutout_size);
    if (m.cutout == Cutout::lattice) {
        if (m.seed & 64) q = Vec3{q.x + q.y, q.x - q.y, 0} * .7f;
        return fmaxf(sinf(4 * q.x), sinf(4 * q.y)) < .35f + m.cutout_share;
    }
    if (m.cutout == Cutout::strands) q.y *= .06f;
    return .75f * noise(q, m.seed) + .25f * noise(q * 2.7f, m.seed + 1) < m.cutout_share;
}

TRAINING_HD Vec3 sky_colour(const Scene& scene, Vec3 direction) {
    const Vec3 clear = mix(scene.horizon_colour, scene.zenith_colour, saturate(-3 * direction.y));
    if (scene.clouds == 0) return clear;
    const Vec3 q = direction * Vec3{7, 18, 7} + scene.towards_light * 50;
    const float density = .6f * noise(q, 1) + .28f * noise(q * 2.7f, 2) + .12f * noise(q * 8, 3);
    return mix(clear, all(scene.horizon_colour.z * (1.5f - .8f * density)),
               scene.clouds * saturate(6 * density - 2.6f));
}

}  // namespace midview::training
