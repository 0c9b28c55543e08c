// The evidence that a pixel of a view shows a candidate surface: photo-consistency between the eyes, and visibility in
// each eye. Each piece adds to a log-likelihood for each eye. The weights are rounded from a least-squares fit of the
// blended colour to true in-between photographs (docs/synthesis.md); none is critical.
#pragma once

#include "render/glsl.hpp"
#include "render/rules/candidates.hpp"
#include "render/synthesizer.hpp"

namespace midview::rules {

/// Where the eyes show pixels of one row of a view, at a disparity. This is glsl::eye_pixels() for lanes.
struct EyePoints {
    MIDVIEW_HD EyePoints(const glsl::Views& views, const glsl::View& view, Ints x, int y, Ints disparity)
        : row(in_all_lanes(y)) {
        const Reals pixels = to_real(disparity) * (1.0f / kSubpixels);
        Reals column = to_real(x);
        if (!views.on_baseline) {
            const Reals relative = pixels - views.convergence;
            column += relative * (view.parallax.x - views.forward * column);
            row = rounded(float(y) + relative * (view.parallax.y - views.forward * float(y)) + views.crop_top);
        }
        left = column + view.shift + view.positions.x * pixels;
        right = column + view.shift + view.positions.y * pixels;
    }

    /// These two return the eyes' colours to the nearest half column.
    MIDVIEW_HD Ints left_colour(const StereoPair& doubled) const {
        return gather_clamped(doubled.left, rounded(2 * left), row);
    }
    MIDVIEW_HD Ints right_colour(const StereoPair& doubled) const {
        return gather_clamped(doubled.right, rounded(2 * right), row);
    }

    Reals left;
    Reals right;
    Ints row;
};

/// A comparison of the 3x3 patches around a point in both eyes. Differences are summed over the channels.
struct PatchComparison {
    /// The mean difference over the best half of the patch. At a surface's edge, one half still lies wholly on the
    /// surface.
    Reals difference;
    /// The horizontal gradient, which tells how much difference a small error of position would cause.
    Reals contrast;
};

/// The columns that a patch spans in an eye of doubled width. The eyes must be at least this wide.
inline constexpr int kPatchWidth = 5;

/// A patch at the side of an eye is moved inwards, so that its columns lie at fixed offsets from its centre.
MIDVIEW_HD PatchComparison compare_patches(const StereoPair& doubled, const EyePoints& at) {
    constexpr int kTruncation = 90;  // So a pixel of another surface cannot outweigh the rest.
    const auto first_column = [&](Reals centre) {
        return clamped(rounded(2 * centre) - kPatchWidth / 2, 0, doubled.left.width - kPatchWidth);
    };
    Ints rows[3] = {}, columns[3] = {}, contrast{};
    MIDVIEW_UNROLL
    for (int row = 0; row < 3; ++row) {
        const Ints y = clamped(at.row + (row - 1), 0, doubled.left.height - 1);
        Ints left[3], right[3];
        MIDVIEW_UNROLL
        for (int column = 0; column < 3; ++column) {
            left[column] = gather(doubled.left.data + 2 * column, index_of(doubled.left, first_column(at.left), y));
            right[column] = gather(doubled.right.data + 2 * column, index_of(doubled.right, first_column(at.right), y));
            const Ints difference = least(word_distance(left[column], right[column]), in_all_lanes(kTruncation));
            rows[row] += difference;
            columns[column] += difference;
        }
        if (row == 1) contrast = word_distance(left[0], left[2]) + word_distance(right[0], right[2]);
    }
    const Ints best_half = least(rows[1] + least(rows[0], rows[2]), columns[1] + least(columns[0], columns[2]));
    return {to_real(best_half) * (1 / 6.0f), to_real(contrast) * 0.5f};
}

/// An eye's map shows another surface than the candidate if they differ by more than this.
inline constexpr int kOtherSurface = 5 * kSubpixels / 2;

/// What an eye's own map holds where a candidate would appear in that eye.
struct EyeVisibility {
    Mask outside{};       ///< The candidate falls outside the eye's frame. No other mask is set then.
    Mask hidden{};        ///< The eye sees something nearer.
    Mask seen_through{};  ///< The eye sees something farther, so the candidate should not be there.
    Mask beside_edge{};   ///< Something nearer begins so close by that its colour may be mixed in.
    /// These two apply where the eye sees another surface, and run from 0 to 1.
    Reals confidence{};  ///< The matcher's confidence in that surface.
    Reals likeness{};    ///< How well its colour agrees between the eyes.

