// The stereo stage: from a corrected pair to disparity.
#pragma once

#include <memory>

#include "stereo/settings.hpp"

namespace midview {

/// Results last until the next call. A range that reaches past the picture's width is clipped.
class Estimator {
public:
    /// With `match_on_gl` the device must be the CPU, and the local matcher runs in the thread's OpenGL context.
    explicit Estimator(const Device& device, bool match_on_gl = false);
    ~Estimator();

    DisparityPair estimate(const StereoPair& pair, DisparityRange range, Succession succession,
                           const StereoSettings& settings);

    /// The classic chain's K1 to K3: one raw map, in the frame of the view at `position`.
    ImageView<const Disparity> estimate_view(const StereoPair& pair, DisparityRange range, float position,
                                             const StereoSettings& settings);

    /// Makes maps from elsewhere dense. The right one may be empty.
    DisparityPair adopt(const StereoPair& pair, EyePair<Disparity> maps);

    /// As the last estimate() tracked it; empty if that was not stabilised.
    MotionField motion() const;

private:
    class Stages;
    std::unique_ptr<Stages> stages_;
};

}  // namespace midview
