#include "rig/report.hpp"

#include <fmt/core.h>

#include <cmath>

#include "rig/alignment.hpp"
#include "rig/colour_match.hpp"

namespace midview {
namespace {

using Level = Advice::Level;

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i > 0) text += i + 1 < items.size() ? ", " : " and ";
        text += items[i];
    }
    return text;
}

/// The parts of the error that move the rows enough to mention.
std::vector<std::string> alignment_faults(const Alignment& a, Size frame) {
    std::vector<std::string> faults;
    const auto mention = [&](float Alignment::*part, std::string text) {
        Alignment alone;
        alone.*part = a.*part;
        if (row_difference(alone, {}, frame) >= harmless_row_difference(frame) / 3) faults.push_back(std::move(text));
    };
    mention(&Alignment::offset, fmt::format("{:.1f} px {}", std::abs(a.offset), a.offset > 0 ? "low" : "high"));
    mention(&Alignment::roll,
            fmt::format("rolled {:.2f}° {}", std::abs(a.roll), a.roll > 0 ? "anticlockwise" : "clockwise"));
    mention(&Alignment::zoom, fmt::format("{:.1f} % too {}", std::abs(a.zoom), a.zoom > 0 ? "large" : "small"));
    mention(&Alignment::keystone_x, fmt::format("keystoned {:.1f} % sideways, as by toe-in", std::abs(a.keystone_x)));
    mention(&Alignment::keystone_y, fmt::format("keystoned {:.1f} % upwards, as by tilt", std::abs(a.keystone_y)));
    return faults;
}

Advice on_alignment(const RigReport& report) {
    const char* topic = "Alignment";
    if (!report.alignment) {
        return {Level::note, topic,
                "The eyes share too little detail to measure. Point the cameras at a lit scene with texture, or check "
                "--layout."};
    }
    if (row_difference(*report.alignment, {}, report.frame) < harmless_row_difference(report.frame)) {
        return {Level::fine, topic, "The rows of the two eyes line up."};
    }
    const bool large = report.vertical_error > 0.01f * float(report.frame.height);
    return {
        large ? Level::problem : Level::note, topic,
        fmt::format("The right camera's picture is {}. {}{}", listed(alignment_faults(*report.alignment, report.frame)),
                    report.realigned ? "This is being corrected." : "This is not being corrected: see --align.",
                    large ? " Adjust the mount, because the correction costs the picture's edges." : "")};
}

Advice on_drift(const RigReport& report) {
    return {Level::note, "Drift",
            fmt::format("The alignment changes by up to {:.1f} px over time. Tighten the mount, and turn off the "
                        "cameras' stabilisation.",
                        report.drift)};
}

Advice on_lenses(const RigReport& report) {
    const std::string scatter = fmt::format("Once aligned, {} of {} matches lie a mean of {:.2f} px from their row.",
                                            report.inliers, report.matches.size(), report.residual_error);
    const bool scattered = report.residual_error > 1.5f * harmless_row_difference(report.frame) ||
                           3 * std::size_t(report.inliers) < 2 * report.matches.size();
    if (!scattered) return {Level::fine, "Matches", scatter};
    return {
        Level::problem, "Matches",
        scatter + (report.calibrated ? " The calibration may not suit these cameras any more, or they are not in step."
                                     : " The lenses may distort, which `midview calibrate` can measure, or the "
                                       "cameras are not in step.")};
}

Advice on_colour(const ColourMatch& colour, bool corrected) {
    if (level_difference(colour, {}) < kHarmlessLevelDifference) return {Level::fine, "Colour", "The eyes agree."};
    const auto percent_brighter = [&](std::size_t channel) {
        constexpr float kMidGrey = 128;
        return 100 * ((kMidGrey - colour.lift[channel]) / colour.gain[channel] / kMidGrey - 1);
    };
    return {Level::note, "Colour",
            fmt::format("At mid grey the right eye has {:+.0f} % red, {:+.0f} % green and {:+.0f} % blue. {} Give both "
                        "cameras the same fixed exposure and white balance.",
                        percent_brighter(0), percent_brighter(1), percent_brighter(2),
                        corrected ? "This is being corrected." : "This is not being corrected: see --colour-match.")};
}

Advice on_depth(const RigReport& report) {
    const std::string searched = fmt::format("{}:{} is searched", report.range.min, report.range.max);
    if (!report.scene) return {Level::note, "Depth", fmt::format("Too little can be matched to tell; {}.", searched)};
    const auto [farthest, nearest] = *report.scene;
    const std::string span = fmt::format("Disparities run from {} to {} px, and {}.", farthest, nearest, searched);
    if (farthest < report.range.min || nearest > report.range.max) {
        return {Level::problem, "Depth", span + " That cuts off part of the scene: widen --range."};
    }
    if (5 * report.scene->count() > report.frame.width) {
        return {Level::note, "Depth",
                span + " That is very deep: step back or bring the cameras closer together for cleaner views."};
    }
    return {Level::fine, "Depth", span};
}

Advice on_bars(const RigReport& report) {
    const auto [x, y, width, height] = report.content;
    return {
        Level::fine, "Bars",
        fmt::format("The picture is {}x{}, within black bars of {} px above, {} below, {} to the left and {} to the "
                    "right.",
                    width, height, y, report.frame.height - y - height, x, report.frame.width - x - width)};
}

}  // namespace

std::vector<Advice> advise(const RigReport& report) {
    std::vector<Advice> advice;
    if (report.eyes_look_swapped) advice.push_back({Level::problem, "Eyes", kSwappedEyesAdvice});
    advice.push_back(on_alignment(report));
    if (report.drift > 3 * harmless_row_difference(report.frame)) advice.push_back(on_drift(report));
    if (report.inliers > 0) advice.push_back(on_lenses(report));
    if (report.colour) advice.push_back(on_colour(*report.colour, report.recoloured));
    advice.push_back(on_depth(report));
    if (report.content.size() != report.frame) advice.push_back(on_bars(report));
    return advice;
}

}  // namespace midview
