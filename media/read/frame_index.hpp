// The timestamp of each frame of a video file, so that a frame's number means the same at any rate and after any seek.
#pragma once

#include <optional>
#include <vector>

#include "media/read/demuxer.hpp"

namespace midview {

/// Reads packets, without decoding them, and only as far as it is asked.
class FrameIndex {
public:
    /// `first` is the timestamp of frame 0.
    FrameIndex(const std::string& input, std::function<bool()> cancelled, int stream, std::int64_t first);

    /// Of that frame, or one tick past the last. Empty if the packets lack timestamps.
    std::optional<std::int64_t> timestamp_of(std::int64_t frame);
    /// The last frame that starts at or before the timestamp.
    std::optional<std::int64_t> frame_at(std::int64_t timestamp);

private:
    bool scan_packet();

    Demuxer demuxer_;
    int stream_;
    std::vector<std::int64_t> timestamps_;  ///< Sorted.
    bool usable_ = true;
};

}  // namespace midview
