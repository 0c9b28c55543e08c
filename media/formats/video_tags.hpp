// What containers and bitstreams say about a video's colour, orientation and eyes.
#pragma once

#include <optional>
#include <string>

#include "media/formats/ffmpeg.hpp"
#include "media/formats/packing.hpp"

namespace midview {

/// Empty unless the samples are laid out in a way that the pixel stages read. `format` is that of the planes.
std::optional<YuvCoding> yuv_coding(const AVFrame& frame, AVPixelFormat format);

/// The frame-packing message of a decoded frame, or else the container's tag, with what our own note adds to them.
std::optional<Packing> packing_tag(const AVFormatContext& format, const AVStream& stream, const AVFrame& frame);
/// Where eyes alternate, which one the frame says it is.
std::optional<bool> is_right_eye(const AVFrame& frame);

/// The frame as the container's display matrix turns or mirrors it.
Lattice upright_lattice(const AVStream& stream, Size stored);

/// Whether the second eye is a layer of the bitstream (MVC or MV-HEVC), judging by one packet.
bool is_multiview(const AVFormatContext& format, const AVStream& stream, const AVPacket& packet);

/// Before the header is written. `size` is that of the coded pictures.
void write_layout_note(AVFormatContext& format, Layout layout, Size size);

/// Converters copy such text unread, so it counts only for pictures that still have the size that it names.
std::optional<Layout> read_layout_note(const AVFormatContext& format, Size size);

}  // namespace midview
