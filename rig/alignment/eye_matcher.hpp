// Finds the points that both eyes show, which are the evidence for alignment, colour and layout.
//
// Depth moves a point only along its row, so the rows alone show how the right eye lies. A similarity with keystone
// takes the right point (u, v) to the row v_left = (t + c u + a v) / (1 + p u + q v). Multiplied out, v_left - v is
// linear in t, c, a - 1, p and q. Coordinates are centred on the frame, and run from -1 to 1 across its width.
#pragma once

#include <array>
#include <span>

#include "core/deferred.hpp"
#include "rig/thumbnails.hpp"
#include "vision/features/matching.hpp"

namespace midview {

inline constexpr int kRowTerms = 5;

/// The unknowns of that model: t, c, a - 1, p and q.
using RowModel = std::array<float, kRowTerms>;

template <int kTerms>
struct Equation {
    std::array<float, kTerms> terms;
    float value;

    MIDVIEW_HD float residual(const std::array<float, kTerms>& model) const {
        float rest = value;
        for (int k = 0; k < kTerms; ++k) rest -= terms[k] * model[k];
        return rest;
    }
};

/// Converts a picture's pixel coordinates to the model's.
struct Normalisation {
    Point centre;
    float unit = 1;  ///< Half the frame's width.

    static Normalisation of(Size frame) {
        return {{float(frame.width - 1) / 2, float(frame.height - 1) / 2}, float(frame.width) / 2};
    }

    /// Returns a match's equation, whose value and residuals are in pixels.
    MIDVIEW_HD Equation<kRowTerms> equation(const Match& match) const {
        const float u = match.second.x - centre.x;
        const float v = match.second.y - centre.y;
        const float row = match.first.y - centre.y;
        return {{unit, u, v, -u * row / unit, -v * row / unit}, row - v};
    }
};

/// A match in the frame's pixels, with the mean colour around it in each eye. A clipped channel is negative.
struct EyeMatch {
    Match points;
    std::array<float, 3> left;
    std::array<float, 3> right;
};

struct EyeMatches {
    std::vector<EyeMatch> all;
    int corners = 0;                ///< How many corners the left eye has.
    Consensus<RowModel> consensus;  ///< RANSAC's model, which fit_alignment() refines.
    float tolerance = 0;            ///< The distance from a row, in pixels, up to which a match is an inlier.

    /// Returns whether enough matches agree for the eyes to show one scene.
    bool convincing() const;
    /// Returns whether so few corners agree that a flipped eye could be the cause. A symmetric scene matches its own
    /// mirror image here and there, which can be convincing.
    bool scarce() const { return !convincing() || 8 * consensus.inliers < corners; }
};

class EyeMatcher {
public:
    explicit EyeMatcher(PyramidBuilder pyramid = {}) : pyramid_(std::move(pyramid)) {}

    /// Queues feature detection, matching and RANSAC on the thumbnails of the frame at that factor.
    Deferred<EyeMatches> match(const Device& device, Frame& frame, int whole_factor);

    struct Summary {
        int corners;
        int matches;
        Consensus<RowModel> consensus;
    };

private:
    PyramidBuilder pyramid_;
    FeatureFinder left_;
    FeatureFinder right_;
    FeatureMatcher matcher_;
    Image<Consensus<RowModel>> hypotheses_;
    Readback<EyeMatch> matches_;
    Readback<Summary> summary_;
};

}  // namespace midview
