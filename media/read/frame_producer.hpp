// Disparity maps from files, one for each frame of a source.
#pragma once

#include <vector>

#include "core/pool.hpp"
#include "media/file_names.hpp"
#include "media/read/cut_detector.hpp"
#include "media/read/reader.hpp"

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

/// Made and used on one thread.
class FrameProducer {
public:
    FrameProducer(std::vector<std::string> inputs, const SourceSettings& settings, const Device& device,
                  ArrangementGuesser guess, std::stop_token stop);

    /// Complete once a frame has been produced.
    SourceInfo info() const;

    /// Null at the end of the source or of --frames.
    std::shared_ptr<DecodedFrame> produce();
    void seek(std::int64_t index);

    /// Whether a live source that has ended or failed may come back. Standard input does not.
    bool may_return() const;
    /// Opens it again, its numbers and times going on from the last frame. Throws if it is not there.
    void reopen();

private:
    bool past_range() const;
    void stage(DecodedFrame& frame);

    std::vector<std::string> inputs_;
    ArrangementGuesser guess_;
    ReadContext context_;
    std::unique_ptr<FrameReader> reader_;
    GivenDisparity given_;
    CutDetector cuts_;
    Pool<Buffer> staging_;
    bool live_;
    Size eye_;
    std::int64_t next_index_ = 0;
    double end_time_ = 0;
    bool continues_ = false;  ///< The next frame follows the last one produced.
};

}  // namespace midview
