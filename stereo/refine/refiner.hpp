// Refinement: turns any matcher's raw maps into dense ones with clean edges, and a confidence for each pixel.
#pragma once

#include <string>

#include "core/frame.hpp"
#include "core/parameters.hpp"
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

/// Runs work for both eyes on two streams. Many stages are short, or end in a tail of a few slow pixels, and would
/// leave a card half idle on their own.
class EyeStreams {
public:
    explicit EyeStreams(const Device& device) : left_(device), right_(device.sibling()) {}

    /// Calls `work(device, side)` for each side. The work of both runs after what the device had queued, and before
    /// what it queues next.
    template <class Work>
    void for_both(Work work) {
        forked_.place(left_);
        forked_.hold(right_);
        work(left_, Side::left);
        work(right_, Side::right);
        joined_.place(right_);
        joined_.hold(left_);
    }

private:
    Device left_;
    Device right_;
    Fence forked_;
    Fence joined_;
};

class Refiner {
public:
    explicit Refiner(const Device& device) : device_(device), streams_(device) {}

    /// Gives the frame's eyes dense maps made from `raw`: a left-right consistency check, speckle removal, hole filling
    /// and an edge-aware median. If the settings turn refinement off, only the holes are filled.
    void refine(Frame& frame, EyePair<Disparity> raw, DisparityRange range, const RefineSettings& settings);

private:
    void check(EyePair<Disparity> raw, const RefineSettings& settings);

    Device device_;
    EyeStreams streams_;
    SpeckleFilter speckles_[2];
    HoleFiller fillers_[2];
    EyeImages<Disparity> checked_;
    EyeImages<Disparity> scratch_;
    DepthPool results_;
};

}  // namespace midview
