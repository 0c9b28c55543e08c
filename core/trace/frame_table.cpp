#include "core/trace/frame_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace midview {
namespace {

void add_measure(FrameRecord& frame, const TraceEvent& event) {
    const bool is_stage = event.kind == TraceEvent::Kind::stage;
    const Measure measure{is_stage ? event.track.name : "", event.name, event.depth, event.start,
                          is_stage ? to_milliseconds(event.end - event.start) : event.value};
    for (Measure& earlier : frame.measures) {
        if (!earlier.is(measure)) continue;
        earlier.value = is_stage ? earlier.value + measure.value : measure.value;
        return;
    }
    // A stage is submitted after the stages nested in it, and may share their start time, so depth breaks ties.
    const auto order = [](const Measure& entry) { return std::pair(entry.start, entry.depth); };
    frame.measures.insert(std::ranges::upper_bound(frame.measures, order(measure), {}, order), measure);
}

}  // namespace

std::string Measure::label() const {
    return track.empty() ? std::string(name) : fmt::format("{}/{} ms", track, name);
}

const Measure* FrameRecord::find(std::string_view track, std::string_view name) const {
    const auto found = std::ranges::find_if(
        measures, [&](const Measure& measure) { return measure.track == track && measure.name == name; });
    return found == measures.end() ? nullptr : &*found;
}

void FrameTable::add(const TraceEvent& event) {
    // Work before the first frame, such as decoding it, counts towards that frame.
    FrameRecord* frame = record_of(std::max<std::int64_t>(event.frame, 1));
    if (!frame) return;
    switch (event.kind) {
        case TraceEvent::Kind::frame:
            frame->start = event.start;
            frame->end = std::max(frame->end, event.end);
            frame->ended = true;
            break;
        case TraceEvent::Kind::stage:
            if (event.track.name == kCudaTrack || event.track.name == kGlTrack) {
                frame->end = std::max(frame->end, event.end);
            }
            [[fallthrough]];
        case TraceEvent::Kind::counter:
            add_measure(*frame, event);
            break;
        case TraceEvent::Kind::mark:
            frame->marks.push_back(event.text);
            break;
    }
    if (frames_.size() > capacity_) evict_oldest();
}

FrameRecord* FrameTable::record_of(std::int64_t number) {
    if (number <= last_evicted_) return nullptr;
    auto place = std::ranges::lower_bound(frames_, number, {}, &FrameRecord::number);
    if (place == frames_.end() || place->number != number) {
        place = frames_.emplace(place);
        place->number = number;
    }
    return &*place;
}

void FrameTable::evict_oldest() {
    const FrameRecord oldest = std::move(frames_.front());
    frames_.pop_front();
    last_evicted_ = oldest.number;
    if (on_evict_ && oldest.ended) on_evict_(oldest);
}

void FrameTable::evict_all() {
    while (!frames_.empty()) evict_oldest();
}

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

void TraceSummary::add(const FrameRecord& frame) {
    add(kFrameTimeLabel, 0, frame.milliseconds());
    for (const Measure& measure : frame.measures) add(measure.label(), measure.depth, measure.value);
}

void TraceSummary::add(std::string_view label, int depth, double value) {
    const auto [place, is_new] = index_of_label_.try_emplace(std::string(label), series_.size());
    if (is_new) series_.push_back({place->first, depth, {}});
    series_[place->second].samples.push_back(float(value));
}

const TraceSummary::Series* TraceSummary::find(std::string_view label) const {
    const auto place = index_of_label_.find(label);
    return place == index_of_label_.end() ? nullptr : &series_[place->second];
}

}  // namespace midview
