// Carries disparity from frame to frame along the tracked motion, so that edges stop boiling.
#pragma once

#include <vector>

#include "core/stereo.hpp"
#include "vision/flow/tracker.hpp"

namespace midview {

struct StabiliserSettings {
    float steadiness = 0.8f;  ///< At 0 the maps pass unchanged, and nothing is tracked.
    TrackerSettings tracker;

    bool enabled() const { return steadiness > 0; }
    void declare(Parameters& parameters);
    bool operator==(const StabiliserSettings&) const = default;
};

/// Gives the same bits on the CPU and on CUDA.
class Stabiliser {
public:
    explicit Stabiliser(const Device& device);
    ~Stabiliser();

    /// `matched` is the frame's own dense result, with its confidence. Pass Succession::replaces for a frame that is
    /// processed again, so that it does not count twice. A new size starts a shot. The result lasts until the next
    /// call.
    DisparityPair stabilise(const StereoPair& pair, const GreyPair& grey, const DisparityPair& matched,
                            Succession succession, const StabiliserSettings& settings);

    /// The left eye's, at reduced size. Empty if the last frame was not stabilised.
    MotionField motion() const { return active_ ? tracker_.field() : MotionField{}; }

private:
    struct Eye;

    Device device_;
    Tracker tracker_;
    std::vector<Eye> eyes_;
    bool active_ = false;
};

}  // namespace midview
