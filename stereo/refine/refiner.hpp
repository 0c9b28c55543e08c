// From any matcher's raw maps to dense ones with clean edges, and a confidence for each pixel.
#pragma once

#include "stereo/refine/filters.hpp"
#include "stereo/refine/peaks.hpp"
#include "stereo/refine/refine_settings.hpp"

namespace midview {

class Refiner {
public:
    explicit Refiner(Device device) : device_(std::move(device)) {}

    /// Checks the eyes against each other, removes peaks, fills the holes and fits edges to the picture's.
    DisparityPair refine(const StereoPair& pair, EyePair<Disparity> raw, DisparityRange range,
                         const RefineSettings& settings);

    /// Only fills the holes of maps that are trusted as they are. An empty right map is derived from the left.
    DisparityPair complete(const StereoPair& pair, EyePair<Disparity> maps, DisparityRange range);

private:
    struct EyeMaps {
        Image<Disparity> smoothed;
        Image<Disparity> checked;
        Image<Disparity> filled;
        Image<Disparity> result;
        Image<Confidence> confidence;
    };

    DisparityPair results() const;

    Device device_;
    PeakRemover peaks_;
    EyeMaps eyes_[2];
};

}  // namespace midview
