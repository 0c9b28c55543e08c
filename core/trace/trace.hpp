// Annotates the stages of a frame for the timing page, trace files and NVTX profilers. Every call is safe from any
// thread, and nearly free until a sink subscribes (core/trace/collector.hpp). Names must be string literals.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/device.hpp"

namespace midview {

class QueueTimeline;

/// Times a stage, from construction to destruction. Scopes nest, and never wait for the GPU.
class TraceScope {
public:
    /// Times the work of the calling thread.
    explicit TraceScope(const char* name);
    /// Times the calling thread, and the work that is queued on `device` during the scope.
    TraceScope(const Device& device, const char* name);
    /// Times the calling thread, and a GPU queue that only this thread can read, such as a GL context.
    TraceScope(QueueTimeline& queue, const char* name);
    TraceScope(const TraceScope&) = delete;
    TraceScope& operator=(const TraceScope&) = delete;
    ~TraceScope();

private:
    const char* name_;
    std::int64_t frame_ = 0;
    std::int64_t start_ = 0;  ///< The start time, or 0 if tracing was off then.
    QueueTimeline* queue_ = nullptr;
};

/// Times one iteration of the loop that makes pictures. Frames are numbered from 1 as they begin. A stage on any thread
/// belongs to the frame that began last before it.
class TraceFrame {
public:
    /// `source_index` is the input frame that is shown. A window may show the same one many times.
    explicit TraceFrame(std::int64_t source_index);
    TraceFrame(const TraceFrame&) = delete;
    TraceFrame& operator=(const TraceFrame&) = delete;
    ~TraceFrame();

private:
    std::int64_t number_;
    std::int64_t start_;
};

/// Records a value for the current frame. The name should end in the value's unit, if it has one.
void trace_counter(const char* name, double value);
/// Records an instant event, such as a change of a setting.
void trace_mark(std::string_view text);
/// Names the calling thread's track, which is "CPU" otherwise.
void name_trace_track(const char* name);

}  // namespace midview
