// The PictureReader for video files, pipes and streams. It times the pictures, seeks exactly and detects damage.
#include <cmath>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/video_tags.hpp"
#include "media/read/demuxer.hpp"
#include "media/read/sound.hpp"
#include "media/read/video_decoder.hpp"

namespace midview {
namespace {

class VideoReader : public PictureReader {
public:
    VideoReader(std::string input, PictureBounds bounds, ReadContext& context)
        : input_(std::move(input)), bounds_(bounds), context_(context) {
        open_container();
        info.name = demuxer_->name();
        info.live = demuxer_->live();
        open_decoder();
        lookahead_ = decode();
        if (!lookahead_) throw Error("cannot read {}: it is not a picture or a video, or it is damaged", info.name);
        first_timestamp_ = lookahead_->best_effort_timestamp;
        origin_ = (first_timestamp_ == AV_NOPTS_VALUE ? 0 : seconds(first_timestamp_)) - context.resume_time;
        fill_info();
        expose_sound();
    }

    std::optional<DecodedPicture> read() override {
        const ffmpeg::Frame frame = next_frame();
        if (!frame) return std::nullopt;
        require_picture_size(info.name, {frame->width, frame->height}, bounds_);
        DecodedPicture picture{decoder_->to_raster(*frame), upright_lattice(stream(), {frame->width, frame->height})};
        const AVRational aspect = av_guess_sample_aspect_ratio(&demuxer_->format(), &stream(), frame.get());
        if (aspect.num > 0) picture.pixel_aspect = av_q2d(picture.upright.across.x == 0 ? av_inv_q(aspect) : aspect);
        picture.tag = views_ > 1 ? Packing{Layout::frames, true} : packing_tag(demuxer_->format(), stream(), *frame);
        picture.is_right_eye = is_right_eye(*frame);
        picture.time = time_;
        picture.duration = duration_;
        return picture;
    }

    void seek(std::int64_t index) override {
        const std::optional<std::int64_t> target =
            index > 0 ? frame_index().timestamp_of(index / views_) : std::nullopt;
        if (target && seek_to_timestamp(*target)) return;
        // Without usable timestamps, decode from the start and count. That is slow, but correct for any file.
        open_container();
        restart_decoding();
        for (std::int64_t skipped = 0; skipped < index && next_frame(); ++skipped) {
        }
    }

    std::int64_t index_at(double time) override {
        const std::int64_t timestamp = std::llround((time + origin_) / av_q2d(stream().time_base));
        return frame_index().frame_at(timestamp).value_or(PictureReader::index_at(time));
    }

private:
    AVStream& stream() const { return *demuxer_->format().streams[stream_index_]; }
    double seconds(std::int64_t ticks) const { return double(ticks) * av_q2d(stream().time_base); }
    std::function<bool()> cancelled() const {
        return [&context = context_] { return context.cancelled(); };
    }

