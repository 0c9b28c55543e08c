#include "core/trace/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace midview {
namespace {

using Series = TraceSummary::Series;

/// Returns the label of the stage that encloses this one, unless most frames of this one lack that stage. The window,
/// for one, runs `interop` in every frame, and within `layers` only while a layer is shown.
std::string_view usual_parent(const Series& series, const TraceSummary& trace) {
    const Series* outer = trace.find(series.parent);
    if (!outer) return {};
    const auto together =
        std::ranges::count_if(series.frames, [&](std::size_t frame) { return outer->at(frame).has_value(); });
    return 2 * together >= std::ssize(series.frames) ? std::string_view(series.parent) : "";
}

/// Returns a row for each label. One that a trace adds follows the label that came before it in that trace.
std::vector<OutlineRow> merged_rows(std::span<const TraceSummary> traces) {
    std::vector<OutlineRow> rows;
    const auto row_of = [&](const std::string& label) {
        return std::ranges::find_if(rows, [&](const OutlineRow& row) { return row.series->label == label; });
    };
    for (const TraceSummary& trace : traces) {
        for (const Series& series : trace.series()) {
            if (const auto known = row_of(series.label); known != rows.end()) {
                if (known->parent.empty()) known->parent = usual_parent(series, trace);
                continue;
            }
            const auto previous = row_of(series.previous);
            rows.insert(previous == rows.end() ? previous : previous + 1, {&series, usual_parent(series, trace)});
        }
    }
    return rows;
}

void append_subtree(OutlineRow row, const std::vector<OutlineRow>& rows, std::set<const Series*>& listed,
                    std::vector<OutlineRow>& outline) {
    if (!listed.insert(row.series).second) return;
    outline.push_back(row);
    for (const OutlineRow& inner : rows) {
        if (inner.parent != row.series->label) continue;
        append_subtree({inner.series, inner.parent, row.depth + 1}, rows, listed, outline);
    }
}

}  // namespace

Distribution distribution_of(std::vector<float> samples) {
    if (samples.empty()) return {};
    std::ranges::sort(samples);
    const double count = double(samples.size());
    const auto percentile = [&](int percent) { return samples[std::size_t(std::ceil(count * percent / 100)) - 1]; };
    return {.count = samples.size(),
            .mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count,
            .p50 = percentile(50),
            .p90 = percentile(90),
            .p99 = percentile(99),
            .max = samples.back()};
}

std::string_view Series::track() const {
    const std::size_t slash = label.find('/');
    return slash != std::string::npos && label.ends_with(kStageUnit) ? std::string_view(label).substr(0, slash) : "";
}

std::string_view Series::name() const {
    std::string_view name = label;
    if (const std::string_view its_track = track(); !its_track.empty()) {
        name.remove_prefix(its_track.size() + 1);
        name.remove_suffix(kStageUnit.size());
    }
    return name;
}

std::optional<float> Series::at(std::size_t frame) const {
    const auto place = std::lower_bound(frames.begin(), frames.end(), frame);
    if (place == frames.end() || *place != frame) return std::nullopt;
    return samples[place - frames.begin()];
}

Distribution Series::within(FrameSpan span) const {
    const auto sample_from = [&](std::size_t frame) {
        return samples.begin() + (std::lower_bound(frames.begin(), frames.end(), frame) - frames.begin());
    };
    return distribution_of({sample_from(span.first), sample_from(span.end)});
}

void TraceSummary::add(const FrameRecord& frame) {
    begin_frame({frame.number, to_milliseconds(frame.start), frame.marks});
    add_sample(std::string(kFrameTimeLabel), frame.milliseconds());
    // A new stage is listed after the one sampled before it, which must be of its own track, since a GPU lags behind.
    std::vector<Measure> by_track = frame.measures;
    std::ranges::stable_sort(by_track, {}, &Measure::track);
    for (const Measure& measure : by_track) add_sample(measure.label(), measure.value);
    for (const Measure& overlap : frame.overlaps()) add_sample(overlap.label(), overlap.value);
    for (const Measure& measure : frame.measures) {
        if (!measure.parent.empty()) nest(measure.label(), stage_label(measure.track, measure.parent));
    }
}

void TraceSummary::begin_frame(Frame frame) {
    frames_.push_back(std::move(frame));
    last_sampled_.reset();
}

void TraceSummary::add_sample(const std::string& label, double value) {
    const auto [place, is_new] = index_of_label_.try_emplace(label, series_.size());
    if (is_new) series_.push_back({.label = label, .previous = last_sampled_ ? series_[*last_sampled_].label : ""});
    Series& series = series_[*(last_sampled_ = place->second)];
    series.samples.push_back(float(value));
    series.frames.push_back(std::uint32_t(frames_.size() - 1));
}

void TraceSummary::nest(std::string_view inner, std::string_view outer) {
    const auto place = index_of_label_.find(inner);
    if (place == index_of_label_.end() || !series_[place->second].parent.empty() || outer.empty() || !find(outer))
        return;
    for (std::string_view above = outer; !above.empty(); above = find(above)->parent) {
        if (above == inner) return;
    }
    series_[place->second].parent = outer;
}

const Series* TraceSummary::find(std::string_view label) const {
    const auto place = index_of_label_.find(label);
    return place == index_of_label_.end() ? nullptr : &series_[place->second];
}

std::vector<OutlineRow> outline_of(std::span<const TraceSummary> traces) {
    std::vector<OutlineRow> rows = merged_rows(traces);
    std::ranges::stable_sort(rows, {}, [](const OutlineRow& row) {
        const std::string_view track = row.series->track();
        return std::pair(row.series->label == kFrameTimeLabel ? 0 : track.empty() ? 2 : 1, track);
    });
    std::vector<OutlineRow> outline;
    std::set<const Series*> listed;
    for (const OutlineRow& row : rows) {
        if (row.parent.empty()) append_subtree(row, rows, listed, outline);
    }
    // What remains are stages that two traces nest in opposite ways.
    for (const OutlineRow& row : rows) append_subtree({row.series, ""}, rows, listed, outline);
    return outline;
}

}  // namespace midview
