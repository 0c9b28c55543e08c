// Encodes RGB pictures into the packets of one video stream, as tagged BT.709.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "media/formats/ffmpeg.hpp"
#include "media/write/sink.hpp"

namespace midview {

/// How a StereoTag is signalled in each of the places where a video can carry it.
struct StereoSignalling {
    AVStereo3DType frame_packing = AV_STEREO3D_2D;  ///< The type in the bitstream's frame-packing SEI message.
    const char* matroska_mode = nullptr;
    std::optional<Layout> note = {};  ///< The layout for write_layout_note().
    bool interleaved = false;
};

constexpr StereoSignalling signalling_of(StereoTag tag) {
    switch (tag) {
        case StereoTag::none:
            break;
        case StereoTag::side_by_side:
            return {AV_STEREO3D_SIDEBYSIDE, "left_right", Layout::sbs};
        case StereoTag::half_side_by_side:
            return {AV_STEREO3D_SIDEBYSIDE, "left_right", Layout::half_sbs};
        case StereoTag::top_bottom:
            return {AV_STEREO3D_TOPBOTTOM, "top_bottom", Layout::tb};
        case StereoTag::half_top_bottom:
            return {AV_STEREO3D_TOPBOTTOM, "top_bottom", Layout::half_tb};
        case StereoTag::rows:
            return {.frame_packing = AV_STEREO3D_LINES, .matroska_mode = "row_interleaved_lr", .interleaved = true};
        case StereoTag::columns:
            return {.frame_packing = AV_STEREO3D_COLUMNS, .matroska_mode = "col_interleaved_lr", .interleaved = true};
        case StereoTag::checkerboard:
            return {.frame_packing = AV_STEREO3D_CHECKERBOARD, .matroska_mode = "checkerboard_lr", .interleaved = true};
    }
    return {};
}

class VideoEncoder {
public:
    struct Config {
        Codec codec = Codec::h264;
        int quality = kDefaultQuality;
        bool full_chroma = false;
        StereoTag tag = StereoTag::none;
        int gpu = -1;  ///< The index of the GPU whose NVENC is tried first, or -1 for none.
        double rate = 30;
        int ticks_per_second = 90000;
        bool global_header = false;
    };

    /// Returns whether the linked FFmpeg has an encoder for `codec`.
    static bool exists(Codec codec);

    /// Uses the first encoder that opens. Odd sides are padded where chroma is subsampled. `name` is for messages.
    VideoEncoder(const std::string& name, const Config& config, Size size);

    const AVCodecContext& context() const { return *codec_; }

    /// Encodes a picture and passes finished packets to `take`. Times are in seconds from the video's start. A picture
    /// of another size is scaled to fit, with black bars.
    void encode(ImageView<const Rgb> picture, double time, double duration, const ffmpeg::PacketHandler& take);
    void flush(const ffmpeg::PacketHandler& take);

private:
    void place_on_canvas(ImageView<const Rgb> picture);
    void send(const AVFrame* frame, const ffmpeg::PacketHandler& take);

    Size size_;
    ffmpeg::Owned<AVCodecContext> codec_;
    ffmpeg::Owned<SwsContext> converter_;
    ffmpeg::Frame canvas_;
    ffmpeg::Frame coded_;
    std::int64_t last_timestamp_ = -1;
    std::map<std::int64_t, std::int64_t> durations_;  ///< The durations of the frames in flight, by timestamp.
};

}  // namespace midview
