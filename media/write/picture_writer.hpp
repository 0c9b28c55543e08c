// Encodes pictures into one output, on the calling thread.
#pragma once

#include "media/sink.hpp"

namespace midview {

class PictureWriter {
public:
    virtual ~PictureWriter() = default;

    virtual void write(ImageView<const Rgb> picture, const Moment& moment) = 0;
    virtual void finish(bool /*with_remaining_sound*/) {}
    /// In place of finish(), or after a failure: saves what can be saved, and says where.
    virtual void abandon() {}
};

/// Checks the name and the codec at once; the encoder starts with the first picture.
std::unique_ptr<PictureWriter> open_video_writer(const std::string& path, const SinkSettings& settings,
                                                 const SourceInfo& source, const Device& device, StereoTag tag);

}  // namespace midview
