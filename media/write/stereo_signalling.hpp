// Marks a video as stereo in each place where players look: the container, the bitstream and the layout note.
#pragma once

#include "media/write/muxer.hpp"
#include "media/write/sink.hpp"

namespace midview {

/// Writes Matroska's stereo mode or MP4's stereo box where they can express the tag, and always the layout note. Call
/// it before the header is written.
void tag_container(Muxer& muxer, AVStream& video, StereoTag tag);

/// Adds a frame-packing SEI message to an H.264 or HEVC key frame in Annex B form, and leaves other packets alone. No
/// encoder is asked for the message, because FFmpeg passes it to x264 only, and even there only with the left eye
/// first.
void tag_packet(AVPacket& packet, AVCodecID codec, StereoTag tag);

}  // namespace midview
