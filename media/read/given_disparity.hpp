// Disparity maps from files, one for each frame of a source.
#pragma once

#include <vector>

#include "media/file_names.hpp"
#include "media/source.hpp"

namespace midview {

class GivenDisparity {
public:
    /// Adds the maps to the source's files. Throws if their number cannot be that of its frames.
    GivenDisparity(const std::vector<std::string>& names, SourceInfo& source);

    /// By the frame's index.
    void attach(StereoFrame& frame) const;
    /// For a video, whose length is certain only at its end.
    void require_count(std::int64_t frames) const;

private:
    std::vector<FileSequence> eyes_;
};

}  // namespace midview
