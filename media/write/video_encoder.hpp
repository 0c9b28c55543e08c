// What a StereoTag is called in each of the places where a video can carry it.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "media/formats/ffmpeg.hpp"
#include "media/write/sink.hpp"

namespace midview {

struct StereoMarks {
    AVStereo3DType message = AV_STEREO3D_2D;  ///< In the bitstream.
    const char* matroska_mode = nullptr;
    std::optional<Layout> note = {};  ///< See media/formats/video_tags.hpp.
    bool interleaved = false;
};

constexpr StereoMarks marks_of(StereoTag tag) {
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
            return {.message = AV_STEREO3D_LINES, .matroska_mode = "row_interleaved_lr", .interleaved = true};
        case StereoTag::columns:
            return {.message = AV_STEREO3D_COLUMNS, .matroska_mode = "col_interleaved_lr", .interleaved = true};
        case StereoTag::checkerboard:
            return {.message = AV_STEREO3D_CHECKERBOARD, .matroska_mode = "checkerboard_lr", .interleaved = true};
    }
    return {};
}

class VideoEncoder {
public:
    struct Request {
        Codec codec = Codec::h264;
        int quality = kDefaultQuality;
        bool full_chroma = false;
        StereoTag tag = StereoTag::none;
        int card = -1;  ///< Whose NVENC is tried first; -1 for none.
        double rate = 30;
        int ticks_per_second = 90000;
        bool global_header = false;
    };

    /// Whether the linked FFmpeg has any encoder for it.
    static bool exists(Codec codec);

    /// Takes the first encoder that opens. Odd sides are padded where chroma is halved. `name` is for messages.
    VideoEncoder(const std::string& name, const Request& request, Size size);

    const AVCodecContext& context() const { return *codec_; }

    /// Times are in seconds from the video's start. A picture of another size is fitted, with black bars.
    void encode(ImageView<const Rgb> picture, double time, double duration, const ffmpeg::PacketTaker& take);
    void flush(const ffmpeg::PacketTaker& take);

private:
    void place_on_canvas(ImageView<const Rgb> picture);
    void send(const AVFrame* frame, const ffmpeg::PacketTaker& take);

    Size size_;
    ffmpeg::Owned<AVCodecContext> codec_;
    ffmpeg::Owned<SwsContext> converter_;
    ffmpeg::Frame canvas_;
    ffmpeg::Frame coded_;
    std::int64_t last_timestamp_ = -1;
    std::map<std::int64_t, std::int64_t> durations_;  ///< By timestamp, of the frames inside the encoder.
};

}  // namespace midview
