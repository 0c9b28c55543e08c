// Implements QueueTimeline with CUDA events.
#include <map>
#include <memory>
#include <mutex>

#include "core/cuda.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/trace/queue_timeline.hpp"

namespace midview {
namespace {

// No launch or copy can be queued this fast, so two boundaries this close have no work between them.
constexpr TraceTime kAdjacentNanoseconds = 1200;
// CUDA returns elapsed times as float milliseconds, which resolve microseconds only up to a few seconds.
constexpr TraceTime kAnchorLifeNanoseconds = 2'000'000'000;

class TimedEvent {
public:
    cudaError_t record(cudaStream_t stream) {
        if (!event_) {
            cudaEvent_t made = nullptr;
            if (const cudaError_t status = cudaEventCreate(&made); status != cudaSuccess) return status;
            event_.reset(made);
        }
        return cudaEventRecord(event_.get(), stream);
    }
    cudaEvent_t get() const { return event_.get(); }

private:
    struct Release {
        void operator()(cudaEvent_t event) const { check_cuda_release(cudaEventDestroy(event), "an event"); }
    };
    std::unique_ptr<CUevent_st, Release> event_;
};

/// Converts CUDA events to host time. The reference point is an anchor event on an idle stream, which completes at once
/// however busy the other streams are.
class GpuClock {
public:
    explicit GpuClock(const Device& device) : idle_(device.sibling()) { set_anchor(); }

    std::optional<TraceTime> time_of(const TimedEvent& event) {
        if (trace_now() - anchor_time_ > kAnchorLifeNanoseconds) set_anchor();
        // The event is queried first, because compute-sanitizer reports "not ready" from any other call as an error.
        const cudaError_t status = cudaEventQuery(event.get());
        if (status == cudaErrorNotReady) return std::nullopt;
        check_cuda(status, "cudaEventQuery");
        float milliseconds = 0;
        MIDVIEW_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, anchor_.get(), event.get()));
        return anchor_time_ + TraceTime(double(milliseconds) * 1e6);
    }

private:
    void set_anchor() {
        MIDVIEW_CUDA_CHECK(cudaSetDevice(idle_.info().index));
        MIDVIEW_CUDA_CHECK(anchor_.record(idle_.stream()));
        idle_.synchronize();
        anchor_time_ = trace_now();
    }

    Device idle_;
    TimedEvent anchor_;
    TraceTime anchor_time_ = 0;
};

class StreamTimeline final : public QueueTimeline {
public:
    explicit StreamTimeline(const Device& device)
        : QueueTimeline(kCudaTrack), stream_(device.stream()), clock_(device) {}

private:
    // Recording an event costs the GPU microseconds, so the end of one stage and the start of the next share one. This
    // function runs in destructors and must not throw; a broken stream also fails its next checked call.
    void write_timestamp(int slot) override {
        Slot& entry = slots_[slot];
        entry.repeats_previous = trace_now() - last_write_ < kAdjacentNanoseconds;
        if (!entry.repeats_previous) entry.repeats_previous = entry.event.record(stream_) != cudaSuccess;
        last_write_ = trace_now();
    }

    std::optional<TraceTime> read_timestamp(int slot) override {
        if (!slots_[slot].repeats_previous) last_read_ = clock_.time_of(slots_[slot].event);
        return last_read_;
    }

    struct Slot {
        TimedEvent event;
        bool repeats_previous = false;
    };

    cudaStream_t stream_;
    GpuClock clock_;
    std::array<Slot, kSlots> slots_;
    TraceTime last_write_ = 0;
    std::optional<TraceTime> last_read_;
};

// The collector reads the timelines only while this flag is set. Otherwise it could construct them before the CUDA
// runtime, so that they were destroyed after it, or read them at exit when they are gone.
std::atomic<bool> any_timeline = false;
std::mutex collecting;

/// The timelines of all streams. Entries are never removed, so a new stream at an old one's address continues its
/// track.
struct Timelines {
    ~Timelines() {
        const std::lock_guard lock(collecting);
        any_timeline = false;
    }

    std::mutex mutex;
    std::map<std::pair<int, cudaStream_t>, StreamTimeline> by_stream;
};

Timelines& timelines() {
    static Timelines instance;
    return instance;
}

}  // namespace

QueueTimeline* cuda_timeline(const Device& device) {
    cudaStreamCaptureStatus capture{};
    MIDVIEW_CUDA_CHECK(cudaStreamIsCapturing(device.stream(), &capture));
    if (capture != cudaStreamCaptureStatusNone) return nullptr;

    const std::lock_guard lock(timelines().mutex);
    any_timeline = true;
    return &timelines().by_stream.try_emplace({device.info().index, device.stream()}, device).first->second;
}

void collect_cuda_timelines() {
    const std::lock_guard collecting_lock(collecting);
    if (!any_timeline) return;
    std::vector<QueueTimeline*> all;
    {
        const std::lock_guard lock(timelines().mutex);
        for (auto& [stream, timeline] : timelines().by_stream) all.push_back(&timeline);
    }
    try {
        // In the default mode, waiting for the anchor would invalidate a graph that another thread is capturing.
        cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
        MIDVIEW_CUDA_CHECK(cudaThreadExchangeStreamCaptureMode(&mode));
        for (QueueTimeline* timeline : all) timeline->collect();
    } catch (const DeviceLost&) {
        // The thread that makes the frames gets the same error, and reports it.
    } catch (const Error& failure) {
        static std::once_flag once;
        std::call_once(once, [&] { warn("the trace has no more CUDA times: {}", failure.what()); });
    }
}

}  // namespace midview
