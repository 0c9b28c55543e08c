#include "core/trace/queue_timeline.hpp"

#include <algorithm>
#include <utility>

namespace midview {

QueueTimeline::QueueTimeline(std::string_view track_name) : track_(new_trace_track(track_name)) {}

bool QueueTimeline::begin(const char* name, std::int64_t frame) {
    // Every stage that has begun keeps a slot free for its end.
    if (written_ - read_ + open_count_ + 2 > kSlots) return false;
    write({name, frame});
    ++open_count_;
    return true;
}

void QueueTimeline::end() {
    --open_count_;
    write({});
}

void QueueTimeline::write(Boundary boundary) {
    const int slot = int(written_ % kSlots);
    boundaries_[slot] = boundary;
    write_timestamp(slot);
    ++written_;
}

void QueueTimeline::collect() {
    for (; read_ < written_; ++read_) {
        const int slot = int(read_ % kSlots);
        const std::optional<TraceTime> time = read_timestamp(slot);
        if (!time) return;
        // Resynchronising the GPU's clock can step it back slightly. Times are kept monotonic so that stages still
        // nest.
        latest_ = std::max(latest_, *time);
        if (const Boundary& boundary = boundaries_[slot]; boundary.name) {
            pending_stages_.push_back({.name = boundary.name,
                                       .track = track_,
                                       .frame = boundary.frame,
                                       .start = latest_,
                                       .depth = int(pending_stages_.size())});
        } else {
            pending_stages_.back().end = latest_;
            submit_trace_event(std::move(pending_stages_.back()));
            pending_stages_.pop_back();
        }
    }
}

void QueueTimeline::collect_once(std::int64_t frame) {
    const bool new_frame = std::exchange(collected_frame_, frame) != frame;
    if (new_frame || written_ - read_ > kSlots / 2) collect();
}

}  // namespace midview
