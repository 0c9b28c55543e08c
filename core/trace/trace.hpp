// Marks the stages of a frame for the timing panel, trace files and profilers. All of it is nearly free until
// something listens (core/trace/collector.hpp), and safe from any thread. Names must be literals.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/device.hpp"

namespace midview {

class QueueTimeline;

/// Spans a stage. Scopes nest and never wait for the GPU.
class TraceScope {
public:
    /// Work on the calling thread.
    explicit TraceScope(const char* name);
    /// Also the work that is queued on the device while the scope lasts.
    TraceScope(const Device& device, const char* name);
    /// The same for a queue that only the calling thread can read, such as a GL context.
    TraceScope(QueueTimeline& queue, const char* name);
    TraceScope(const TraceScope&) = delete;
    TraceScope& operator=(const TraceScope&) = delete;
    ~TraceScope();

private:
    const char* name_;
    std::int64_t frame_ = 0;
    std::int64_t start_ = 0;  ///< 0 while nothing listens.
    QueueTimeline* queue_ = nullptr;
};

/// Spans one turn of the loop that makes pictures. Frames are numbered from 1 as they begin, and whatever starts on any
/// thread before the next one belongs to this one.
class TraceFrame {
public:
    /// Which of the source's frames it shows; a window may show one many times.
    explicit TraceFrame(std::int64_t source_index);
    TraceFrame(const TraceFrame&) = delete;
    TraceFrame& operator=(const TraceFrame&) = delete;
    ~TraceFrame();

private:
    std::int64_t number_;
    std::int64_t start_;
};

/// The name should end in the unit, if there is one.
void trace_counter(const char* name, double value);
/// Something that happened, such as a change of a setting.
void trace_mark(std::string_view text);
/// Names the calling thread's track, which is "CPU" otherwise.
void name_trace_track(const char* name);

}  // namespace midview
