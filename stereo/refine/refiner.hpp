// From any matcher's raw maps to dense ones with clean edges, and a confidence for each pixel.
#pragma once

#include "stereo/eye_streams.hpp"
#include "stereo/refine/filters.hpp"
#include "stereo/refine/refine_settings.hpp"

namespace midview {

class Refiner {
public:
    explicit Refiner(const Device& device) : device_(device), streams_(device) {}

    /// Checks the eyes against each other, removes peaks, fills the holes and fits edges to the picture's. If the
    /// settings turn it off, it only fills.
    DisparityPair refine(const StereoPair& pair, EyePair<Disparity> raw, DisparityRange range,
                         const RefineSettings& settings);

private:
    void check(EyePair<Disparity> raw, const RefineSettings& settings);

    Device device_;
    EyeStreams streams_;
    SpeckleFilter peaks_[2];
    HoleFiller fillers_[2];
    EyeImages<Disparity> checked_;
    EyeImages<Disparity> scratch_;
    EyeImages<Disparity> result_;
    EyeImages<Confidence> confidence_;
};

}  // namespace midview
