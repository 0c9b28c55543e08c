// Finds points that both eyes show: the evidence for alignment, colour and layout.
#pragma once

#include <span>

#include "core/readback.hpp"
#include "rig/row_model.hpp"
#include "rig/thumbnails.hpp"
#include "vision/features/matching.hpp"

namespace midview {

/// A match in the frame's pixels, with the mean colour around it in each eye. A clipped channel is negative.
struct EyeMatch {
    Match points;
    std::array<float, 3> left;
    std::array<float, 3> right;
};

struct EyeMatches {
    std::span<const EyeMatch> all;
    int corners = 0;                ///< In the left eye.
    Consensus<RowModel> consensus;  ///< RANSAC's rough answer.
    float tolerance = 0;            ///< The distance from a row, in pixels, up to which a match is an inlier.

    /// Whether enough of them agree for the eyes to show one scene.
    bool convincing() const;
};

class EyeMatcher {
public:
    /// Queues the work. `eyes` are the `content` of a `frame`.
    void start(const Device& device, const StereoPair& eyes, Rect content, Size frame);
    /// The same for whole eyes, on thumbnails of at least their usual factor.
    void start(const Device& device, const StereoPair& eyes, int factor);
    /// Waits for it if need be. The result lasts until the next start.
    EyeMatches collect() const;

    struct Summary {
        int corners;
        int matches;
        Consensus<RowModel> consensus;
    };

private:
    void match(const Device& device, const Thumbnails& small, Rect content, Size frame);

    ThumbnailMaker thumbnails_;
    FeatureFinder left_;
    FeatureFinder right_;
    FeatureMatcher matcher_;
    Image<Consensus<RowModel>> hypotheses_;
    Readback<EyeMatch> matches_;
    Readback<Summary> summary_;
    float tolerance_ = 0;
};

}  // namespace midview
