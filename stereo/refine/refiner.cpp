#include "stereo/refine/refiner.hpp"

#include "stereo/refine/confidence.hpp"
#include "stereo/refine/edge_median.hpp"
#include "stereo/refine/filters.hpp"

namespace midview {

void RefineSettings::declare(Parameters& parameters) {
    parameters.group("Refinement");
    parameters.flag("refine", enabled, "Check the eyes against each other, and replace what fails");
    parameters.number("check-tolerance", check_tolerance, {0, 8}, "px", "How far the eyes' maps may disagree");
    parameters.number("peak-area", peak_area, {0, 2000}, "px", "Patches of disparity smaller than this are dropped");
    parameters.choice<int>("fill-directions", fill_directions, {{"4", 4}, {"8", 8}, {"16", 16}},
                           "In how many directions a hole looks for surfaces");
    parameters.number("median-radius", median_radius, {0, 12, 2}, "px",
                      "Of the median that fits depth edges to colour edges; 0 is off");
}

DisparityPair Refiner::refine(const StereoPair& pair, EyePair<Disparity> raw, DisparityRange range,
                              const RefineSettings& settings) {
    resize(pair.size());
    if (!settings.enabled) {
        for (Side side : kSides)
            filler_.fill(device_, side, eye_of(pair, side), raw, range, settings.fill_directions, result_[side]);
        return rate(pair, raw);
    }
    for (Side side : kSides) median_3x3(device_, eye_of(raw, side), result_[side]);
    for (Side side : kSides) {
        cross_check(device_, side, result_[side], result_[opposite(side)], int(settings.check_tolerance * kSubpixels),
                    checked_[side]);
        peaks_.remove(device_, settings.peak_area, checked_[side]);
    }
    for (Side side : kSides) {
        filler_.fill(device_, side, eye_of(pair, side), checked_.pair(), range, settings.fill_directions,
                     result_[side]);
        edge_aware_median(device_, eye_of(pair, side), result_[side], settings.median_radius / 2, scratch_);
        median_3x3(device_, scratch_, result_[side]);
    }
    return rate(pair, checked_.pair());
}

void Refiner::resize(Size size) {
    checked_.resize(device_, size);
    result_.resize(device_, size);
    confidence_.resize(device_, size);
    scratch_.resize(device_, size);
}

DisparityPair Refiner::rate(const StereoPair& pair, EyePair<Disparity> checked) {
    for (Side side : kSides)
        rate_confidence(device_, side, pair, result_.pair(), eye_of(checked, side), confidence_[side]);
    return {result_[Side::left], result_[Side::right], confidence_.pair()};
}

}  // namespace midview
