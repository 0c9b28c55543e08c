// Times OpenGL passes for the trace: `TraceScope scope(timeline, "warp")`.
#pragma once

#include <array>

#include "core/gl/context.hpp"
#include "core/trace/queue_timeline.hpp"

namespace midview::gl {

/// A timeline belongs to the context that is current when it is made.
class Timeline final : public QueueTimeline {
public:
    Timeline() : QueueTimeline(kGlTrack) {}
    /// Waits for the stages that are still queued, so that a trace holds its last frames.
    ~Timeline() override;

private:
    void write_timestamp(int slot) override;
    std::optional<TraceTime> read_timestamp(int slot) override;

    std::array<Handle<Kind::query>, kSlots> queries_;
    TraceTime clock_offset_ = 0;
    TraceTime clock_set_at_ = 0;
};

}  // namespace midview::gl
