// A coarse match over every disparity that a stereo pair could have, made before the dense match has a range. It finds
// how near and how far the scene reaches, even where it has no corners, and whether the eyes look swapped.
#pragma once

#include <optional>

#include "core/deferred.hpp"
#include "rig/thumbnails.hpp"
#include "vision/features/byte_vector.hpp"
#include "vision/features/features.hpp"

namespace midview {

struct CoarseMatch {
    std::optional<DisparityRange> scene;  ///< Empty if too little could be matched.
    /// The evidence runs from -1, for eyes that are clearly in the right order, to 1 for eyes that are clearly swapped.
    float swap_evidence = 0;
};

class CoarseMatcher {
public:
    explicit CoarseMatcher(PyramidBuilder pyramid) : pyramid_(std::move(pyramid)) {}

    /// Queues the match on the frame's thumbnails. The eyes must be aligned and alike in colour.
    Deferred<CoarseMatch> match(const Device& device, Frame& frame);

    /// The largest disparity searched in either direction, in thumbnail pixels.
    static constexpr int kReach = 511;

    using Signature = ByteVector<32>;

    /// The interval that holds a point's true disparity. Plain or repeating patches give wide bounds instead of wrong
    /// ones.
    struct alignas(8) Bounds {
        std::int16_t low;
        std::int16_t high;
        /// True if the patch has so little texture that mostly its brightness matched it. A sky's shading or a lens's
        /// vignetting can then pass for depth.
        bool plain;
    };

    struct Votes {
        int in_order;
        int swapped;
    };

    /// Histograms of the points' lower and upper bounds, indexed by disparity + kReach.
    struct Histograms {
        int at_least[2 * kReach + 1];
        int at_most[2 * kReach + 1];
    };

    struct Counts {
        Histograms detailed;
        Histograms all;
        Votes ground;     ///< The bottom of a picture is usually nearer than its top.
        Votes occlusion;  ///< What only one eye sees belongs to the farther surface.
    };

private:
    PyramidBuilder pyramid_;
    Image<Gradient> gradients_;
    Image<Signature> signatures_[2];
    Image<Bounds> bounds_;
    Readback<Counts> counts_;
};

}  // namespace midview
