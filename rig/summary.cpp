#include "rig/summary.hpp"

#include <algorithm>
#include <functional>

#include "core/geometry.hpp"
#include "rig/alignment.hpp"
#include "rig/range.hpp"

namespace midview {
namespace {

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

}  // namespace

RigReport summarise(std::span<const RigReport> reports) {
    RigReport summary = *std::max_element(reports.begin(), reports.end(),
                                          [](const RigReport& a, const RigReport& b) { return a.inliers < b.inliers; });
    summarise_alignment(those_where(reports, [](const RigReport& report) { return report.alignment; }), summary);
    summarise_colour(those_where(reports, [](const RigReport& report) { return report.colour; }), summary);
    summarise_focus(those_where(reports, [](const RigReport& report) { return report.focus_mismatch; }), summary);
    summarise_scene(those_where(reports, [](const RigReport& report) { return report.scene; }), summary);
    return summary;
}

}  // namespace midview
