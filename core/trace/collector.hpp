// Trace events, and the collector that carries them from any thread to the subscribed sinks. The collector's own thread
// reads the CUDA timestamps and calls the sinks, so that a frame pays only for recording times.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace midview {

/// A time in nanoseconds on std::chrono::steady_clock. GPU timestamps are converted to that clock too.
using TraceTime = std::int64_t;

inline TraceTime trace_now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double to_milliseconds(TraceTime time) {
    return double(time) * 1e-6;
}

inline constexpr std::string_view kCpuTrack = "CPU";
inline constexpr std::string_view kCudaTrack = "CUDA";
inline constexpr std::string_view kGlTrack = "GL";

/// A track is one thread or one GPU queue. Tracks may share a name, but each has its own id.
struct TraceTrack {
    std::string_view name;
    int id = 0;
};

struct TraceEvent {
    enum class Kind { frame, stage, counter, mark };

    Kind kind = Kind::stage;
    std::string_view name = {};
    TraceTrack track = {};
    std::int64_t frame = 0;
    TraceTime start = 0;
    TraceTime end = 0;
    int depth = 0;          ///< For a stage, the number of stages on its track that enclose it.
    double value = 0;       ///< A counter's value.
    std::string text = {};  ///< A mark's text.
};

class TraceSink {
public:
    virtual ~TraceSink() = default;
    /// Receives a batch of events. It is called by one thread at a time and must not throw. The stages of a GPU queue
    /// arrive some frames late.
    virtual void record(std::span<const TraceEvent> events) = 0;
};

/// Subscribes a sink for this object's lifetime. Tracing is on while any subscription exists. All subscriptions must be
/// made and destroyed on one thread.
class TraceSubscription {
public:
    explicit TraceSubscription(TraceSink& sink);
    TraceSubscription(const TraceSubscription&) = delete;
    TraceSubscription& operator=(const TraceSubscription&) = delete;
    /// Delivers every event that has finished by now, then unsubscribes.
    ~TraceSubscription();

private:
    TraceSink& sink_;
};

/// Returns whether any sink is subscribed.
bool tracing();
TraceTrack new_trace_track(std::string_view name);
/// Queues an event for the sinks. If the queue is full, the event is dropped and counted in "lost trace events".
void submit_trace_event(TraceEvent event);

}  // namespace midview
