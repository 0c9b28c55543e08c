#include "stereo/refine/refiner.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

struct FillRows {
    ImageView<const Disparity> map;
    Disparity farthest;
    ImageView<Disparity> filled;
    ImageView<Confidence> confidence;

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto nearest = [&](int step) {
            int at = x;
            while (map.contains(at, y) && map(at, y) == kUnknownDisparity) at += step;
            return map.contains(at, y) ? map(at, y) : Disparity(INT16_MAX);
        };
        const Disparity found = std::min(nearest(-1), nearest(1));
        filled(x, y) = found == INT16_MAX ? farthest : found;
        confidence(x, y) = map(x, y) == kUnknownDisparity ? 0 : 255;
    }
};

}  // namespace

void RefineSettings::declare(Parameters& parameters) {
    parameters.group("Refinement");
    parameters.flag("refine", enabled, "Check the eyes against each other, and replace what fails");
    parameters.number("check-tolerance", check_tolerance, {0, 8}, "px", "How far the eyes' maps may disagree");
    parameters.number("peak-area", peak_area, {0, 2000}, "px", "Patches of disparity smaller than this are dropped");
}

DisparityPair Refiner::refine(const StereoPair& pair, EyePair<Disparity> raw, DisparityRange range,
                              const RefineSettings& settings) {
    const Size size = pair.size();
    median_3x3(device_, raw.left, eyes_[0].smoothed.resize(device_, size));
    median_3x3(device_, raw.right, eyes_[1].smoothed.resize(device_, size));
    for (int eye : {0, 1}) {
        EyeMaps& maps = eyes_[eye];
        cross_check(device_, Side(eye), maps.smoothed, eyes_[1 - eye].smoothed,
                    int(settings.check_tolerance * kSubpixels), maps.checked.resize(device_, size));
        peaks_.remove(device_, settings.peak_area, maps.checked);
    }
    return complete(pair, {eyes_[0].checked, eyes_[1].checked}, range);
}

DisparityPair Refiner::complete(const StereoPair& pair, EyePair<Disparity> maps, DisparityRange range) {
    const Size size = pair.size();
    for (int eye : {0, 1}) {
        for_each_pixel(
            device_, size,
            FillRows{eye == 0 || maps.right.empty() ? maps.left : maps.right, Disparity(range.min * kSubpixels),
                     eyes_[eye].result.resize(device_, size), eyes_[eye].confidence.resize(device_, size)});
    }
    return results();
}

DisparityPair Refiner::results() const {
    return {eyes_[0].result, eyes_[1].result, {eyes_[0].confidence, eyes_[1].confidence}};
}

}  // namespace midview
