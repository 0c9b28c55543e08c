// The card's video engine, as FFmpeg reaches it.
#pragma once

#include "core/device.hpp"
#include "media/ffmpeg.hpp"

namespace midview {

/// An FFmpeg device that decodes in our CUDA context and on our stream, so that frames need no copy between contexts.
/// Null if this FFmpeg or the driver has no NVDEC. The device must be current on this thread, and outlive the result.
ffmpeg::Owned<AVBufferRef> open_nvdec(const Device& device);

}  // namespace midview
