// Carries events from the threads that make them to whoever listens. A thread of its own reads the CUDA clocks and
// feeds the sinks, so that a frame pays only for noting times.
#pragma once

#include <span>

#include "core/trace/event.hpp"

namespace midview {

class TraceSink {
public:
    virtual ~TraceSink() = default;
    /// Called by one thread at a time, and must not throw. A GPU's stages arrive some frames late.
    virtual void record(std::span<const TraceEvent> events) = 0;
};

/// Tracing is on while one of these lives. They are made and destroyed on one thread.
class TraceSubscription {
public:
    explicit TraceSubscription(TraceSink& sink);
    TraceSubscription(const TraceSubscription&) = delete;
    TraceSubscription& operator=(const TraceSubscription&) = delete;
    /// Hands the sink all that has finished by now.
    ~TraceSubscription();

private:
    TraceSink& sink_;
};

bool tracing();
TraceTrack new_trace_track(std::string_view name);
/// Drops the event if the sinks are far behind; the counter "lost trace events" then says how many.
void submit_trace_event(TraceEvent event);

}  // namespace midview
