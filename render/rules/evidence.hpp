// The evidence that a pixel of a view shows a candidate surface: photo-consistency between the eyes, and visibility in
// each eye. Each piece adds to a log-likelihood for each eye. The weights are rounded from a least-squares fit of the
// blended colour to true in-between photographs (docs/synthesis.md); none is critical.
#pragma once

#include "render/glsl.hpp"
#include "render/rules/candidates.hpp"
#include "render/synthesizer.hpp"

namespace midview {

/// The patches of both eyes that would show one point of a view, to the nearest half column and whole row. Differences
/// are summed over the channels.
class PatchPair {
public:
    MIDVIEW_HD PatchPair(const StereoPair& doubled, glsl::vec3 eye_pixels)
        : doubled_(doubled), at_(glsl::floor(glsl::vec3(2, 2, 1) * eye_pixels + 0.5f)) {}

    /// Eye 0 is the left.
    MIDVIEW_HD Rgba colour(int eye, int dx = 0, int dy = 0) const {
        return eye == 0 ? doubled_.left.clamped(at_.x + 2 * dx, at_.z + dy)
                        : doubled_.right.clamped(at_.y + 2 * dx, at_.z + dy);
    }

    /// Returns a truncated difference, so that a pixel of another surface cannot outweigh the rest.
    MIDVIEW_HD int difference(int dx, int dy) const {
        return glsl::min(colour_distance(colour(0, dx, dy), colour(1, dx, dy)), 90);
    }

    /// Returns the mean difference over the best half of 3x3 pixels. At a surface's edge, one half still lies wholly on
    /// the surface.
    MIDVIEW_HD float best_half_difference() const {
        glsl::ivec4 halves(0);
        MIDVIEW_UNROLL
        for (int dy = -1; dy <= 1; ++dy) {
            MIDVIEW_UNROLL
            for (int dx = -1; dx <= 1; ++dx) {
                halves += glsl::ivec4(dx <= 0, dx >= 0, dy <= 0, dy >= 0) * difference(dx, dy);
            }
        }
        return float(glsl::min(glsl::min(halves.x, halves.y), glsl::min(halves.z, halves.w))) / 6;
    }

    /// Returns the horizontal gradient, which tells how much difference a small error of position would cause.
    MIDVIEW_HD float contrast() const {
        return float(colour_distance(colour(0, -1), colour(0, 1)) + colour_distance(colour(1, -1), colour(1, 1))) / 2;
    }

private:
    const StereoPair& doubled_;
    glsl::ivec3 at_;
};

/// An eye's map shows another surface than the candidate if they differ by more than this.
inline constexpr int kOtherSurface = 5 * kSubpixels / 2;

/// What an eye's own map holds where a candidate would appear in that eye.
struct EyeVisibility {
    bool outside = false;       ///< The candidate falls outside the eye's frame.
    bool hidden = false;        ///< The eye sees something nearer.
    bool seen_through = false;  ///< The eye sees something farther, so the candidate should not be there.
    bool beside_edge = false;   ///< Something nearer begins so close by that its colour may be mixed in.
    float confidence = 0;       ///< The matcher's confidence in the surface that the eye sees, from 0 to 1.
    float likeness = 0;         ///< How well that surface's colour agrees between the eyes, from 0 to 1.

    MIDVIEW_HD bool blocked() const { return outside || hidden; }
};

/// `towards_other` is the sign with which a disparity leads from this eye to the other.
MIDVIEW_HD EyeVisibility visibility_in_eye(glsl::Disparities map, ImageView<const Confidence> confidence,
                                           glsl::Colours doubled, glsl::Colours other_doubled, int towards_other,
                                           float column, int y, int disparity) {
    const int x = int(glsl::floor(column + 0.5f));
    if (!map.contains(x, y)) return {.outside = true};
    const int own = map(x, y);
    EyeVisibility visibility{.hidden = own > disparity + kOtherSurface,
                             .seen_through = own < disparity - kOtherSurface};
    visibility.beside_edge =
        !visibility.hidden && glsl::max(map.clamped(x - 2, y), map.clamped(x + 2, y)) > disparity + kOtherSurface;
    if (visibility.hidden || visibility.seen_through) {
        const Rgba partner = other_doubled.clamped(2 * x + towards_other * whole_pixels(2 * own), y);
        visibility.confidence = confidence.empty() ? 1 : float(confidence(x, y)) / 255;
        visibility.likeness = 20 / float(20 + colour_distance(doubled(2 * x, y), partner));
    }
    return visibility;
}

/// A candidate with its likelihoods.
struct Surface {
    int disparity = 0;
    glsl::vec2 weights{0};  ///< The weights of its colour in the left eye and in the right.
    bool seen_by_both = false;
    Rgba colour{};  ///< Its approximate colour, in the eye that has more weight.

