#include "rig/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/geometry.hpp"
#include "rig/alignment/alignment.hpp"
#include "rig/colour/colour_match.hpp"
#include "rig/range/range_selector.hpp"
#include "rig/report/focus.hpp"

namespace midview {
namespace {

using Level = Advice::Level;

/// Joins items as "a", "a and b" or "a, b and c".
std::string listed(const std::vector<std::string>& items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i > 0) text += i + 1 < items.size() ? ", " : " and ";
        text += items[i];
    }
    return text;
}

/// Describes the parts of an alignment that move the rows enough to mention.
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

/// Says whether a flaw is being corrected. `missed` means that the value given to `option` is not the measured one.
std::string treatment(bool corrected, bool missed, const char* option) {
    if (!corrected) return fmt::format("This is not being corrected: see {}.", option);
    return missed ? fmt::format("{} states something else.", option) : "This is being corrected.";
}

Advice on_flip(Flip flip) {
    const char* how = !flip.vertical ? "mirrored" : !flip.horizontal ? "upside down" : "upside down, turned by 180°";
    const Flip other{opposite(flip.eye), flip.horizontal, flip.vertical};
    return {Level::note, "Flip",
            fmt::format("The {} eye is {} against the other, and is being flipped back. If that is the wrong eye, use "
                        "--flip {}.",
                        name_of(flip.eye), how, option_text(other))};
}

