// Decides which frame of a source is shown: play, pause, step, seek and loop, at the source's own rate.
#pragma once

#include <memory>

#include "media/read/source.hpp"

namespace midview {

/// No method waits for the source. Times are in seconds on any steady clock.
class Playback {
public:
    using Frame = std::shared_ptr<const DecodedFrame>;

    enum class Pace {
        real_time,    ///< Frames that are too late are dropped.
        every_frame,  ///< Late frames are shown late.
        unpaced,      ///< Each frame is due as soon as it is decoded.
    };

    bool loop = true;
    bool playing = true;

    Playback(std::unique_ptr<Source> source, FrameRange range);

    /// Advances to the frame that is due, if there is one. If the source fails, this pauses and rethrows.
    void update(double now, Pace pace);
    /// Returns how long update() need not be called.
    double seconds_until_due(double now) const;

    /// Pauses or resumes. Resuming at the end starts again from the first frame.
    void toggle_pause();
    /// Pauses, and moves by that many frames.
    void step(int frames);
    void seek(std::int64_t index);
    /// Releases the source, and keeps the frame that is shown.
    void close();

    /// Returns the frame that is shown, or null until the first is decoded.
    const Frame& frame() const { return frame_; }
    /// Returns the number of the frame that is shown or, during a seek, of its target.
    std::int64_t index() const { return seek_target_.value_or(frame_ ? frame_->index : range_.first); }
    bool seeking() const { return seek_target_.has_value(); }
    bool ended() const { return !next_ && source_->ended() && !(loop && can_seek()); }
    bool can_seek() const { return !info().live && !info().still; }
    std::int64_t first_index() const { return range_.first; }
    /// Returns nothing for a source without a known end.
    std::optional<std::int64_t> last_index() const;

    const SourceInfo& info() const { return source_->info(); }
    std::vector<std::string> take_warnings() { return source_->take_warnings(); }
    bool stalled() const { return source_->stalled(); }
    std::int64_t dropped() const { return dropped_ + source_->dropped(); }

private:
    void advance(double now, Pace pace);
    void take_due_frames(double now, Pace pace);
    const Frame& next_frame();
    double due_time(const DecodedFrame& frame) const { return *origin_ + frame.time; }

    std::unique_ptr<Source> source_;
    FrameRange range_;
    Frame frame_;
    Frame next_;
    std::optional<std::int64_t> seek_target_;
    std::optional<double> origin_;  ///< The clock's time at the source's time 0. Empty while paused.
    std::int64_t dropped_ = 0;
};

}  // namespace midview
