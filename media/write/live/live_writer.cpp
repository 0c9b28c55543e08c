// The PictureWriter for pipes and network streams. It chooses the container, sends each picture with its sound at once,
// and reconnects to a receiver that it has lost.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/write/live/live_muxer.hpp"
#include "media/write/sink.hpp"
#include "media/write/stereo_signalling.hpp"
#include "media/write/track_writer.hpp"
#include "media/write/video_encoder.hpp"

namespace midview {
namespace {

using Clock = Patience::Clock;

constexpr std::chrono::milliseconds kRetryInterval{500};
/// A receiver that is started together with Midview has this long to begin listening.
constexpr std::chrono::seconds kFirstConnectionTime{3};

struct LiveContainer {
    const char* format;
    std::vector<Codec>
        codecs;  ///< The first codec is the default. `automatic` stands for pictures that are not encoded.
    bool has_timestamps = true;  ///< A container without them has a fixed rate and no sound.
};

using enum Codec;
const LiveContainer kY4m{"yuv4mpegpipe", {automatic}, false}, kRgb{"rawvideo", {automatic}, false},
    kNut{"nut", {automatic, h264, hevc, vp9, ffv1}}, kMpegTs{"mpegts", {h264, hevc}}, kFlv{"flv", {h264}},
    kRtsp{"rtsp", {h264, hevc}};

const LiveContainer& container_for_pipe(const std::string& path, PipeFormat format) {
    const auto is = [&](PipeFormat candidate, std::string_view extension) {
        return format == PipeFormat::automatic ? extension_of(path) == extension : format == candidate;
    };
    return is(PipeFormat::rgb, ".rgb")     ? kRgb
           : is(PipeFormat::nut, ".nut")   ? kNut
           : is(PipeFormat::mpegts, ".ts") ? kMpegTs
                                           : kY4m;
}

const LiveContainer& container_for_stream(const std::string& url) {
    const std::string scheme = url.substr(0, url.find("://"));
    if (scheme == "udp" || scheme == "srt" || scheme == "tcp") return kMpegTs;
    if (scheme == "rtmp" || scheme == "rtmps") return kFlv;
    if (scheme == "rtsp" || scheme == "rtsps") return kRtsp;
    throw UsageError("cannot write {}: a stream's address starts with udp, srt, tcp, rtmp, rtmps, rtsp or rtsps",
                     shown_name(url));
}

VideoEncoder::Config encoder_config(const std::string& name, const LiveContainer& container,
                                    const SinkSettings& settings, const SourceInfo& source, const Device& device,
                                    StereoTag tag) {
    VideoEncoder::Config config = VideoEncoder::Config::of(settings, source, device, tag);
    if (config.codec == automatic) config.codec = container.codecs.front();
    if (std::ranges::count(container.codecs, config.codec) == 0) {
        throw UsageError("cannot write {}: {} does not hold that --codec{}", name, container.format,
                         container.has_timestamps ? "" : "; add --format nut or --format mpegts");
    }
    config.low_latency = true;
    if (config.codec == automatic) {
        const bool y4m = &container == &kY4m;
        config.raw = {.format = !y4m                 ? AV_PIX_FMT_RGB24
                                : config.full_chroma ? AV_PIX_FMT_YUV444P
                                                     : AV_PIX_FMT_YUV420P,
                      .wrapped = y4m};
    }
    if (!VideoEncoder::exists(config)) {
        throw Error("cannot write {}: this FFmpeg lacks that encoder; try another --codec or --encoder", name);
    }
    return config;
}

class LiveWriter : public PictureWriter {
public:
    LiveWriter(const std::string& output, const SinkSettings& settings, const SourceInfo& source, const Device& device,
               StereoTag tag)
        : output_(output),
          name_(shown_name(output)),
          is_stream_(is_url(output)),
          container_(is_stream_ ? container_for_stream(output) : container_for_pipe(output, settings.format)),
          config_(encoder_config(name_, container_, settings, source, device, tag)),
          tag_(tag) {
        if (output == "-" && isatty(STDOUT_FILENO)) {
            throw UsageError("-o - writes video to standard output, which is a terminal; pipe it into a program");
        }
        config_.for_network = is_stream_;
        if (!settings.audio || !source.open_sound) return;
        if (container_.has_timestamps) {
            open_sound_ = source.open_sound;
        } else {
            notice("the sound is left out; --format nut or mpegts carries it");
        }
    }

    void write(ImageView<const Rgb> picture, const FrameTiming& timing) override {
        if (!connection_ && !(lost_ ? reconnect(timing) : connect_first(picture.size(), timing))) return;
        try {
            send(picture, timing);
        } catch (const ReceiverLost& failure) {
            warn("{} is lost ({}); trying again until it returns", name_, failure.what());
            connection_.reset();
            lost_ = true;
        }
    }

