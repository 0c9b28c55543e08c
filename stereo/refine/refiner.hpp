// Refinement: turns any matcher's raw maps into dense ones with clean edges, and a confidence for each pixel.
#pragma once

#include <string>

#include "core/frame.hpp"
#include "core/parameters.hpp"
#include "core/scratch.hpp"
#include "core/side_stream.hpp"
#include "core/stereo.hpp"
#include "stereo/refine/filters.hpp"

namespace midview {

enum class Refinement {
    rules,      ///< The Refiner below.
    learned,    ///< DepthNet (stereo/learned/depth_net.hpp).
    automatic,  ///< That of the preset, which resolve() in pipeline/settings.hpp puts in its place.
};

struct RefineSettings {
    bool enabled = true;
    Refinement kind = Refinement::rules;
    std::string weights{};  ///< The path of DepthNet's weights. If it is empty, the built-in ones are used.
    float check_tolerance = 1;
    int peak_area = 80;
    int fill_directions = 8;
    int median_radius = 4;

    void declare(Parameters& parameters);
    bool operator==(const RefineSettings&) const = default;
};

class Refiner {
public:
    explicit Refiner(const Device& device) : device_(device), right_stream_(device), scratch_(device) {}

    /// Gives the frame's eyes dense maps made from `raw`: a left-right consistency check, speckle removal, hole filling
    /// and an edge-aware median. If the settings turn refinement off, only the holes are filled.
    void refine(Frame& frame, EyePair<Disparity> raw, DisparityRange range, const RefineSettings& settings);

private:
    /// Calls `work(device, side)` for both eyes, on two streams.
    template <class Work>
    void for_both_eyes(Work work);

    Device device_;
    SideStream right_stream_;
    HoleFiller fillers_[2];
    Scratch scratch_;
    DepthPool results_;
};

}  // namespace midview
