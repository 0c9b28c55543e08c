#include "core/trace/trace.hpp"

#if MIDVIEW_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

#include "core/portable.hpp"
#include "core/trace/names.hpp"
#include "core/trace/queue_timeline.hpp"

namespace midview {
namespace {

constexpr const char* kFrameName = "frame";

std::atomic<std::int64_t> current_frame = 0;
thread_local TraceTrack this_track = new_trace_track(kCpuTrack);
thread_local int open_stages = 0;

void push_nvtx_range([[maybe_unused]] const char* name) {
#if MIDVIEW_WITH_CUDA
    nvtxRangePushA(name);
#endif
}

void pop_nvtx_range() {
#if MIDVIEW_WITH_CUDA
    nvtxRangePop();
#endif
}

}  // namespace

TraceScope::TraceScope(const char* name) : name_(name) {
    push_nvtx_range(name);
    if (!tracing()) return;
    frame_ = current_frame;
    start_ = trace_now();
    ++open_stages;
}

TraceScope::TraceScope(const Device& device, const char* name) : TraceScope(name) {
    if (!start_ || !device.is_cuda()) return;
    if constexpr (kWithCuda) {
        QueueTimeline* queue = cuda_timeline(device);
        if (queue && queue->begin(name, frame_)) queue_ = queue;
    }
}

TraceScope::TraceScope(QueueTimeline& queue, const char* name) : TraceScope(name) {
    if (!start_) return;
    queue.collect_once(frame_);
    if (queue.begin(name, frame_)) queue_ = &queue;
}

TraceScope::~TraceScope() {
    if (queue_) queue_->end();
    pop_nvtx_range();
    if (!start_) return;
    submit_trace_event({.name = name_,
                        .track = this_track,
                        .frame = frame_,
                        .start = start_,
                        .end = trace_now(),
                        .depth = --open_stages});
}

TraceFrame::TraceFrame(std::int64_t source_index) : number_(++current_frame), start_(trace_now()) {
    push_nvtx_range(kFrameName);
    trace_counter(trace_name::kSourceFrame, double(source_index));
}

TraceFrame::~TraceFrame() {
    pop_nvtx_range();
    if (!tracing()) return;
    trace_counter("GPU memory MiB", to_mib(MemoryClaim::total(Memory::gpu)));
    submit_trace_event({.kind = TraceEvent::Kind::frame,
                        .name = kFrameName,
                        .track = this_track,
                        .frame = number_,
                        .start = start_,
                        .end = trace_now()});
}

void trace_counter(const char* name, double value) {
    if (!tracing()) return;
    submit_trace_event({.kind = TraceEvent::Kind::counter,
                        .name = name,
                        .frame = current_frame,
                        .start = trace_now(),
                        .value = value});
}

void trace_mark(std::string_view text) {
#if MIDVIEW_WITH_CUDA
    nvtxMarkA(std::string(text).c_str());
#endif
    if (!tracing()) return;
    submit_trace_event(
        {.kind = TraceEvent::Kind::mark, .frame = current_frame, .start = trace_now(), .text = std::string(text)});
}

int trace_track_of([[maybe_unused]] const Device& device) {
    if constexpr (kWithCuda) {
        if (const QueueTimeline* queue = device.is_cuda() ? cuda_timeline(device) : nullptr) return queue->track().id;
    }
    return this_track.id;
}

void name_trace_track(const char* name) {
    this_track.name = name;
}

}  // namespace midview