    void open_container() {
        demuxer_ = std::make_unique<Demuxer>(input_, cancelled(), bounds_);
        stream_index_ = av_find_best_stream(&demuxer_->format(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
        // FFmpeg would render any text file as ANSI art.
        if (stream_index_ < 0 || stream().codecpar->codec_id == AV_CODEC_ID_ANSI) {
            throw Error("cannot read {}: it is not a picture or a video", demuxer_->name());
        }
        const Size claimed{stream().codecpar->width, stream().codecpar->height};
        if (!claimed.empty()) require_picture_size(demuxer_->name(), claimed, bounds_);
    }

    void open_decoder() {
        peeked_ = next_packet();
        const AVCodecID codec = stream().codecpar->codec_id;
        if (bounds_.both_eyes && peeked_ && is_multiview(demuxer_->format(), stream(), *peeked_)) views_ = 2;
        if (views_ > 1 && codec == AV_CODEC_ID_H264) {
            throw Error(
                "{} is MVC (3D Blu-ray), of which FFmpeg decodes only one eye; convert it to side by side "
                "first, with an MVC decoder such as BD3D2MK3D",
                info.name);
        }
        if (views_ > 1 && !VideoDecoder::decodes_all_views(codec)) {
            throw Error(
                "{} is MV-HEVC (spatial video), of which this FFmpeg decodes only one eye; convert it with "
                "FFmpeg 7.1 or later: ffmpeg -i INPUT -map 0:v:vpos:left left.mp4 -map 0:v:vpos:right right.mp4",
                info.name);
        }
        decoder_.emplace(info.name, stream(), VideoDecoder::Mode{info.live, views_ > 1}, context_);
    }

    void fill_info() {
        const AVFormatContext& format = demuxer_->format();
        const std::string_view container = format.iformat->name;
        info.still = !info.live && (container == "image2" || container.ends_with("_pipe"));
        info.video = !info.still;
        if (!is_url(input_)) info.files = {input_ == "-" ? "/dev/stdin" : input_};

        AVRational rate = stream().avg_frame_rate;
        if (rate.num <= 0 || rate.den <= 0) rate = stream().r_frame_rate;
        if (rate.num > 0 && rate.den > 0) info.rate = av_q2d(rate) * views_;
        info.ticks_per_second = stream().time_base.den;
        if (info.live) return;
        if (info.still || stream().nb_frames > 0) {
            info.frame_count = info.still ? 1 : stream().nb_frames * views_;
        } else if (format.duration > 0) {
            info.frame_count = std::llround(double(format.duration) / AV_TIME_BASE * info.rate);
        }
    }

    void expose_sound() {
        std::vector<SoundTrack> tracks = sound_tracks(demuxer_->format());
        if (tracks.empty()) return;
        if (!info.live) {
            info.open_sound = [input = input_, origin = origin_](const std::stop_token& cancel) {
                return open_file_sound(input, origin, cancel);
            };
            return;
        }
        // A reopened source reuses its LiveSound, so that existing sound readers continue.
        std::shared_ptr<LiveSound>& sound = context_.live_sounds[input_];
        if (!sound) sound = std::make_shared<LiveSound>(std::move(tracks));
        live_sound_ = sound;
        for (ffmpeg::Packet& packet : std::exchange(early_sound_, {})) sound->add(std::move(packet), origin_);
        info.open_sound = [sound](const std::stop_token&) { return sound->open_reader(); };
    }

    /// Checks the size that FFmpeg's parser found, if any, before decoding. It may exceed the container's claim.
    void check_parsed_size() const {
        const AVCodecParserContext* parser = av_stream_get_parser(&stream());
        const Size parsed = parser ? Size{parser->width, parser->height} : Size{};
        if (!parsed.empty()) require_picture_size(demuxer_->name(), parsed, bounds_);
    }

    ffmpeg::Packet next_packet() {
        if (peeked_) return std::move(peeked_);
        while (ffmpeg::Packet packet = demuxer_->read()) {
            if (packet->stream_index == stream_index_) {
                check_parsed_size();
                return packet;
            }
            if (live_sound_) {
                live_sound_->add(std::move(packet), origin_);
            } else if (info.live && !started_) {
                early_sound_.push_back(std::move(packet));
            }
        }
        return nullptr;
    }

    /// Returns the next frame, or null at the end. Damage is reported only after the decoder's remaining good frames.
    ffmpeg::Frame decode() {
        ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
        while (true) {
            const int status = decoder_->receive(*frame);
            const bool corrupt = status == 0 && (frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT));
            if (corrupt && !tolerates_damage()) fail_as_damaged();
            if (status == 0) {
                started_ = true;
                return frame;
            }
            if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && draining_)) break;
            if (status != AVERROR(EAGAIN)) {
                if (!tolerates_damage()) fail_as_damaged();
                continue;
            }
            feed_decoder();
        }
        if ((damaged_ || demuxer_->ended_early()) && !tolerates_damage()) fail_as_damaged();
        return nullptr;
    }

    void feed_decoder() {
        const ffmpeg::Packet packet = next_packet();
        const bool cut_off = packet && (packet->flags & AV_PKT_FLAG_CORRUPT) && !tolerates_damage();
        if (packet && !cut_off && (decoder_->send(packet.get()) || tolerates_damage())) return;
        damaged_ = packet != nullptr;
        draining_ = true;
        if (!decoder_->send(nullptr)) damaged_ = true;
    }

