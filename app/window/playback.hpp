// Decides which frame of a source is on show: play, pause, step, seek and loop, at the source's own rate.
#pragma once

#include <memory>

#include "media/read/source.hpp"

namespace midview {

/// Never waits for the source. Times are in seconds on any steady clock.
class Playback {
public:
    using Frame = std::shared_ptr<const DecodedFrame>;

    enum class Pace {
        real_time,    ///< Frames that are too late are dropped.
        every_frame,  ///< Late frames are shown late.
        flat_out,     ///< Each frame is due as soon as it is decoded.
    };

    bool loop = true;
    bool playing = true;

    Playback(std::unique_ptr<Source> source, FrameRange range);

    /// Moves on to the frame that is due, if there is one. Throws the source's failures, after which it is paused.
    void update(double now, Pace pace);
    /// How long update() can be left alone.
    double seconds_until_due(double now) const;

    /// At the end, playing starts again from the beginning.
    void toggle_pause();
    /// Pauses, too.
    void step(int frames);
    void seek(std::int64_t index);
    /// Lets go of the source, and keeps the frame that is on show.
    void close();

    /// Null until the first is decoded.
    const Frame& frame() const { return frame_; }
    /// The frame on show, or the one that is being sought.
    std::int64_t index() const { return sought_.value_or(frame_ ? frame_->index : range_.first); }
    bool seeking() const { return sought_.has_value(); }
    bool ended() const { return !upcoming_ && source_->ended() && !(loop && can_seek()); }
    bool can_seek() const { return !info().live && !info().still; }
    std::int64_t first_index() const { return range_.first; }
    /// Empty for an endless source.
    std::optional<std::int64_t> last_index() const;

    const SourceInfo& info() const { return source_->info(); }
    bool stalled() const { return source_->stalled(); }
    std::int64_t dropped() const { return dropped_ + source_->dropped(); }

private:
    void advance(double now, Pace pace);
    void take_due_frames(double now, Pace pace);
    const Frame& upcoming();
    double due_time(const DecodedFrame& frame) const { return *origin_ + frame.time; }

    std::unique_ptr<Source> source_;
    FrameRange range_;
    Frame frame_;
    Frame upcoming_;
    std::optional<std::int64_t> sought_;
    std::optional<double> origin_;  ///< When the source's time 0 is due. Empty while paused.
    std::int64_t dropped_ = 0;
};

}  // namespace midview
