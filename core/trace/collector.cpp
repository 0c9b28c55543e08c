#include "core/trace/collector.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/portable.hpp"
#include "core/trace/queue_timeline.hpp"

namespace midview {
namespace {

constexpr std::size_t kMaxQueuedEvents = 1 << 15;
constexpr std::chrono::milliseconds kDeliveryPeriod{50};

std::atomic<bool> has_subscribers = false;

class Collector {
public:
    void submit(TraceEvent event) {
        const std::lock_guard lock(queued_mutex_);
        if (queued_.size() < kMaxQueuedEvents) {
            queued_.push_back(std::move(event));
        } else {
            ++lost_;
        }
    }

    void add(TraceSink& sink) {
        const std::lock_guard lock(sinks_mutex_);
        deliver();  // A new sink must not receive earlier events.
        sinks_.push_back(&sink);
        has_subscribers = true;
        if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
    }

    void remove(TraceSink& sink) {
        std::unique_lock lock(sinks_mutex_);
        deliver();
        std::erase(sinks_, &sink);
        if (!sinks_.empty()) return;
        has_subscribers = false;
        lock.unlock();
        thread_ = {};
    }

private:
    void run(const std::stop_token& stop) {
        std::condition_variable_any timer;
        std::unique_lock lock(sinks_mutex_);
        while (!timer.wait_for(lock, stop, kDeliveryPeriod, [&] { return stop.stop_requested(); })) deliver();
    }

    void deliver() {
        if constexpr (kWithCuda) collect_cuda_timelines();
        std::size_t lost = 0;
        {
            const std::lock_guard lock(queued_mutex_);
            std::swap(queued_, batch_);
            lost = std::exchange(lost_, 0);
        }
        if (batch_.empty()) return;
        if (lost > 0) {
            batch_.push_back({.kind = TraceEvent::Kind::counter,
                              .name = "lost trace events",
                              .frame = batch_.back().frame,
                              .start = trace_now(),
                              .value = double(lost)});
        }
        for (TraceSink* sink : sinks_) sink->record(batch_);
        batch_.clear();
    }

    std::mutex queued_mutex_;
    std::vector<TraceEvent> queued_;
    std::size_t lost_ = 0;

    std::mutex sinks_mutex_;
    std::vector<TraceSink*> sinks_;
    std::vector<TraceEvent> batch_;
    std::jthread thread_;
};

/// The collector is never destroyed, because a static Engine in a user's program ends its subscription after the
/// statics that were made later than it.
Collector& collector() {
    static Collector& instance = *new Collector;
    return instance;
}

}  // namespace

TraceSubscription::TraceSubscription(TraceSink& sink) : sink_(sink) {
    collector().add(sink);
}

TraceSubscription::~TraceSubscription() {
    collector().remove(sink_);
}

bool tracing() {
    return has_subscribers.load(std::memory_order_relaxed);
}

TraceTrack new_trace_track(std::string_view name) {
    static std::atomic<int> count = 0;
    return {name, ++count};
}

void submit_trace_event(TraceEvent event) {
    collector().submit(std::move(event));
}

}  // namespace midview