    MIDVIEW_HD Mask blocked() const { return outside | hidden; }
};

/// `towards_other` is the sign with which a disparity leads from this eye to the other.
MIDVIEW_HD EyeVisibility visibility_in_eye(glsl::Disparities map, ImageView<const Confidence> confidence,
                                           glsl::Colours doubled, glsl::Colours other_doubled, int towards_other,
                                           Reals column, Ints row, Ints disparity) {
    const Ints x = clamped(rounded(column), 0, map.width - 1), y = clamped(row, 0, map.height - 1);
    const Mask inside = (x == rounded(column)) & (y == row);
    const auto map_at = [&](Ints at) { return gather(map.data, index_of(map, at, y)); };
    const Ints own = map_at(x);
    const Ints beside = greatest(map_at(greatest(x - 2, Ints{})), map_at(least(x + 2, in_all_lanes(map.width - 1))));
    EyeVisibility visibility;
    visibility.outside = !inside;
    visibility.hidden = inside & (own > disparity + kOtherSurface);
    visibility.seen_through = inside & (own < disparity - kOtherSurface);
    visibility.beside_edge = inside & (own <= disparity + kOtherSurface) & (beside > disparity + kOtherSurface);
    if (!any(visibility.hidden | visibility.seen_through)) return visibility;

    const Ints half_pixels = (2 * own + kSubpixels / 2) >> kSubpixelBits;
    const Ints partner = gather_clamped(other_doubled, 2 * x + towards_other * half_pixels, y);
    const Ints difference = word_distance(gather(doubled.data, index_of(doubled, 2 * x, y)), partner);
    visibility.likeness = fast_divide(Reals{} + 20, to_real(difference + 20));
    visibility.confidence =
        confidence.empty() ? Reals{} + 1 : to_real(gather(confidence.data, index_of(confidence, x, y))) * (1 / 255.0f);
    return visibility;
}

/// A candidate with its likelihoods.
struct Surface {
    Ints disparity{};
    Reals weight{};
    Reals right_weight{};  ///< The part of the weight that its colour in the right eye has.
    Mask seen_by_both{};
    Ints colour{};  ///< Its approximate colour, in the eye that has more weight.

    MIDVIEW_HD void replace_where(Mask mask, const Surface& other) {
        disparity = mask ? other.disparity : disparity;
        weight = mask ? other.weight : weight;
        right_weight = mask ? other.right_weight : right_weight;
        seen_by_both = mask ? other.seen_by_both : seen_by_both;
        colour = mask ? other.colour : colour;
    }
};

/// A pixel of a view, with the splats on it.
struct TargetPixel {
    Ints x;
    int y;
    SplattedDisparities splats;
    Ints front;        ///< The disparity of the nearer splat, or in a gap that of the background beside it.
    Reals confidence;  ///< The matcher's confidence in that, from 0 to 1.
};

/// Compresses a difference: those well below the camera's noise count for little, and larger ones by their ratio.
MIDVIEW_HD Reals log_difference(Reals difference) {
    return fast_log(1 + difference * 0.125f);
}

/// Returns the log-likelihood for taking the colour from the eye `own`.
MIDVIEW_HD Reals evidence_for_eye(const EyeVisibility& own, const EyeVisibility& other, Mask splatted, Reals mismatch,
                                  Reals contrast) {
    // If only this eye sees the surface, a mismatch with the other eye counts less against it.
    Reals evidence = other.hidden ? 1 + other.confidence - 1.15f * mismatch : 0.6f * contrast - 1.7f * mismatch;
    evidence = splatted ? evidence + 0.5f : evidence;
    evidence = other.beside_edge ? evidence + 1 : evidence;
    evidence -= when(own.hidden, 5.5f * own.confidence + 3 * own.likeness);
    return own.outside ? Reals{} - 14 : evidence;
}

/// Weighs a candidate, whose share of all votes is `support`. One that does not exist gets no weight.
MIDVIEW_HD Surface weigh(const SynthesisInputs& inputs, const glsl::Views& views, const glsl::View& view,
                         const TargetPixel& target, const Candidate& candidate, Reals support) {
    const Ints disparity = candidate.disparity();
    const EyePoints at(views, view, target.x, target.y, disparity);
    const StereoPair& eyes = inputs.doubled;
    const DisparityPair& maps = inputs.disparity;
    const EyeVisibility left =
        visibility_in_eye(maps.left, maps.confidence.left, eyes.left, eyes.right, -1, at.left, at.row, disparity);
    const EyeVisibility right =
        visibility_in_eye(maps.right, maps.confidence.right, eyes.right, eyes.left, 1, at.right, at.row, disparity);

    Reals mismatch{}, contrast{};
    if (const Mask in_both = !(left.outside | right.outside); any(in_both) && eyes.left.width >= kPatchWidth) {
        const PatchComparison patches = compare_patches(eyes, at);
        contrast = when(in_both, log_difference(patches.contrast));
        mismatch = when(in_both, log_difference(patches.difference));
    }

    // The surer the matcher was of this pixel, the more its neighbours' votes count.
    Reals shared = (0.3f + 1.1f * target.confidence) * fast_log(support + 0.01f);
    shared = disparity < target.front - kOtherSurface ? shared - 0.7f : shared;
    shared -= 2.3f * (when(left.seen_through, left.likeness) + when(right.seen_through, right.likeness));

    const auto likelihood = [&](const EyeVisibility& own, const EyeVisibility& other, Ints splatted) {
        const Reals evidence = evidence_for_eye(own, other, candidate.holds(splatted), mismatch, contrast);
        return when(candidate.exists(), fast_exp(shared + evidence));
    };
    const glsl::vec2 nearness = glsl::eye_nearness(view.position);
    const Reals left_weight = likelihood(left, right, target.splats.left) * nearness.x;
    const Reals right_weight = likelihood(right, left, target.splats.right) * nearness.y;
    return {disparity, left_weight + right_weight, right_weight, !(left.blocked() | right.blocked()),
            right_weight > left_weight ? at.right_colour(eyes) : at.left_colour(eyes)};
}

}  // namespace midview::rules
