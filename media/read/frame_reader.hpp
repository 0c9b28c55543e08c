// The stereo frames of one source, in order, read on the calling thread.
#pragma once

#include "media/read/picture_reader.hpp"

namespace midview {

class FrameReader {
public:
    virtual ~FrameReader() = default;

    /// Empty at the end. The index and the start of a shot are left to the caller.
    virtual std::optional<DecodedFrame> read() = 0;
    /// Makes that frame the next. Only for a source that is not live.
    virtual void seek(std::int64_t index) = 0;

    /// All but the size; the layout is known once a frame has been read.
    SourceInfo info;
};

/// Both eyes in one input.
std::unique_ptr<FrameReader> open_packed(std::unique_ptr<PictureReader> pictures, const ReadContext& context,
                                         const ArrangementGuesser& guess);
/// An input for each eye, paired by time.
std::unique_ptr<FrameReader> open_paired(std::unique_ptr<PictureReader> left, std::unique_ptr<PictureReader> right);
std::unique_ptr<FrameReader> open_demo(const ReadContext& context);

/// Whichever of those the inputs call for.
std::unique_ptr<FrameReader> open_frames(const std::vector<std::string>& inputs, ReadContext& context,
                                         const ArrangementGuesser& guess);

/// Throws an Error unless two eyes have one display size.
void require_same_size(const std::string& left_name, Size left, const std::string& right_name, Size right);

}  // namespace midview
