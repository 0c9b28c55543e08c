#include "api/stage_timer.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "core/trace/queue_timeline.hpp"

namespace midview {
namespace {

/// Each engine has a thread of its own, and the collector takes subscriptions from one at a time.
std::mutex subscribing;

}  // namespace

StageTimer::StageTimer() {
    const std::lock_guard lock(subscribing);
    subscription_.emplace(static_cast<TraceSink&>(*this));
}

StageTimer::~StageTimer() {
    const std::lock_guard lock(subscribing);
    subscription_.reset();
}

std::string StageTimer::take_times(const std::vector<Device>& streams) {
    for (const Device& stream : streams) stream.synchronize();
    {
        // The end of a subscription delivers every stage that has finished.
        const std::lock_guard lock(subscribing);
        subscription_.emplace(static_cast<TraceSink&>(*this));
    }
    std::set<int> tracks;
    for (const Device& stream : streams) tracks.insert(trace_track_of(stream));
    const std::lock_guard lock(mutex_);
    nlohmann::json times = nlohmann::json::object();
    for (const int track : tracks) {
        for (const auto& [stage, milliseconds] : times_by_track_[track]) times[std::string(stage)] = milliseconds;
    }
    times_by_track_.clear();
    return times.dump();
}

void StageTimer::record(std::span<const TraceEvent> events) {
    const std::lock_guard lock(mutex_);
    for (const TraceEvent& event : events) {
        if (event.kind != TraceEvent::Kind::stage) continue;
        times_by_track_[event.track.id][event.name] += to_milliseconds(event.end - event.start);
    }
}

}  // namespace midview
