// The PictureReader for video files, pipes and streams. It times the pictures, seeks exactly and detects damage.
#include <cmath>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/video_tags.hpp"
#include "media/read/damage.hpp"
#include "media/read/deinterlacer.hpp"
#include "media/read/demuxer.hpp"
#include "media/read/extras.hpp"
#include "media/read/frame_converter.hpp"
#include "media/read/video_decoder.hpp"

namespace midview {
namespace {

class VideoReader : public PictureReader {
public:
    VideoReader(std::string input, PictureBounds bounds, ReadContext& context)
        : input_(std::move(input)), bounds_(bounds), context_(context), demuxer_(open_container()) {
        choose_stream();
        start();
        origin_ = (first_timestamp_ == AV_NOPTS_VALUE ? 0 : seconds(first_timestamp_)) - context.resume_time;
        expose_tracks();
    }

    /// Reads the right eye's track of the file whose left eye `left` reads, on the same clock.
    VideoReader(const VideoReader& left, int stream)
        : input_(left.input_),
          bounds_(kOneEye),
          context_(left.context_),
          demuxer_(left.info.live ? left.demuxer_ : open_container()),
          stream_index_(stream),
          origin_(left.origin_),
          live_tracks_(left.live_tracks_) {
        start();
    }

    std::unique_ptr<PictureReader> open_right_eye() override {
        const bool tagged = !info.live && packing_tag(demuxer_->format(), stream(), *lookahead_);
        if (!eye_tracks_ || (tagged && !eye_tracks_->labelled)) return nullptr;
        if (!eye_tracks_->labelled) {
            notice("the two video tracks of {} are taken as its eyes; --layout reads one that holds both", info.name);
        }
        return std::make_unique<VideoReader>(*this, eye_tracks_->right);
    }

    std::optional<DecodedPicture> read() override {
        const ffmpeg::Frame frame = next_frame();
        if (!frame) return std::nullopt;
        DecodedPicture picture{to_raster(*frame), upright_lattice(stream(), {frame->width, frame->height})};
        const AVRational aspect = av_guess_sample_aspect_ratio(&demuxer_->format(), &stream(), frame.get());
        if (aspect.num > 0) picture.pixel_aspect = av_q2d(picture.upright.across.x == 0 ? av_inv_q(aspect) : aspect);
        picture.projection = projection_tag(stream());
        picture.time = time_;
        picture.duration = duration_;
        if (other_view_) {
            base_view_is_right_ = is_right_eye(*frame).value_or(base_view_is_right_);
            picture.second_view = to_raster(*other_view_);
            if (base_view_is_right_) std::swap(picture.raster, picture.second_view);
            return picture;
        }
        picture.tag = packing_tag(demuxer_->format(), stream(), *frame);
        picture.is_right_eye = is_right_eye(*frame);
        if (picture.tag) rows_are_eyes_ |= picture.tag->layout == Layout::rows;
        if (const std::optional<Field> kept = field_to_keep(*frame)) {
            picture.raster = deinterlacer_.deinterlace(picture.raster, *kept);
        } else {
            deinterlacer_.reset();
        }
        return picture;
    }

