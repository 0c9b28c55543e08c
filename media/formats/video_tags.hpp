// The metadata in which containers and bitstreams describe a video's colour, fields, orientation and eyes.
#pragma once

#include <optional>
#include <string>

#include "media/formats/ffmpeg.hpp"
#include "media/formats/packing.hpp"

namespace midview {

/// Returns how a frame's samples are coded, or nothing if YuvPixels cannot read `format`, the format of its planes.
std::optional<YuvCoding> yuv_coding(const AVFrame& frame, AVPixelFormat format);

/// Returns the packing in the frame's frame-packing SEI message, or else in the container's tag. A layout note that
/// agrees with it adds whether the eyes are full or half size.
std::optional<Packing> packing_tag(const AVFormatContext& format, const AVStream& stream, const AVFrame& frame);
/// Returns whether a frame of a frame-sequential video is the right eye, or nothing if it has no such label.
std::optional<bool> is_right_eye(const AVFrame& frame);
/// Returns which view of MV-HEVC a frame shows, or nothing if the video has only one.
std::optional<int> view_id(const AVFrame& frame);

/// The stream indices of two video tracks that hold one eye each.
struct EyeTracks {
    int left;
    int right;
    bool labelled;  ///< If false, the tracks count as eyes only because there are two and they are alike.
};
std::optional<EyeTracks> eye_tracks(const AVFormatContext& format);

/// Returns the field that was filmed first, or nothing if the frame is not flagged as interlaced.
std::optional<Field> first_field(const AVFrame& frame);
/// Returns the same as the container states it for all frames.
std::optional<Field> first_field(const AVStream& stream);

/// Returns the projection that the container's spherical-video tags state.
Projection projection_tag(const AVStream& stream);

/// Returns the lattice that rotates or mirrors a frame as the container's display matrix says.
Lattice upright_lattice(const AVStream& stream, Size stored);

/// Returns whether the stream's tags or this packet show a second eye coded as an MVC or MV-HEVC layer.
bool is_multiview(const AVFormatContext& format, const AVStream& stream, const AVPacket& packet);

inline constexpr std::string_view kLayoutNoteStart = "Midview layout ";

/// Stores a layout note, such as "Midview layout sbs 1280x720 right first", because no standard tag tells half size
/// from full, and some codecs and containers have none at all. Call it before the header is written. `size` is that of
/// the coded pictures.
void write_layout_note(AVFormatContext& format, const Packing& packing, Size size);

/// Returns the packing in the note, but only if the pictures still have the size that it names. Converters copy the
/// note unchanged when they rescale a video.
std::optional<Packing> read_layout_note(const AVFormatContext& format, Size size);

/// Returns whether players take untagged YUV of this size for BT.709, and not for BT.601.
inline bool is_high_definition(Size size) {
    return size.width >= 1280 && size.height >= 720;
}

}  // namespace midview