    /// Returns whether to continue past damage. Live streams lose packets, and a recording or a seek may start between
    /// key frames, so damage is expected there. Elsewhere --skip-damage decides.
    bool tolerates_damage() {
        if (!started_ || info.live) return true;
        if (context_.settings.skip_damage && !std::exchange(warned_of_damage_, true)) {
            warn("{} is damaged near {:.2f} s; going on", info.name, time_);
        }
        return context_.settings.skip_damage;
    }

    [[noreturn]] void fail_as_damaged() const {
        throw Error("{} is damaged or truncated after {:.2f} s; --skip-damage uses what can be read", info.name, time_);
    }

    /// Returns the next frame and advances the clock. The clock runs on steadily where timestamps are missing or jump
    /// back.
    ffmpeg::Frame next_frame() {
        ffmpeg::Frame frame = lookahead_ ? std::move(lookahead_) : decode();
        if (!frame) return nullptr;
        const std::int64_t timestamp = frame->best_effort_timestamp;
        const double expected = clock_runs_ ? time_ + duration_ : context_.resume_time;
        const double stated = timestamp == AV_NOPTS_VALUE ? expected : seconds(timestamp) - origin_;
        time_ = !clock_runs_ || stated > time_ ? stated : expected;
#if LIBAVUTIL_VERSION_MAJOR >= 58
        const std::int64_t ticks = frame->duration;
#else
        const std::int64_t ticks = frame->pkt_duration;
#endif
        duration_ = ticks > 0 ? seconds(ticks) / views_ : 1 / info.rate;
        clock_runs_ = true;
        return frame;
    }

    FrameIndex& frame_index() {
        if (!index_) index_.emplace(input_, cancelled(), stream_index_, first_timestamp_);
        return *index_;
    }

    /// Seeks so that the frame at `target` is next. Some containers land after the target, and an open GOP needs the
    /// previous one, so the seek is repeated from further back until it starts early enough. Returns false on failure.
    bool seek_to_timestamp(std::int64_t target) {
        const std::int64_t second = std::llround(1 / av_q2d(stream().time_base)) + 1;
        for (std::int64_t margin = 0; target - margin > first_timestamp_; margin = std::max(4 * margin, second)) {
            if (!demuxer_->seek(stream_index_, target - margin)) return false;
            restart_decoding();
            lookahead_ = decode();
            if (!lookahead_ || lookahead_->best_effort_timestamp > target || lookahead_->pict_type != AV_PICTURE_TYPE_I)
                continue;
            while (lookahead_ && lookahead_->best_effort_timestamp < target) lookahead_ = decode();
            return true;
        }
        return false;
    }

    void restart_decoding() {
        decoder_->flush();
        peeked_ = nullptr;
        lookahead_ = nullptr;
        started_ = draining_ = damaged_ = clock_runs_ = false;
    }

    std::string input_;
    PictureBounds bounds_;
    ReadContext& context_;
    std::unique_ptr<Demuxer> demuxer_;
    int stream_index_ = 0;
    int views_ = 1;
    std::optional<VideoDecoder> decoder_;
    std::optional<FrameIndex> index_;
    ffmpeg::Packet peeked_;
    ffmpeg::Frame lookahead_;
    bool started_ = false;  ///< True once a frame has been decoded since the start or the last seek.
    bool draining_ = false;
    bool damaged_ = false;
    bool warned_of_damage_ = false;

    std::int64_t first_timestamp_ = 0;
    double origin_ = 0;  ///< The container's time, in seconds, that is 0 on the frames' clock.
    double time_ = 0;
    double duration_ = 0;
    bool clock_runs_ = false;

    std::shared_ptr<LiveSound> live_sound_;
    std::vector<ffmpeg::Packet> early_sound_;  ///< Packets that precede the first picture, which sets `origin_`.
};

}  // namespace

std::unique_ptr<PictureReader> open_video(const std::string& input, PictureBounds bounds, ReadContext& context) {
    return std::make_unique<VideoReader>(input, bounds, context);
}

}  // namespace midview