Advice on_distortion(const RigReport& report) {
    const bool square = report.frame.width < report.frame.height * 5 / 4;
    const char* remedy = report.calibrated                  ? "The calibration does not suit these lenses."
                         : report.projection.is_spherical() ? "Try another --input-projection."
                         : square ? "Give a --calibration, which `midview calibrate` makes, or for VR180 or fisheye "
                                    "footage an --input-projection."
                                  : "Give a --calibration, which `midview calibrate` makes.";
    return {Level::problem, "Lenses",
            fmt::format("The lenses have strong {} distortion, so rows do not match towards the corners. {}",
                        report.distortion < 0 ? "barrel" : "pincushion", remedy)};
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

using Reports = std::vector<const RigReport*>;

template <class Keep>
Reports those_where(std::span<const RigReport> reports, Keep keep) {
    Reports kept;
    for (const RigReport& report : reports) {
        if (keep(report)) kept.push_back(&report);
    }
    return kept;
}

template <class Value>
auto median(const Reports& reports, Value value) {
    std::vector<decltype(value(RigReport{}))> values;
    for (const RigReport* report : reports) values.push_back(value(*report));
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

bool mostly(const Reports& reports, bool RigReport::*flag) {
    const auto count = std::count_if(reports.begin(), reports.end(), std::mem_fn(flag));
    return 2 * count > std::ssize(reports);
}

void summarise_alignment(const Reports& measured, RigReport& summary) {
    if (measured.empty()) return;
    Alignment& alignment = summary.alignment.emplace();
    for (float Alignment::*part : kAlignmentParts) {
        alignment.*part = median(measured, [&](const RigReport& report) { return *report.alignment.*part; });
    }
    summary.vertical_error = median(measured, [](const RigReport& report) { return report.vertical_error; });
    summary.residual_error = median(measured, [](const RigReport& report) { return report.residual_error; });
    for (const RigReport* report : measured) {
        summary.drift = std::max(summary.drift, row_difference(*report->alignment, alignment, summary.frame));
    }
    summary.realigned = mostly(measured, &RigReport::realigned);
}

void summarise_colour(const Reports& measured, RigReport& summary) {
    if (measured.empty()) return;
    ColourMatch& colour = summary.colour.emplace();
    for (std::size_t c = 0; c < 3; ++c) {
        colour.gain[c] = median(measured, [c](const RigReport& report) { return report.colour->gain[c]; });
        colour.lift[c] = median(measured, [c](const RigReport& report) { return report.colour->lift[c]; });
    }
    summary.recoloured = mostly(measured, &RigReport::recoloured);
}

void summarise_focus(const Reports& measured, RigReport& summary) {
    if (measured.empty()) return;
    summary.focus_mismatch = median(measured, [](const RigReport& report) { return *report.focus_mismatch; });
}

void summarise_scene(const Reports& measured, RigReport& summary) {
    if (measured.empty()) return;
    summary.scene = measured.front()->scene;
    summary.range = measured.front()->range;
    summary.content = measured.front()->content;
    for (const RigReport* report : measured) {
        summary.scene = joined(*summary.scene, *report->scene);
        summary.range = joined(summary.range, report->range);
        if (report->frame == summary.frame) summary.content = hull(summary.content, report->content);
    }
    summary.eyes_look_swapped = mostly(measured, &RigReport::eyes_look_swapped);
}

void summarise_faults(const Reports& all, RigReport& summary) {
    summary.eyes = {median(all, [](const RigReport& report) { return report.eyes.blown_out; }),
                    median(all, [](const RigReport& report) { return report.eyes.blank; }),
                    median(all, [](const RigReport& report) { return report.eyes.underexposed; }),
                    median(all, [](const RigReport& report) { return int(report.eyes.unrelated); }) == 1};
    summary.distortion = median(all, [](const RigReport& report) { return report.distortion; });
}

}  // namespace

const char* name_of(Side side) {
    return side == Side::left ? "left" : "right";
}

const char* softer_eye(const RigReport& report) {
    const float sigma = report.focus_mismatch.value_or(0);
    if (std::abs(sigma) <= harmless_focus_mismatch(report.frame)) return nullptr;
    return name_of(sigma > 0 ? Side::right : Side::left);
}

std::vector<Advice> faults_in(const RigReport& report) {
    std::vector<Advice> faults;
    const auto add = [&](const char* topic, std::string text) {
        faults.push_back({Level::problem, topic, std::move(text)});
    };
    if (report.flip != Flip{} && !report.flip_stated) faults.push_back(on_flip(report.flip));
    if (const auto eye = report.eyes.blown_out) {
        add("Exposure", fmt::format("The {} eye is overexposed, and what is clipped in it cannot be matched. Give both "
                                    "cameras the same exposure.",
                                    name_of(*eye)));
    }
    if (const auto eye = report.eyes.underexposed) {
        add("Exposure", fmt::format("The {} eye is underexposed, by more than colour matching can undo. Give both "
                                    "cameras the same exposure.",
                                    name_of(*eye)));
    }
    if (const auto eye = report.eyes.blank) {
        add("Blank eye", fmt::format("The {} eye is blank or far too dark, so there is no depth. Check its lens and "
                                     "its exposure.",
                                     name_of(*eye)));
    }
    if (report.eyes.unrelated) {
        add("Scene", "The eyes do not match, and seem to show different scenes. Check the inputs and --layout.");
    }
    if (report.distortion != 0) faults.push_back(on_distortion(report));
    if (report.eyes_look_swapped) {
        add("Eyes", "The eyes look swapped: near things seem to lie behind far ones. If so, use --swap-eyes.");
    }
    return faults;
}

std::vector<Advice> advise(const RigReport& report) {
    std::vector<Advice> advice = faults_in(report);
    advice.push_back(on_alignment(report));
    if (report.drift > 3 * harmless_row_difference(report.frame)) advice.push_back(on_drift(report));
    if (report.inliers > 0 && report.distortion == 0) advice.push_back(on_lenses(report));
    if (report.colour) advice.push_back(on_colour(report));
    if (report.focus_mismatch) advice.push_back(on_focus(report));
    advice.push_back(on_depth(report));
    if (report.content.size() != report.frame) advice.push_back(on_bars(report));
    return advice;
}

RigReport summarise(std::span<const RigReport> reports) {
    RigReport summary = *std::max_element(reports.begin(), reports.end(),
                                          [](const RigReport& a, const RigReport& b) { return a.inliers < b.inliers; });
    summarise_alignment(those_where(reports, [](const RigReport& report) { return report.alignment; }), summary);
    summarise_colour(those_where(reports, [](const RigReport& report) { return report.colour; }), summary);
    summarise_focus(those_where(reports, [](const RigReport& report) { return report.focus_mismatch; }), summary);
    summarise_scene(those_where(reports, [](const RigReport& report) { return report.scene; }), summary);
    summarise_faults(those_where(reports, [](const RigReport&) { return true; }), summary);
    return summary;
}

}  // namespace midview
