// How likely it is that a pixel of a view shows a candidate surface as the left eye has it, and as the right eye does.
//
// Each piece of evidence adds to a log-likelihood. The weights are rounded from a least-squares fit of the blended
// colour to true in-between photographs (docs/synthesis.md); none is critical.
#pragma once

#include "render/synthesis/candidates.hpp"
#include "render/synthesis/consistency.hpp"
#include "render/synthesis/material.hpp"

namespace midview {

/// An eye's map shows another surface than the candidate if they differ by more than this.
inline constexpr int kOtherSurface = 5 * kSubpixels / 2;

/// What an eye's own map holds where a candidate would appear in that eye.
struct EyeSight {
    bool outside = false;       ///< Of the frame.
    bool hidden = false;        ///< Behind something nearer.
    bool seen_through = false;  ///< The eye sees something farther, so the candidate should not be there.
    bool beside_edge = false;   ///< Something nearer begins so close by that its colour may be mixed in.
    float confidence = 0;       ///< Of that other surface, as the matcher gives it, from 0 to 1.
    float likeness = 0;         ///< Of that other surface's colour in the two eyes, from 0 to 1.

    MIDVIEW_HD bool blocked() const { return outside || hidden; }
};

/// `towards_other` is the sign with which a disparity leads from this eye to the other.
MIDVIEW_HD EyeSight look_from_eye(glsl::Disparities map, ImageView<const Confidence> confidence, glsl::Colours doubled,
                                  glsl::Colours other_doubled, int towards_other, float column, int y, int disparity) {
    const int x = int(glsl::floor(column + 0.5f));
    if (!map.contains(x, y)) return {.outside = true};
    const int own = map(x, y);
    EyeSight sight{.hidden = own > disparity + kOtherSurface, .seen_through = own < disparity - kOtherSurface};
    sight.beside_edge =
        !sight.hidden && glsl::max(map.clamped(x - 2, y), map.clamped(x + 2, y)) > disparity + kOtherSurface;
    if (sight.hidden || sight.seen_through) {
        const Rgba partner = other_doubled.clamped(2 * x + towards_other * whole_pixels(2 * own), y);
        sight.confidence = confidence.empty() ? 1 : float(confidence(x, y)) / 255;
        sight.likeness = 20 / float(20 + colour_distance(doubled(2 * x, y), partner));
    }
    return sight;
}

/// A candidate, weighed.
struct Surface {
    int disparity = 0;
    glsl::vec2 weights{0};  ///< Of its colour in the left eye and in the right.
    bool seen_by_both = false;
    Rgba colour{};  ///< Roughly, in the eye that counts for more.

    MIDVIEW_HD float weight() const { return weights.x + weights.y; }
};

/// A pixel of a view, and what the projection has put on it.
struct Site {
    glsl::View view;
    glsl::ivec2 pixel;
    Landings landings;
    Landing front;  ///< The nearer landing, or in a hole the background beside it.
};

namespace detail {

/// Differences well below the camera's noise count for little, and larger ones by their ratio.
MIDVIEW_HD float surprise(float difference) {
    return logf(1 + difference / 8);
}

/// The evidence for taking the colour from the eye `own`.
MIDVIEW_HD float evidence_for_eye(EyeSight own, EyeSight other, bool landed, float mismatch, float contrast) {
    if (own.outside) return -14;
    float evidence = landed ? 0.5f : 0;
    if (own.hidden) evidence -= 5.5f * own.confidence + 3 * own.likeness;
    if (other.beside_edge) evidence += 1;
    // An eye that sees the surface alone speaks for both, and is less to blame if they differ.
    if (other.hidden) return evidence + 1 + other.confidence - 1.15f * mismatch;
    return evidence - 1.7f * mismatch + 0.6f * contrast;
}

}  // namespace detail

/// `support` is the candidate's part of all votes. `kWide` compares the eyes over a wider patch as well.
template <bool kWide>
MIDVIEW_HD Surface weigh(const Material& material, const Site& site, const Candidate& candidate, float support) {
    using glsl::vec2;
    const int disparity = int(glsl::floor(candidate.disparity() + 0.5f));
    const int y = site.pixel.y;
    const vec2 columns = eye_columns(site.view, float(site.pixel.x), glsl::in_pixels(disparity));
    const StereoPair& eyes = material.doubled;
    const DisparityPair& maps = material.disparity;
    const EyeSight left =
        look_from_eye(maps.left, maps.confidence.left, eyes.left, eyes.right, -1, columns.x, y, disparity);
    const EyeSight right =
        look_from_eye(maps.right, maps.confidence.right, eyes.right, eyes.left, 1, columns.y, y, disparity);

    const PatchPair patches(eyes, columns, y);
    vec2 mismatch(0);
    float contrast = 0;
    if (!left.outside && !right.outside) {
        contrast = detail::surprise(patches.contrast());
        mismatch = vec2(detail::surprise(patches.best_half_difference()));
        if constexpr (kWide) {
            const vec2 wide = patches.like_coloured_difference();
            mismatch = 0.5f * mismatch + 0.85f * vec2(detail::surprise(wide.x), detail::surprise(wide.y));
        }
    }

    // The surer the matcher was of this pixel, the more its neighbours' votes count.
    float shared = (0.3f + 1.1f * float(site.front.confidence()) / 255) * logf(support + 0.01f);
    if (disparity < site.front.disparity() - kOtherSurface) shared -= 0.7f;
    if (left.seen_through) shared -= 2.3f * left.likeness;
    if (right.seen_through) shared -= 2.3f * right.likeness;

    const bool left_landed = candidate.holds(site.landings.left.disparity());
    const bool right_landed = candidate.holds(site.landings.right.disparity());
    const vec2 likelihood(expf(shared + detail::evidence_for_eye(left, right, left_landed, mismatch.x, contrast)),
                          expf(shared + detail::evidence_for_eye(right, left, right_landed, mismatch.y, contrast)));
    const vec2 weights = likelihood * glsl::eye_nearness(site.view.position);
    return {disparity, weights, !left.blocked() && !right.blocked(), patches.colour(weights.y > weights.x)};
}

}  // namespace midview
