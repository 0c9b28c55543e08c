// Sends what the window shows to a pipe, a stream or a virtual camera.
#pragma once

#include "app/window/notices.hpp"
#include "app/window/pictures/pictures.hpp"
#include "media/write/sink.hpp"

namespace midview {

/// The output's clock runs on through pauses, seeks and loops, and the window never waits for the receiver. A failure
/// becomes a notice and ends only the output.
class LiveOutput {
public:
    /// Throws if the output cannot be opened with these settings.
    LiveOutput(const std::string& output, SinkSettings settings, const SourceInfo& source, const Device& device,
               const DisplaySettings& display);

    /// Sends the shown picture if it is that of a new frame. While no frames come, which `at_rest` says, it is repeated
    /// at the source's rate. Call this after each new set of pictures, and when it is due. `now` is in seconds.
    void update(Pictures& pictures, double now, bool at_rest, Notices& notices);
    double seconds_until_due(double now) const;
    /// Silences the output. Its sound is that of the input which it was opened with, so another input needs this.
    void mute() { muted_ = true; }
    bool has_failed() const { return failed_; }

private:
    void send(Pictures& pictures, const FrameTiming& timing, Notices& notices);

    std::string name_;
    std::unique_ptr<Sink> sink_;
    double period_;
    bool muted_ = false;
    bool failed_ = false;
    bool was_lost_ = false;

    Pipeline::Input sent_frame_;
    std::int64_t sent_count_ = 0;
    double sent_at_ = 0;  ///< When the last picture was due, on the window's clock.
    double time_ = 0;     ///< That picture's time on the output's clock.
    bool is_repeating_ = false;
    bool at_rest_ = false;
};

}  // namespace midview
