// The stereo stage: from a frame of corrected eyes to their disparity maps.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/cached.hpp"
#include "stereo/raw_matcher.hpp"

namespace midview {

class DepthNet;

/// The estimator queues its work on one device. A range that reaches past the picture's width is clipped.
class Estimator {
public:
    explicit Estimator(const Device& device, const PyramidBuilder& pyramid = {})
        : device_(device), pyramid_(pyramid), matcher_(device), refiner_(device), stabiliser_(device, pyramid) {}

    /// Gives both eyes dense maps and confidences: matches, refines, consults any neighbours, and stabilises against
    /// `previous`. Returns the history for the next frame. If the frame brings its own maps, they are only made dense.
    StereoHistory estimate(Frame& frame, const StereoHistory& previous, const StereoSettings& settings);
    /// Returns the local matcher's raw map for the view at `position`, which is K1 to K3 of the classic chain.
    SharedImage<Disparity> match_view(Frame frame, float position, const StereoSettings& settings);

    const Device& tracking_device() const { return stabiliser_.tracking_device(); }

private:
    Frame match_coarse_to_fine(Frame& frame, int factor, DisparityRange range, const StereoSettings& settings);
    void refine(Frame& level, const RefineSettings& settings);
    void consult_neighbours(Frame& frame, int factor, Frame& level, const StereoSettings& settings);
    void densify_given_maps(Frame& frame);

    Device device_;
    PyramidBuilder pyramid_;
    RawMatcher matcher_;
    Refiner refiner_;
    Cached<std::string, std::shared_ptr<DepthNet>> depth_net_;  ///< By the path of its weights.
    Stabiliser stabiliser_;
    EyeImages<Disparity> raw_;
    std::map<int, DepthPool> upsampled_;  ///< By the factor of the pyramid's level.
    DepthPool consulted_;
    ImagePool<Disparity> view_maps_;
};

}  // namespace midview
