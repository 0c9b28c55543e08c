// Times stages on a GPU queue without waiting for it: timestamps are queued with the work and read frames later.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "core/trace/event.hpp"

namespace midview {

/// An API supplies the timestamps. One thread at a time may open stages, and one, perhaps another, may collect them.
class QueueTimeline {
public:
    static constexpr int kSlots = 2048;

    explicit QueueTimeline(std::string_view track_name);
    virtual ~QueueTimeline() = default;

    /// False if too many timestamps are still unread; the stage then goes untimed and must not be ended.
    bool begin(const char* name, std::int64_t frame);
    void end();
    /// Submits the stages that the queue has finished.
    void collect();
    /// The same, unless it has been done in this frame: asking a driver costs more than the answer is worth.
    void collect_once(std::int64_t frame);

protected:
    /// Queues the taking of a timestamp into a slot below kSlots. Slots are written and read in turn.
    virtual void write_timestamp(int slot) = 0;
    /// On the clock of trace_now(), or nothing if the queue has not come that far. Never waits.
    virtual std::optional<TraceTime> read_timestamp(int slot) = 0;

private:
    /// What a slot's timestamp means: the beginning of a stage or, without a name, the end of the innermost.
    struct Boundary {
        const char* name = nullptr;
        std::int64_t frame = 0;
    };

    void write(Boundary boundary);

    TraceTrack track_;
    std::array<Boundary, kSlots> boundaries_;
    std::atomic<std::uint64_t> written_ = 0;
    std::atomic<std::uint64_t> read_ = 0;
    int unended_ = 0;

    std::vector<TraceEvent> open_stages_;
    TraceTime latest_ = 0;
    std::int64_t collected_frame_ = 0;
};

}  // namespace midview
