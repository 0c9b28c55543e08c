// Finds the frames that a video has lost, and tells the user of damage.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "media/read/demuxer.hpp"

namespace midview {

/// FFmpeg's demuxers skip damaged data, and its decoders skip damaged packets, without failing. So this class compares
/// the frames that come out with the packets that went in, and with the rate and the length that the file states.
/// Certain damage is an Error unless the reading goes on; all other findings are warnings.
class DamageMonitor {
public:
    /// Where the reader is. `period` is the time that a frame usually lasts, in the stream's time base, and `time` is
    /// that of the last good frame, in seconds.
    struct Place {
        const Demuxer& input;
        double period;
        double time;
    };

    DamageMonitor(const Demuxer& input, bool skip_damage);

    bool goes_on() const { return goes_on_; }
    /// Reports certain damage after `time`, in seconds.
    void report(double time);

    void add_packet(const AVPacket& packet);
    /// Reports what was lost since the previous frame, or before the frame if it is the input's first.
    void add_frame(const AVFrame& frame, bool is_first, const Place& place);
    /// Reports what was lost after the last frame.
    void finish(const Place& place);
    /// Forgets the packets and frames so far, as a seek requires.
    void restart();

private:
    void check_start(std::int64_t timestamp, const Place& place);
    void check_gap(std::int64_t timestamp, const Place& place);
    int undecoded(double from, double to, double period) const;
    void warn_of_missing(double time, double frames, const char* cause);
    void warn_once(double time, const std::string& message);

    std::string name_;
    bool goes_on_;
    std::set<double> warnings_;  ///< The times of the warnings so far.

    std::multiset<std::int64_t> packets_;  ///< The timestamps of the packets whose frames are still due.
    std::optional<std::int64_t> previous_;
    std::int64_t previous_duration_ = 0;
    int explained_errors_ = 0;  ///< How many of the demuxer's errors have been reported.
    bool lost_packets_ = false;
    bool had_gap_ = false;
};

}  // namespace midview
