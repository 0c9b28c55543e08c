// From any matcher's raw maps to dense ones with clean edges, and a confidence for each pixel.
#pragma once

#include "stereo/refine/fill.hpp"
#include "stereo/refine/peaks.hpp"
#include "stereo/refine/refine_settings.hpp"

namespace midview {

class Refiner {
public:
    explicit Refiner(Device device) : device_(std::move(device)) {}

    /// Checks the eyes against each other, removes peaks, fills the holes and fits edges to the picture's. If the
    /// settings turn it off, it only fills.
    DisparityPair refine(const StereoPair& pair, EyePair<Disparity> raw, DisparityRange range,
                         const RefineSettings& settings);

private:
    void resize(Size size);
    DisparityPair rate(const StereoPair& pair, EyePair<Disparity> checked);

    Device device_;
    PeakRemover peaks_;
    HoleFiller filler_;
    EyeImages<Disparity> checked_;
    EyeImages<Disparity> result_;
    EyeImages<Confidence> confidence_;
    Image<Disparity> scratch_;
};

}  // namespace midview
