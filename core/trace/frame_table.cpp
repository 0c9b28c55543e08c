#include "core/trace/frame_table.hpp"

#include <algorithm>

#include "core/trace/names.hpp"

namespace midview {
namespace {

/// Bounds the work of FrameRecord::overlaps(). A real frame has far fewer runs.
constexpr std::size_t kMostStreamRuns = 1024;

void add_measure(FrameRecord& frame, const TraceEvent& event) {
    const bool is_stage = event.kind == TraceEvent::Kind::stage;
    const Measure measure{is_stage ? event.track.name : "",
                          event.name,
                          event.depth,
                          event.start,
                          is_stage ? to_milliseconds(event.end - event.start) : event.value,
                          event.track.id};
    // A stage is submitted after the stages nested in it. Streams share a track's name, so only the id tells them
    // apart.
    for (Measure& inner : frame.measures) {
        if (is_stage && inner.parent.empty() && inner.track == measure.track && inner.track_id == measure.track_id &&
            inner.depth == measure.depth + 1) {
            inner.parent = measure.name;
        }
    }
    for (Measure& earlier : frame.measures) {
        if (!earlier.is(measure)) continue;
        earlier.value = is_stage ? earlier.value + measure.value : measure.value;
        return;
    }
    // A stage may share its start time with those nested in it, so depth breaks ties.
    const auto order = [](const Measure& entry) { return std::pair(entry.start, entry.depth); };
    frame.measures.insert(std::ranges::upper_bound(frame.measures, order(measure), {}, order), measure);
}

}  // namespace

std::string stage_label(std::string_view track, std::string_view name) {
    return std::string(track).append("/").append(name).append(kStageUnit);
}

std::string Measure::label() const {
    return track.empty() ? std::string(name) : stage_label(track, name);
}

const Measure* FrameRecord::find(std::string_view track, std::string_view name) const {
    const auto found = std::ranges::find_if(
        measures, [&](const Measure& measure) { return measure.track == track && measure.name == name; });
    return found == measures.end() ? nullptr : &*found;
}

std::vector<Measure> FrameRecord::overlaps() const {
    if (stream_runs.empty()) return {};
    const int main_stream = std::ranges::max(stream_runs, {}, &StreamRun::end).track_id;
    std::vector<Measure> stages;
    for (const StreamRun& side : stream_runs) {
        if (side.track_id == main_stream) continue;
        double shared = 0;
        for (const StreamRun& run : stream_runs) {
            const TraceTime both = std::min(run.end, side.end) - std::max(run.start, side.start);
            if (run.track_id == main_stream && both > 0) shared += to_milliseconds(both);
        }
        if (shared == 0) continue;
        auto stage = std::ranges::find(stages, side.name, &Measure::name);
        if (stage == stages.end()) stage = stages.insert(stage, {trace_name::kOverlapTrack, side.name});
        stage->value += shared;
    }
    return stages;
}

void FrameTable::add(const TraceEvent& event) {
    FrameRecord* frame = record_of(frame_of(event));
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
            if (event.track.name == kCudaTrack && event.depth == 0 && frame->stream_runs.size() < kMostStreamRuns) {
                frame->stream_runs.push_back({event.name, event.track.id, event.start, event.end});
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

std::int64_t FrameTable::frame_of(const TraceEvent& event) const {
    // Work before the first frame, such as decoding it, counts towards that frame.
    if (event.frame < 1) return 1;
    // A mark between two frames, and the wait for a frame's decoding, concern the frame that follows.
    if (event.kind != TraceEvent::Kind::mark && event.name != trace_name::kDecodeWait) return event.frame;
    const auto place = std::ranges::lower_bound(frames_, event.frame, {}, &FrameRecord::number);
    const bool is_running = place != frames_.end() && place->number == event.frame && !place->ended;
    return is_running ? event.frame : event.frame + 1;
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

void FrameTable::evict_through(std::int64_t number) {
    while (!frames_.empty() && frames_.front().number <= number) evict_oldest();
    last_evicted_ = std::max(last_evicted_, number);
}

}  // namespace midview
