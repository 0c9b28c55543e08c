// The PictureWriter for video files. It chooses the codec, tags the stream, and interleaves pictures, sound and
// subtitles.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/write/extras_writer.hpp"
#include "media/write/file_muxer.hpp"
#include "media/write/sink.hpp"
#include "media/write/stereo_signalling.hpp"
#include "media/write/track_writer.hpp"
#include "media/write/video_encoder.hpp"

namespace midview {
namespace {

struct Container {
    std::string_view extension;
    const char* format;
    std::array<Codec, 6> codecs;  ///< The first codec is the container's default.
};

using enum Codec;
constexpr Container kContainers[] = {
    {".mp4", "mp4", {h264, hevc, av1, vp9}}, {".m4v", "mp4", {h264, hevc, av1, vp9}},
    {".mov", "mov", {h264, hevc, prores}},   {".mkv", "matroska", {h264, hevc, av1, vp9, prores, ffv1}},
    {".webm", "webm", {vp9, av1}},           {".ts", "mpegts", {h264, hevc}},
};

const Container* container_of(const std::string& path) {
    const auto* found = std::ranges::find(kContainers, extension_of(path), &Container::extension);
    return found == std::end(kContainers) ? nullptr : found;
}

Codec choose_codec(const std::string& path, Codec wanted) {
    const Container& container = *container_of(path);
    const Codec codec = wanted == automatic ? container.codecs[0] : wanted;
    if (std::ranges::count(container.codecs, codec) == 0) {
        throw UsageError("cannot write {}: {} does not hold that --codec; .mkv holds them all", path,
                         container.extension);
    }
    return codec;
}

class VideoWriter : public PictureWriter {
public:
    VideoWriter(const std::string& path, const SinkSettings& settings, const SourceInfo& source, const Device& device,
                StereoTag tag)
        : path_(path),
          tag_(tag),
          config_(VideoEncoder::Config::of(settings, source, device, tag)),
          muxer_(path, container_of(path)->format),
          extras_(source.extras),
          metadata_(settings.metadata),
          fingerprint_(settings.fingerprint),
          resumed_(settings.resumed) {
        config_.codec = choose_codec(path, config_.codec);
        if (!VideoEncoder::exists(config_)) {
            throw Error("cannot write {}: this FFmpeg lacks that encoder; try another --codec or --encoder", path);
        }
        config_.global_header = muxer_.kind().flags & AVFMT_GLOBALHEADER;
        if (settings.audio) open_sound_ = source.open_sound;
        if (settings.subtitles && extras_) open_subtitles_ = extras_->open_subtitles;
    }

    void write(ImageView<const Rgb> picture, const FrameTiming& timing) override {
        if (is_in_resumed_film(timing.time)) return;
        encoder_closed_ = true;
        if (!encoder_) start(picture.size(), timing.time);
        for (TrackWriter& tracks : tracks_) tracks.write_until(timing.time);
        encoder_->encode(picture, timing.time - start_, timing.duration, [&](AVPacket& packet) { take(packet); });
        end_ = timing.time + timing.duration;
        encoder_closed_ = false;
    }

    void finish(bool with_remaining_sound) override {
        if (!encoder_) throw Error("{} is not written, because there was no picture for it", path_);
        const double end = with_remaining_sound ? HUGE_VAL : end_;
        flush(end);
        close_chapters(end);
        muxer_.commit();
        std::error_code failure;
        if (resumed_) std::filesystem::remove(resumed_->path, failure);
        if (failure) warn("cannot delete {}: {}", resumed_->path, failure.message());
    }

    void abandon() override {
        try {
            if (encoder_ && !encoder_closed_) flush(end_);
        } catch (const Error&) {
            // The packets that are already in the container are still worth keeping.
        }
        if (!has_new_pictures_) return;
        close_chapters(end_);
        const std::string name = resumed_ ? resumed_->path : unused_partial_name(path_);
        muxer_.close_as(name);
        notice("the finished part is kept as {}", name);
    }

private:
    /// Where frames of the source are damaged and skipped, an export resumes a few frames early.
    bool is_in_resumed_film(double time) const {
        constexpr double kRounding = 0.001;
        return resumed_ && resumed_->frames > 0 && time < resumed_->start + resumed_->last_time + kRounding;
    }

    void start(Size size, double time) {
        start_ = resumed_ ? resumed_->start : time;
        encoder_.emplace(path_, config_, size);
        const AVCodecContext& encoder = encoder_->context();
        stream_ = &muxer_.add_stream(encoder);
        stream_->avg_frame_rate = encoder.framerate;
        if (config_.codec == hevc && (muxer_.is("mp4") || muxer_.is("mov"))) {
            stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');  // Apple's players require this tag.
        }
        tag_container(muxer_, *stream_, tag_);
        if (!fingerprint_.empty()) write_fingerprint(muxer_, *stream_, fingerprint_, encoder);
        if (open_sound_) tracks_.emplace_back(open_sound_({}), muxer_, start_);
        if (open_subtitles_) tracks_.emplace_back(open_subtitles_(), muxer_, start_);
        if (extras_) add_extras(*extras_, metadata_, muxer_);
        muxer_.start();

        if (!resumed_) return;
        // The sound and the subtitles come from the source again, so they have no seam.
        copy_partial_film(*resumed_, encoder, [&](AVPacket& packet) {
            for (TrackWriter& tracks : tracks_)
                tracks.write_until(start_ + double(packet.pts) * av_q2d(encoder.time_base));
            mux(packet);
        });
    }

    void take(AVPacket& packet) {
        tag_packet(packet, encoder_->context().codec_id, tag_);
        mux(packet);
        has_new_pictures_ = true;
    }

    void mux(AVPacket& packet) {
        // At a variable rate, a new encoder's first decoding times may precede the last of a resumed film.
        if (resumed_) packet.dts = last_decoding_time_ = std::max(packet.dts, last_decoding_time_ + 1);
        muxer_.write(packet, *stream_, encoder_->context().time_base);
    }

    void flush(double tracks_end) {
        encoder_closed_ = true;
        encoder_->flush([&](AVPacket& packet) { take(packet); });
        for (TrackWriter& tracks : tracks_) tracks.finish(tracks_end);
    }

    void close_chapters(double end) {
        if (extras_) add_chapters(*std::exchange(extras_, nullptr), muxer_, start_, std::max(end, start_));
    }

    std::string path_;
    StereoTag tag_;
    VideoEncoder::Config config_;
    FileMuxer muxer_;
    decltype(SourceInfo::open_sound) open_sound_;
    decltype(Extras::open_subtitles) open_subtitles_;
    std::shared_ptr<const Extras> extras_;
    MetadataSettings metadata_;
    std::string fingerprint_;
    std::optional<PartialFilm> resumed_;

    std::optional<VideoEncoder> encoder_;
    std::vector<TrackWriter> tracks_;
    AVStream* stream_ = nullptr;
    double start_ = 0;  ///< The start and the end are seconds on the source's clock.
    double end_ = 0;
    std::int64_t last_decoding_time_ = INT64_MIN;
    bool has_new_pictures_ = false;
    bool encoder_closed_ = false;  ///< True after a flush, or after a failure in the middle of a picture.
};

}  // namespace

bool is_video_name(const std::string& path) {
    return container_of(path) != nullptr;
}

std::unique_ptr<PictureWriter> open_video_writer(const std::string& path, const SinkSettings& settings,
                                                 const SourceInfo& source, const Device& device, StereoTag tag) {
    ffmpeg::silence_log();
    return std::make_unique<VideoWriter>(path, settings, source, device, tag);
}

}  // namespace midview
