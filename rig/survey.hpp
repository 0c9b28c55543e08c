// A coarse dense match over every disparity that a stereo pair could have. It finds how near and how far the scene
// reaches, also where it has no corners, and whether its depth looks inside out.
#pragma once

#include <optional>

#include "core/readback.hpp"
#include "rig/thumbnails.hpp"
#include "vision/features/byte_vector.hpp"
#include "vision/features/features.hpp"

namespace midview {

struct SurveyResult {
    std::optional<DisparityRange> scene;  ///< Empty if too little could be matched.
    /// From -1, when all signs say that the eyes are in the right order, to 1 when all say that they are swapped.
    float swap_evidence = 0;
};

/// The device's half is in survey.cu, the host's in survey.cpp.
class Survey {
public:
    /// Queues the work. The eyes must be aligned and alike in colour.
    void start(const Device& device, const StereoPair& eyes);
    /// Waits for it if need be.
    SurveyResult collect() const;

    /// The widest search either way, in thumbnail pixels.
    static constexpr int kReach = 511;

    using Signature = ByteVector<32>;

    /// The disparities between which a point's true one lies. Plain or repeating patches give wide bounds, not wrong
    /// ones.
    struct alignas(8) Bounds {
        std::int16_t low;
        std::int16_t high;
        /// Whether the patch has so little detail that mostly its level placed it. A sky's shading or a lens's
        /// vignetting can then pass for depth.
        bool plain;
    };

    struct Votes {
        int in_order;
        int swapped;
    };

    /// Of the points' bounds, indexed by disparity + kReach.
    struct Histograms {
        int at_least[2 * kReach + 1];
        int at_most[2 * kReach + 1];
    };

    struct Tally {
        Histograms detailed;
        Histograms all;
        Votes ground;     ///< The bottom of a picture is usually nearer than its top.
        Votes occlusion;  ///< What only one eye sees belongs to the farther surface.
    };

private:
    ThumbnailMaker thumbnails_;
    Image<Gradient> gradients_;
    Image<Signature> signatures_[2];
    Image<Bounds> bounds_;
    Readback<Tally> tally_;
    int factor_ = 1;
};

}  // namespace midview
