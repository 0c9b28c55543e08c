// The work that the reading thread does on each frame before the frame is queued.
#pragma once

#include <vector>

#include "core/pool.hpp"
#include "media/file_names.hpp"
#include "media/read/cut_detector.hpp"
#include "media/read/framing/framing.hpp"
#include "media/read/reader.hpp"

namespace midview {

/// The disparity maps that --disparity names, one file for each frame and eye.
class ExternalDisparity {
public:
    /// Adds the maps to `source.files`. Throws an Error if their number differs from a known number of frames.
    ExternalDisparity(const std::vector<std::string>& names, SourceInfo& source);

    /// Checks the number of maps against a video file by seeking, since its container may not know its length. Returns
    /// whether it moved the reader.
    bool check_against_video(FrameReader& video, const FrameRange& frames) const;

    /// Reads the maps for `frame.index` into the frame.
    void attach(DecodedFrame& frame) const;
    /// Throws an Error unless each eye has exactly `frames` maps.
    void require_count(std::int64_t frames) const;

private:
    std::vector<FileSequence> eyes_;
};

/// Reads frames, applies --frames, the framing and --swap-eyes, detects cuts and attaches external disparity. It must
/// be created and used on one thread.
class FrameProducer {
public:
    FrameProducer(std::vector<std::string> inputs, const SourceSettings& settings, const Device& device,
                  ArrangementGuesser guess, std::stop_token stop);

    /// Returns the source's description, which is complete once a frame has been produced.
    SourceInfo info() const;

    /// Returns the next frame, or null at the end of the source or of --frames.
    std::shared_ptr<DecodedFrame> produce();
    void seek(std::int64_t index);

    /// Returns whether a live source that has ended or failed can be reopened. Standard input cannot, and neither can a
    /// download of known length, which would only start again.
    bool can_reopen() const;
    /// Reopens the source. Frame numbers and times continue from the last frame. Throws if the source is absent.
    void reopen();

private:
    bool past_range() const;
    void copy_to_pinned(DecodedFrame& frame);

    std::vector<std::string> inputs_;
    ArrangementGuesser guess_;
    ReadContext context_;
    std::unique_ptr<FrameReader> reader_;
    ExternalDisparity external_disparity_;
    std::optional<EyeFraming> framing_;  ///< Settled on the first frame.
    CutDetector cuts_;
    Pool<Buffer> staging_;
    bool live_;
    bool finite_;
    Size eye_;
    Projection projection_;
    std::int64_t next_index_ = 0;
    double end_time_ = 0;
    bool continues_ = false;  ///< True if the next frame directly follows the last one produced.
};

}  // namespace midview
