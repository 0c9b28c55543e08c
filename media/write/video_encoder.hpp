// Encodes RGB pictures into the packets of one video stream, as tagged BT.709, or only converts their pixels.
#pragma once

#include <functional>
#include <map>

#include "media/formats/ffmpeg.hpp"
#include "media/write/sink.hpp"

namespace midview {

class VideoEncoder {
public:
    /// Describes packets that hold plain pixels.
    struct Raw {
        AVPixelFormat format;
        bool wrapped = false;  ///< A packet holds an AVFrame, as the Y4M muxer wants it.
        /// Raw YUV has no tag, and is taken for BT.601 below the size of HD. This makes it BT.601 at any size.
        bool bt601 = false;
    };

    struct Config {
        /// Returns what the settings ask for. The codec is `automatic` if they leave it to the container. Throws a
        /// UsageError if there is no such encoder, or if it makes another codec.
        static Config of(const SinkSettings& settings, const SourceInfo& source, const Device& device, StereoTag tag);

        Codec codec = Codec::h264;
        std::string encoder = "auto";  ///< This and `options` are as in SinkSettings.
        std::string options = {};
        int quality = kDefaultQuality;
        bool full_chroma = false;
        int gpu = -1;  ///< The index of the GPU whose NVENC is tried first, or -1 for none.
        double rate = 30;
        int ticks_per_second = 90000;
        bool global_header = false;
        bool low_latency = false;     ///< Each picture's packet is finished before the next picture comes.
        bool for_network = false;     ///< The bit rate is limited, and a receiver can join after every second.
        std::optional<Raw> raw = {};  ///< If this is set, nothing is compressed.
    };

    /// Returns whether the linked FFmpeg has an encoder that the configuration allows.
    static bool exists(const Config& config);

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
    Image<Rgb> fitted_;
    ffmpeg::Frame canvas_;
    ffmpeg::Frame coded_;
    std::int64_t last_timestamp_ = -1;
    std::map<std::int64_t, std::int64_t> durations_;  ///< The durations of the frames in flight, by timestamp.
};

}  // namespace midview