    void finish(bool with_remaining_sound) override {
        if (lost_) throw Error("{} did not return, and has missed the end", name_);
        try {
            // A stream keeps the source's pace, so it cannot send sound that is not yet due.
            if (connection_) flush(with_remaining_sound && !is_stream_ ? HUGE_VAL : sound_end_);
        } catch (const ReceiverLost& failure) {
            throw Error("{} is lost ({}), and has missed the end", name_, failure.what());
        }
        connection_.reset();
    }

    void cancel() override { patience_.cancel(); }
    bool is_lost() const override { return lost_; }

private:
    /// What starts anew for each receiver, which needs a header and a key frame.
    struct Connection {
        std::unique_ptr<Muxer> muxer;
        std::optional<VideoEncoder> encoder;
        std::optional<TrackWriter> sound;
        AVStream* stream = nullptr;
        double start = 0;  ///< The time of the first picture.
        std::int64_t pictures = 0;
    };

    void connect(const FrameTiming& timing) {
        auto made = std::make_unique<Connection>();
        made->muxer = (is_stream_ ? open_stream_muxer : open_pipe_muxer)(output_, container_.format, patience_);
        Muxer& muxer = *made->muxer;
        config_.global_header = muxer.kind().flags & AVFMT_GLOBALHEADER;
        const AVCodecContext& encoder = made->encoder.emplace(name_, config_, size_).context();
        made->stream = &muxer.add_stream(encoder);
        made->stream->codecpar->codec_tag = encoder.codec_tag;  // For raw pictures, it names the pixel format.
        made->stream->avg_frame_rate = encoder.framerate;
        if (!container_.has_timestamps) made->stream->time_base = av_inv_q(encoder.framerate);
        tag_container(muxer, *made->stream, tag_);
        made->start = timing.time;
        if (open_sound_) made->sound.emplace(open_sound_({}), muxer, timing.sound_time.value_or(0));
        muxer.start();
        connection_ = std::move(made);
    }

    bool connect_first(Size size, const FrameTiming& timing) {
        size_ = size;
        if (&container_ == &kRgb) {
            notice("read {} with: -f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {:g}", name_, size.width,
                   size.height, config_.rate);
        }
        const Clock::time_point deadline = Clock::now() + kFirstConnectionTime;
        for (bool again = false;; again = true) {
            try {
                again ? connect_silently(timing) : connect(timing);
                return true;
            } catch (const ReceiverLost& failure) {
                if (Clock::now() > deadline) {
                    throw Error("cannot reach {}: {}; check the address, and start the receiver first", name_,
                                failure.what());
                }
            }
            std::this_thread::sleep_for(kRetryInterval);
        }
    }

    /// Connects without repeating the notices of the first attempt.
    void connect_silently(const FrameTiming& timing) {
        const LogRedirect silence([](Severity, std::string_view) {});
        connect(timing);
    }

    /// Returns whether the receiver is back. The pictures in between are dropped.
    bool reconnect(const FrameTiming& timing) {
        if (Clock::now() < next_attempt_) return false;
        try {
            connect_silently(timing);
        } catch (const ReceiverLost&) {
            next_attempt_ = Clock::now() + kRetryInterval;
            return false;
        }
        lost_ = false;
        notice("{} is back", name_);
        return true;
    }

    void send(ImageView<const Rgb> picture, const FrameTiming& timing) {
        Connection& to = *connection_;
        const double time = container_.has_timestamps ? timing.time - to.start : double(to.pictures) / config_.rate;
        if (to.sound && timing.sound_time) {
            to.sound->align(*timing.sound_time, time);
            to.sound->write_until(*timing.sound_time);
        }
        to.encoder->encode(picture, time, timing.duration, [&](AVPacket& packet) { take(packet); });
        ++to.pictures;
        if (timing.sound_time) sound_end_ = *timing.sound_time + timing.duration;
    }

    void take(AVPacket& packet) {
        const AVCodecContext& encoder = connection_->encoder->context();
        tag_packet(packet, encoder.codec_id, tag_);
        connection_->muxer->write(packet, *connection_->stream, encoder.time_base);
    }

    void flush(double sound_end) {
        connection_->encoder->flush([&](AVPacket& packet) { take(packet); });
        if (connection_->sound) connection_->sound->finish(sound_end);
    }

    std::string output_;
    std::string name_;
    bool is_stream_;
    const LiveContainer& container_;
    VideoEncoder::Config config_;
    StereoTag tag_;
    decltype(SourceInfo::open_sound) open_sound_;

    Patience patience_;
    Size size_;  ///< The first picture's size, which every connection keeps.
    std::unique_ptr<Connection> connection_;
    std::atomic<bool> lost_ = false;
    Clock::time_point next_attempt_;
    double sound_end_ = 0;
};

}  // namespace

std::unique_ptr<PictureWriter> open_live_writer(const std::string& output, const SinkSettings& settings,
                                                const SourceInfo& source, const Device& device, StereoTag tag) {
    ffmpeg::silence_log();
    return std::make_unique<LiveWriter>(output, settings, source, device, tag);
}

}  // namespace midview
