#include "stereo/refine/refiner.hpp"

#include "stereo/refine/filters.hpp"

namespace midview {

void RefineSettings::declare(Parameters& parameters) {
    parameters.group("Refinement");
    parameters.flag("refine", enabled, "Check the eyes against each other, and replace what fails");
    const Prerequisite refines{"--refine", [this] { return enabled; }};
    const Prerequisite by_rules{"--refinement rules", [this] { return kind == Refinement::rules || !enabled; }};
    const auto of_rules = [&](Parameter& option) -> Parameter& {
        return option.needs(by_rules).implies([this] { kind = Refinement::rules; });
    };
    of_rules(parameters.number("check-tolerance", check_tolerance, {0, 8}, "px", "How far the eyes' maps may disagree"))
        .needs(refines);
    of_rules(parameters.number("peak-area", peak_area, {0, 2000}, "px",
                               "Patches of disparity smaller than this are dropped"))
        .needs(refines);
    of_rules(parameters.choice<int>("fill-directions", fill_directions, {{"4", 4}, {"8", 8}, {"16", 16}},
                                    "In how many directions a hole looks for surfaces"));
    of_rules(parameters.number("median-radius", median_radius, {0, 12, 2}, "px",
                               "Radius of the median that fits depth edges to colour edges; 0 is off"))
        .needs(refines);
    // The choice follows the rules' options, so that it overrides what they imply.
    parameters
        .choice("refinement", kind,
                {{"rules", Refinement::rules}, {"learned", Refinement::learned}, {"auto", Refinement::automatic}},
                "Refine by rules, or with a neural network; auto is the preset's way")
        .needs(refines);
}

template <class Work>
void Refiner::for_both_eyes(Work work) {
    right_stream_.run_both([&] { work(right_stream_.device(), Side::right); }, [&] { work(device_, Side::left); });
}

void Refiner::refine(Frame& frame, EyePair<Disparity> raw, DisparityRange range, const RefineSettings& settings) {
    const StereoPair pair = frame.pair();
    const Size size = pair.size(), nodes = speckle_workspace(size);
    const auto [left_median, right_median, left_checked, right_checked, left_nodes, right_nodes] =
        scratch_.images<Disparity, Disparity, Disparity, Disparity, int, int>(size, size, size, size, nodes, nodes);
    const ImageView<Disparity> medians[] = {left_median, right_median}, checked[] = {left_checked, right_checked};
    const ImageView<int> workspaces[] = {left_nodes, right_nodes};
    const DepthPool::Maps results[] = {results_.allocate(device_, frame.eye(Side::left)),
                                       results_.allocate(device_, frame.eye(Side::right))};
    if (settings.enabled) {
        for (Side side : kSides) median_3x3(device_, eye_of(raw, side), medians[int(side)]);
        const int tolerance = int(settings.check_tolerance * kSubpixels);
        for_both_eyes([&](const Device& device, Side side) {
            const int eye = int(side);
            check_consistency(device, side, medians[eye], medians[1 - eye], tolerance, checked[eye]);
            remove_speckles(device, settings.peak_area, checked[eye], workspaces[eye]);
        });
    }
    const EyePair<Disparity> known = settings.enabled ? EyePair<Disparity>{checked[0], checked[1]} : raw;
    for_both_eyes([&](const Device& device, Side side) {
        const int eye = int(side);
        const ImageView<Disparity> map = results[eye].disparity;
        fillers_[eye].fill(device, side, eye_of(pair, side), known, range, settings.fill_directions, map);
        if (!settings.enabled || settings.median_radius == 0) return;
        edge_aware_median(device, eye_of(pair, side), map, settings.median_radius / 2, medians[eye]);
        median_3x3(device, medians[eye], map);
    });
    for (Side side : kSides)
        compute_confidence(device_, side, pair, {results[0].disparity, results[1].disparity}, eye_of(known, side),
                           results[int(side)].confidence);
}

}  // namespace midview
