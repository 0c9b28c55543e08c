#include "rig/report.hpp"

#include <fmt/core.h>

#include <cmath>

#include "rig/alignment.hpp"
#include "rig/colour_match.hpp"
#include "rig/focus.hpp"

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

/// `missed` says that a value given to `option` is not the measured one.
std::string treatment(bool corrected, bool missed, const char* option) {
    if (!corrected) return fmt::format("This is not being corrected: see {}.", option);
    return missed ? fmt::format("{} states something else.", option) : "This is being corrected.";
}

Advice on_alignment(const RigReport& report) {
    const char* topic = "Alignment";
    if (!report.alignment) {
        return {Level::note, topic,
                "The eyes share too little detail to measure. Point the cameras at a lit scene with texture, or check "
                "--layout."};
    }
    const auto differs_from = [&](const Alignment& other) {
        return row_difference(*report.alignment, other, report.frame) >= harmless_row_difference(report.frame);
    };
    const bool missed = report.stated_alignment && differs_from(*report.stated_alignment);
    if (!differs_from({})) {
        if (missed) return {Level::problem, topic, "The rows of the two eyes line up, but --align moves them apart."};
        return {Level::fine, topic, "The rows of the two eyes line up."};
    }
    const bool large = report.vertical_error > 0.01f * float(report.frame.height);
    return {
        large ? Level::problem : Level::note, topic,
        fmt::format("The right camera's picture is {}. {}{}", listed(alignment_faults(*report.alignment, report.frame)),
                    treatment(report.realigned, missed, "--align"),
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

Advice on_colour(const RigReport& report) {
    const ColourMatch& colour = *report.colour;
    const auto differs_from = [&](const ColourMatch& other) {
        return level_difference(colour, other) >= kHarmlessLevelDifference;
    };
    const bool missed = report.stated_colour && differs_from(*report.stated_colour);
    if (!differs_from({})) {
        if (missed) return {Level::problem, "Colour", "The eyes agree, but --colour-match sets them apart."};
        return {Level::fine, "Colour", "The eyes agree."};
    }
    const auto percent_brighter = [&](std::size_t channel) {
        constexpr float kMidGrey = 128;
        return 100 * ((kMidGrey - colour.lift[channel]) / colour.gain[channel] / kMidGrey - 1);
    };
    return {Level::note, "Colour",
            fmt::format("At mid grey the right eye has {:+.0f} % red, {:+.0f} % green and {:+.0f} % blue. {} Give both "
                        "cameras the same fixed exposure and white balance.",
                        percent_brighter(0), percent_brighter(1), percent_brighter(2),
                        treatment(report.recoloured, missed, "--colour-match"))};
}

Advice on_focus(const RigReport& report) {
    const char* eye = softer_eye(report);
    if (!eye) return {Level::fine, "Focus", "The eyes are equally sharp."};
    const float sigma = std::abs(*report.focus_mismatch);
    return {sigma > 2 * harmless_focus_mismatch(report.frame) ? Level::problem : Level::note, "Focus",
            fmt::format("The {0} eye is softer, by a blur of {1:.1f} px. Refocus or clean its lens; for pictures "
                        "already taken, see `midview deblur --psf gaussian:{1:.1f}`.",
                        eye, sigma)};
}

Advice on_depth(const RigReport& report) {
    const std::string searched = fmt::format("{}:{} is searched", report.range.min, report.range.max);
    if (!report.scene) return {Level::note, "Depth", fmt::format("Too little can be matched to tell; {}.", searched)};
    const auto [farthest, nearest] = *report.scene;
    const std::string span = fmt::format("Disparities run from {} to {} px, and {}.", farthest, nearest, searched);
    if (farthest < report.range.min || nearest > report.range.max) {
        return {Level::problem, "Depth",
                span + (report.scene->count() > kMaxDisparityCount
                            ? " No range holds so many: use smaller pictures, or bring the cameras closer together."
                            : " That cuts off part of the scene: widen --range.")};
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

const char* softer_eye(const RigReport& report) {
    const float sigma = report.focus_mismatch.value_or(0);
    if (std::abs(sigma) <= harmless_focus_mismatch(report.frame)) return nullptr;
    return sigma > 0 ? "right" : "left";
}

std::vector<Advice> advise(const RigReport& report) {
    std::vector<Advice> advice;
    if (report.eyes_look_swapped) advice.push_back({Level::problem, "Eyes", kSwappedEyesAdvice});
    advice.push_back(on_alignment(report));
    if (report.drift > 3 * harmless_row_difference(report.frame)) advice.push_back(on_drift(report));
    if (report.inliers > 0) advice.push_back(on_lenses(report));
    if (report.colour) advice.push_back(on_colour(report));
    if (report.focus_mismatch) advice.push_back(on_focus(report));
    advice.push_back(on_depth(report));
    if (report.content.size() != report.frame) advice.push_back(on_bars(report));
    return advice;
}

}  // namespace midview
