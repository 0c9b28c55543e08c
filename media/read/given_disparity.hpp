// Disparity maps from files, one for each frame of a source.
#pragma once

#include <vector>

#include "media/file_names.hpp"
#include "media/read/frame_reader.hpp"

namespace midview {

class GivenDisparity {
public:
    /// Adds the maps to the source's files. Throws if their number cannot be that of its frames.
    GivenDisparity(const std::vector<std::string>& names, SourceInfo& source);

    /// The same check for a video file, whose container may not know its length. It moves the reader if it returns
    /// true.
    bool check_against_video(FrameReader& video, const FrameRange& frames) const;

    /// By the frame's index.
    void attach(DecodedFrame& frame) const;
    /// For a source whose length is certain only at its end.
    void require_count(std::int64_t frames) const;

private:
    std::vector<FileSequence> eyes_;
};

}  // namespace midview