    MIDVIEW_HD float weight() const { return weights.x + weights.y; }
};

/// A pixel of a view, with the splats on it.
struct TargetPixel {
    glsl::View view;
    glsl::ivec2 pixel;
    SplatPair splats;
    Splat front;  ///< The nearer splat, or in a disocclusion the background beside it.
};

namespace detail {

/// Compresses a difference: those well below the camera's noise count for little, and larger ones by their ratio.
MIDVIEW_HD float log_difference(float difference) {
    return logf(1 + difference / 8);
}

/// Returns the log-likelihood for taking the colour from the eye `own`.
MIDVIEW_HD float evidence_for_eye(EyeVisibility own, EyeVisibility other, bool splatted, float mismatch,
                                  float contrast) {
    if (own.outside) return -14;
    float evidence = splatted ? 0.5f : 0;
    if (own.hidden) evidence -= 5.5f * own.confidence + 3 * own.likeness;
    if (other.beside_edge) evidence += 1;
    // If only this eye sees the surface, a mismatch with the other eye counts less against it.
    if (other.hidden) return evidence + 1 + other.confidence - 1.15f * mismatch;
    return evidence - 1.7f * mismatch + 0.6f * contrast;
}

}  // namespace detail

/// Weighs a candidate, whose share of all votes is `support`.
MIDVIEW_HD Surface weigh(const SynthesisInputs& inputs, const glsl::Views& views, const TargetPixel& target,
                         const Candidate& candidate, float support) {
    using glsl::vec2;
    const int disparity = int(glsl::floor(candidate.disparity() + 0.5f));
    const glsl::vec3 at = eye_pixels(views, target.view, target.pixel, glsl::in_pixels(disparity));
    const int y = int(glsl::floor(at.z + 0.5f));
    const StereoPair& eyes = inputs.doubled;
    const DisparityPair& maps = inputs.disparity;
    const EyeVisibility left =
        visibility_in_eye(maps.left, maps.confidence.left, eyes.left, eyes.right, -1, at.x, y, disparity);
    const EyeVisibility right =
        visibility_in_eye(maps.right, maps.confidence.right, eyes.right, eyes.left, 1, at.y, y, disparity);

    const PatchPair patches(eyes, at);
    float mismatch = 0;
    float contrast = 0;
    if (!left.outside && !right.outside) {
        contrast = detail::log_difference(patches.contrast());
        mismatch = detail::log_difference(patches.best_half_difference());
    }

    // The surer the matcher was of this pixel, the more its neighbours' votes count.
    float shared = (0.3f + 1.1f * float(target.front.confidence()) / 255) * logf(support + 0.01f);
    if (disparity < target.front.disparity() - kOtherSurface) shared -= 0.7f;
    if (left.seen_through) shared -= 2.3f * left.likeness;
    if (right.seen_through) shared -= 2.3f * right.likeness;

    const bool left_splatted = candidate.holds(target.splats.left.disparity());
    const bool right_splatted = candidate.holds(target.splats.right.disparity());
    const vec2 likelihood(expf(shared + detail::evidence_for_eye(left, right, left_splatted, mismatch, contrast)),
                          expf(shared + detail::evidence_for_eye(right, left, right_splatted, mismatch, contrast)));
    const vec2 weights = likelihood * glsl::eye_nearness(target.view.position);
    return {disparity, weights, !left.blocked() && !right.blocked(), patches.colour(weights.y > weights.x)};
}

}  // namespace midview
