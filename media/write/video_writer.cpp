// The PictureWriter for video files. It chooses the codec, tags the stream, and interleaves pictures and sound.
#include <algorithm>
#include <limits>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/video_tags.hpp"
#include "media/write/sink.hpp"
#include "media/write/sound_writer.hpp"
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
    if (!VideoEncoder::exists(codec)) {
        throw Error("cannot write {}: this FFmpeg lacks that encoder; try another --codec", path);
    }
    return codec;
}

class VideoWriter : public PictureWriter {
public:
    VideoWriter(const std::string& path, const SinkSettings& settings, const SourceInfo& source, const Device& device,
                StereoTag tag)
        : path_(path),
          config_{.codec = choose_codec(path, settings.codec),
                  .quality = settings.quality,
                  .full_chroma = settings.chroma == Chroma::automatic ? signalling_of(tag).interleaved
                                                                      : settings.chroma == Chroma::full,
                  .tag = tag,
                  .gpu = device.info().index,
                  .rate = source.rate,
                  .ticks_per_second = source.ticks_per_second},
          muxer_(path, container_of(path)->format) {
        config_.global_header = muxer_.kind().flags & AVFMT_GLOBALHEADER;
        if (settings.audio) open_sound_ = source.open_sound;
    }

    void write(ImageView<const Rgb> picture, const FrameTiming& timing) override {
        encoder_closed_ = true;
        if (!encoder_) start(picture.size(), timing.time);
        if (sound_) sound_->write_until(timing.time);
        encoder_->encode(picture, timing.time - start_, timing.duration, [&](AVPacket& packet) { take(packet); });
        end_ = timing.time + timing.duration;
        encoder_closed_ = false;
    }

    void finish(bool with_remaining_sound) override {
        if (!encoder_) throw Error("{} is not written, because there was no picture for it", path_);
        flush(with_remaining_sound ? std::numeric_limits<double>::infinity() : end_);
        muxer_.commit();
    }

    void abandon() override {
        try {
            if (encoder_ && !encoder_closed_) flush(end_);
        } catch (const Error&) {
            // The packets that are already in the container are still worth keeping.
        }
        if (has_pictures_) notice("the finished part is kept as {}", muxer_.keep_as_partial());
    }

private:
    void start(Size size, double time) {
        start_ = time;
        encoder_.emplace(path_, config_, size);
        stream_ = &muxer_.add_stream(encoder_->context());
        stream_->avg_frame_rate = encoder_->context().framerate;
        tag_stream();
        if (open_sound_) sound_.emplace(open_sound_({}), muxer_, time);
        muxer_.start();
    }

    void tag_stream() {
        const std::string_view format = muxer_.kind().name;
        if (config_.codec == hevc && (format == "mp4" || format == "mov")) {
            stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');  // Apple's players require this tag.
        }
        const StereoSignalling signalling = signalling_of(config_.tag);
        if (format == "matroska" || (format == "webm" && !signalling.interleaved)) {
            ffmpeg::check(av_dict_set(&stream_->metadata, "stereo_mode", signalling.matroska_mode, 0), "tag a video");
        }
        const Size coded{stream_->codecpar->width, stream_->codecpar->height};
        if (signalling.note) write_layout_note(muxer_.format(), *signalling.note, coded);
    }

    void take(AVPacket& packet) {
        muxer_.write(packet, *stream_, encoder_->context().time_base);
        has_pictures_ = true;
    }

    void flush(double sound_end) {
        encoder_closed_ = true;
        encoder_->flush([&](AVPacket& packet) { take(packet); });
        if (sound_) sound_->finish(sound_end);
    }

    std::string path_;
    VideoEncoder::Config config_;
    Muxer muxer_;
    decltype(SourceInfo::open_sound) open_sound_;
    std::optional<VideoEncoder> encoder_;
    std::optional<SoundWriter> sound_;
    AVStream* stream_ = nullptr;
    double start_ = 0;  ///< The start and the end are seconds on the source's clock.
    double end_ = 0;
    bool has_pictures_ = false;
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