    void seek(std::int64_t index) override {
        // Deinterlacing compares a picture with the one before, and must give the same result after a seek.
        const bool needs_previous = interlaced_ && index > 0;
        deinterlacer_.reset();
        seek_exactly(index - needs_previous);
        if (needs_previous) read();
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

    // Opening

    std::shared_ptr<Demuxer> open_container() const { return std::make_shared<Demuxer>(input_, cancelled(), bounds_); }

    void choose_stream() {
        const bool layout_stated = context_.settings.layout != Layout::automatic;
        const std::optional<Packing> named = demuxer_->live() ? std::nullopt : packing_from_name(input_);
        rows_are_eyes_ = bounds_.both_eyes && (layout_stated ? context_.settings.layout == Layout::rows
                                                             : named && named->layout == Layout::rows);
        if (bounds_.both_eyes && !layout_stated) eye_tracks_ = eye_tracks(demuxer_->format());
        if (eye_tracks_ && !eye_tracks_->labelled && named) eye_tracks_.reset();
        if (eye_tracks_ && demuxer_->live()) demuxer_->share(eye_tracks_->left, eye_tracks_->right);

        stream_index_ = eye_tracks_ ? eye_tracks_->left
                                    : av_find_best_stream(&demuxer_->format(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
        // FFmpeg would render any text file as ANSI art.
        if (stream_index_ < 0 || stream().codecpar->codec_id == AV_CODEC_ID_ANSI) {
            throw Error("cannot read {}: it is not a picture or a video", demuxer_->name());
        }
    }

    /// Opens the decoder and decodes the first frame.
    void start() {
        const Size claimed{stream().codecpar->width, stream().codecpar->height};
        if (!claimed.empty()) require_picture_size(demuxer_->name(), claimed, bounds_);
        fill_info();
        open_decoder();
        lookahead_ = decode_instant();
        if (!lookahead_) {
            throw Error("cannot read {}: it is not a picture or a video that FFmpeg's {} decoder can read", info.name,
                        avcodec_get_name(stream().codecpar->codec_id));
        }
        first_timestamp_ = lookahead_->best_effort_timestamp;
        if (!first_field(*lookahead_)) default_field_ = first_field(stream());
        if (context_.settings.deinterlace == Deinterlace::on) default_field_ = default_field_.value_or(Field::top);
        interlaced_ = field_to_keep(*lookahead_).has_value();
    }

    void open_decoder() {
        peeked_ = next_packet();
        const AVCodecID codec = stream().codecpar->codec_id;
        multiview_ =
            bounds_.both_eyes && !eye_tracks_ && peeked_ && is_multiview(demuxer_->format(), stream(), *peeked_);
        if (multiview_ && codec == AV_CODEC_ID_H264) {
            throw Error(
                "{} is MVC (3D Blu-ray), of which FFmpeg decodes only one eye; convert it to side by side "
                "first, with an MVC decoder such as BD3D2MK3D",
                info.name);
        }
        if (multiview_ && !VideoDecoder::decodes_all_views(codec)) {
            throw Error(
                "{} is MV-HEVC (spatial video), of which this FFmpeg decodes only one eye; convert it with "
                "FFmpeg 7.1 or later: ffmpeg -i INPUT -map 0:v:vpos:left left.mp4 -map 0:v:vpos:right right.mp4",
                info.name);
        }
        const VideoDecoder::Mode mode{.low_latency = info.live && !info.download, .all_views = multiview_};
        decoder_.emplace(info.name, *stream().codecpar, stream().time_base, mode, context_);
    }

    void fill_info() {
        const AVFormatContext& format = demuxer_->format();
        const std::string_view container = format.iformat->name;
        info.name = demuxer_->name();
        info.live = demuxer_->live();
        info.download = info.live && demuxer_->is_download();
        info.still = !info.live && (container == "image2" || container.ends_with("_pipe"));
        info.video = !info.still;
        if (!is_url(input_)) info.files = {input_ == "-" ? "/dev/stdin" : input_};

        AVRational rate = stream().avg_frame_rate;
        if (rate.num <= 0 || rate.den <= 0) rate = stream().r_frame_rate;
        if (rate.num > 0 && rate.den > 0) info.rate = av_q2d(rate);
        info.ticks_per_second = stream().time_base.den;
        if (info.live && !info.download) return;
        if (info.still || stream().nb_frames > 0) {
            info.frame_count = info.still ? 1 : stream().nb_frames;
        } else if (format.duration > 0) {
            info.frame_count = std::llround(double(format.duration) / AV_TIME_BASE * info.rate);
        }
    }

    void expose_tracks() {
        const AVFormatContext& format = demuxer_->format();
        TrackOpener open = [input = input_, stream = stream_index_, origin = origin_](AVMediaType type,
                                                                                      const std::stop_token& cancel) {
            return open_file_tracks(input, type, stream, origin, cancel);
        };
        if (info.live) {
            // A reopened source reuses its LiveTracks, so that existing readers continue.
            std::shared_ptr<LiveTracks>& tracks = context_.live_tracks[input_];
            if (!tracks) tracks = std::make_shared<LiveTracks>(format);
            live_tracks_ = tracks;
            tracks->connect(TrackClock(*demuxer_, stream_index_, origin_));
            for (const ffmpeg::Packet& packet : std::exchange(early_packets_, {})) tracks->add(packet.get());
            open = [tracks](AVMediaType type, const std::stop_token&) { return tracks->open_reader(type); };
        }
        expose_sound_and_extras(info, format, origin_, open);
    }

    // Decoding

    /// Checks the size that FFmpeg's parser found, if any, before decoding. It may exceed the container's claim.
    void check_parsed_size() const {
        const AVCodecParserContext* parser = av_stream_get_parser(&stream());
        const Size parsed = parser ? Size{parser->width, parser->height} : Size{};
        if (!parsed.empty()) require_picture_size(demuxer_->name(), parsed, bounds_);
    }

    ffmpeg::Packet next_packet() {
        if (peeked_) return std::move(peeked_);
        while (ffmpeg::Packet packet = demuxer_->read_for(stream_index_)) {
            if (live_tracks_) {
                live_tracks_->add(packet.get());
            } else if (info.live && !started_) {
                early_packets_.push_back(ffmpeg::own(av_packet_clone(packet.get())));
            }
            if (packet->stream_index == stream_index_) {
                check_parsed_size();
                return packet;
            }
        }
        if (live_tracks_) live_tracks_->add(nullptr);
        return nullptr;
    }

    /// Returns the next frame, or null at the end. Damage is reported only after the decoder's remaining good frames.
    ffmpeg::Frame decode() {
        ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
        while (true) {
            const int status = decoder_->receive(*frame);
            if (status == 0) {
                if (frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT)) report_damage();
                started_ = true;
                return frame;
            }
            if (status == AVERROR_EOF || (status == AVERROR(EAGAIN) && draining_)) break;
            status == AVERROR(EAGAIN) ? feed_decoder() : report_damage();
        }
        if (damaged_ || demuxer_->ended_early(stream_index_)) report_damage();
        return nullptr;
    }

    void feed_decoder() {
        const ffmpeg::Packet packet = next_packet();
        if (packet) {
            damage_.add_packet(*packet);
            // A transport stream is flagged as corrupt where two were joined, so there the decoder has the last word.
            const bool cut_off = (packet->flags & AV_PKT_FLAG_CORRUPT) && !demuxer_->may_be_joined();
            const bool stops = started_ && !damage_.goes_on();
            const bool intact = !(cut_off && stops) && decoder_->send(packet.get()) && !cut_off;
            if (intact) return;
            if (!stops) return report_damage();
        }
        damaged_ = packet != nullptr;
        draining_ = true;
        if (!decoder_->send(nullptr)) damaged_ = true;
    }

    /// Returns the next frame of the base view, or null at the end. For MV-HEVC it also decodes `other_view_`.
    ffmpeg::Frame decode_instant() {
        ffmpeg::Frame frame = decode();
        while (frame && multiview_ && view_id(*frame)) {
            frame->best_effort_timestamp = frame->pts;  // FFmpeg's guess is misled by two frames with one timestamp.
            other_view_ = decode();
            if (other_view_ && other_view_->pts == frame->pts && view_id(*other_view_) != view_id(*frame)) break;
            report_damage();
            frame = std::move(other_view_);
        }
        return frame;
    }

    /// Returns the next frame and advances the clock. The clock runs on steadily where timestamps are missing or jump
    /// back.
    ffmpeg::Frame next_frame() {
        ffmpeg::Frame frame = lookahead_ ? std::move(lookahead_) : decode_instant();
        if (!frame) {
            damage_.finish(place());
            return nullptr;
        }
        const std::int64_t timestamp = frame->best_effort_timestamp;
        damage_.add_frame(*frame, timestamp == first_timestamp_, place());
        const double expected = clock_runs_ ? time_ + duration_ : context_.resume_time;
        const double stated = timestamp == AV_NOPTS_VALUE ? expected : seconds(timestamp) - origin_ + shift_;
        const bool joined = clock_runs_ && demuxer_->may_be_joined() && is_join(stated - time_, duration_);
        if (joined) shift_ += expected - stated;
        time_ = !clock_runs_ || (stated > time_ && !joined) ? stated : expected;
        const std::int64_t ticks = ffmpeg::duration_of(*frame);
        duration_ = ticks > 0 ? seconds(ticks) : 1 / info.rate;
        clock_runs_ = true;
        return frame;
    }

    Raster to_raster(const AVFrame& frame) {
        require_picture_size(info.name, {frame.width, frame.height}, bounds_);
        if (context_.settings.decoder == Decoder::nvdec && frame.format != AV_PIX_FMT_CUDA) {
            throw Error("--decoder nvdec: {} cannot be decoded by NVDEC on {}; use --decoder auto", info.name,
                        context_.device.info().name);
        }
        return converter_.to_raster(frame);
    }

    /// Returns nothing if the frame is not to be deinterlaced. The fields of field-sequential 3D are its eyes.
    std::optional<Field> field_to_keep(const AVFrame& frame) const {
        if (context_.settings.deinterlace == Deinterlace::off || rows_are_eyes_) return std::nullopt;
        const std::optional<Field> flagged = first_field(frame);
        return flagged ? flagged : default_field_;
    }

    /// A recording or a seek may start between key frames, so errors before the decoder's first frame are no damage.
    void report_damage() {
        if (started_) damage_.report(time_);
    }

    DamageMonitor::Place place() const {
        constexpr double kHighestInterlacedRate = 31;  // A higher rate counts the fields.
        const double period = (interlaced_ && info.rate > kHighestInterlacedRate ? 2 : 1) / info.rate;
        return {*demuxer_, period / seconds(1), time_};
    }

    // Seeking

    FrameIndex& frame_index() {
        if (!index_) index_.emplace(input_, cancelled(), stream_index_, first_timestamp_);
        return *index_;
    }

    void seek_exactly(std::int64_t index) {
        const std::optional<std::int64_t> target = index > 0 ? frame_index().timestamp_of(index) : std::nullopt;
        if (target && seek_to_timestamp(*target)) return;
        // Without usable timestamps, decode from the start and count. That is slow, but correct for any file.
        demuxer_ = open_container();
        restart_decoding();
        for (std::int64_t skipped = 0; skipped < index && next_frame(); ++skipped) {
        }
    }

    /// Seeks so that the frame at `target` is next. Some containers land after the target, and an open GOP needs the
    /// previous one, so the seek is repeated from further back until it starts early enough. Returns false on failure.
    bool seek_to_timestamp(std::int64_t target) {
        const std::int64_t second = std::llround(1 / av_q2d(stream().time_base)) + 1;
        for (std::int64_t margin = 0; target - margin > first_timestamp_; margin = std::max(4 * margin, second)) {
            if (!frame_index().seek(*demuxer_, target - margin)) return false;
            restart_decoding();
            lookahead_ = decode_instant();
            if (!lookahead_ || lookahead_->best_effort_timestamp > target || lookahead_->pict_type != AV_PICTURE_TYPE_I)
                continue;
            while (lookahead_ && lookahead_->best_effort_timestamp < target) lookahead_ = decode_instant();
            return true;
        }
        return false;
    }

    void restart_decoding() {
        decoder_->flush();
        peeked_ = nullptr;
        lookahead_ = nullptr;
        damage_.restart();
        started_ = draining_ = damaged_ = clock_runs_ = false;
        shift_ = 0;
    }

    std::string input_;
    PictureBounds bounds_;
    ReadContext& context_;
    std::shared_ptr<Demuxer> demuxer_;  ///< The readers of a live source's two tracks share it.
    int stream_index_ = 0;
    std::optional<EyeTracks> eye_tracks_;
    std::optional<VideoDecoder> decoder_;
    std::optional<FrameIndex> index_;
    ffmpeg::Packet peeked_;
    ffmpeg::Frame lookahead_;
    bool started_ = false;  ///< True once a frame has been decoded since the start or the last seek.
    bool draining_ = false;

    bool multiview_ = false;
    ffmpeg::Frame other_view_;
    bool base_view_is_right_ = false;

    FrameConverter converter_{demuxer_->name(), context_.device};
    Deinterlacer deinterlacer_{context_.device};
    bool interlaced_ = false;             ///< True if the first frame is deinterlaced.
    std::optional<Field> default_field_;  ///< The field to keep of a frame that is not flagged as interlaced.
    bool rows_are_eyes_ = false;

    DamageMonitor damage_{*demuxer_, context_.settings.skip_damage};
    bool damaged_ = false;  ///< True if the decoder is being drained because of a damaged packet.

    std::int64_t first_timestamp_ = 0;
    double origin_ = 0;  ///< The container's time, in seconds, that is 0 on the frames' clock.
    double shift_ = 0;   ///< What is added to the times of the present recording of a concatenated stream.
    double time_ = 0;
    double duration_ = 0;
    bool clock_runs_ = false;

    std::shared_ptr<LiveTracks> live_tracks_;
    std::vector<ffmpeg::Packet> early_packets_;  ///< Packets that precede the first picture, which sets `origin_`.
};

}  // namespace

std::unique_ptr<PictureReader> open_video(const std::string& input, PictureBounds bounds, ReadContext& context) {
    return std::make_unique<VideoReader>(input, bounds, context);
}

}  // namespace midview
