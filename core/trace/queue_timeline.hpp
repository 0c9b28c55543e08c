// Times stages on a GPU queue without waiting for it: timestamps are queued with the work and read frames later.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "core/device.hpp"
#include "core/trace/collector.hpp"

namespace midview {

/// A ring of GPU timestamps, which a subclass writes and reads through CUDA or OpenGL. One thread at a time may begin
/// and end stages, and one thread, possibly another, may collect them.
class QueueTimeline {
public:
    static constexpr int kSlots = 2048;

    explicit QueueTimeline(std::string_view track_name);
    virtual ~QueueTimeline() = default;

    /// Queues the start timestamp of a stage. Returns false if the ring is full of unread timestamps; the stage is then
    /// not timed, and end() must not be called for it.
    bool begin(const char* name, std::int64_t frame);
    /// Queues the end timestamp of the innermost stage.
    void end();
    /// Submits the stages that the GPU has finished to the collector.
    void collect();
    /// Calls collect() once a frame, or when the ring is half full, because each query of the driver takes time.
    void collect_once(std::int64_t frame);

    TraceTrack track() const { return track_; }

protected:
    /// Queues a timestamp into a slot below kSlots. Slots are written, and later read, in ring order.
    virtual void write_timestamp(int slot) = 0;
    /// Returns the slot's time on the clock of trace_now(), or nothing if the GPU has not reached it. Never waits.
    virtual std::optional<TraceTime> read_timestamp(int slot) = 0;

private:
    /// The meaning of a slot's timestamp: the start of the named stage or, without a name, the end of the innermost
    /// stage.
    struct Boundary {
        const char* name = nullptr;
        std::int64_t frame = 0;
    };

    void write(Boundary boundary);

    TraceTrack track_;
    std::array<Boundary, kSlots> boundaries_;
    std::atomic<std::uint64_t> written_ = 0;
    std::atomic<std::uint64_t> read_ = 0;
    int open_count_ = 0;

    std::vector<TraceEvent> pending_stages_;
    TraceTime latest_ = 0;
    std::int64_t collected_frame_ = 0;
};

/// Returns the id of the track with a device's stages: that of its CUDA stream, or else of the calling thread.
int trace_track_of(const Device& device);

/// Returns the timeline of a CUDA device's stream, or null while that stream is being captured into a graph. This and
/// the next function exist only in a build with the toolkit.
QueueTimeline* cuda_timeline(const Device& device);
/// Collects the timelines of all CUDA streams. A CUDA failure is not thrown.
void collect_cuda_timelines();

}  // namespace midview
