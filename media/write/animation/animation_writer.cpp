// The PictureWriter for GIF, WebP and APNG files that loop. It encodes at the end, since a palette needs the whole
// clip.
#include <webp/encode.h>
#include <webp/mux.h>

#include <cmath>
#include <random>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/still/codecs.hpp"
#include "media/write/animation/palette.hpp"
#include "media/write/file_muxer.hpp"
#include "media/write/letterbox.hpp"
#include "media/write/sink.hpp"

namespace midview {
namespace {

/// Browsers show a picture that lasts less than this many seconds for a tenth of a second.
constexpr double kShortestPicture = 0.02;
constexpr std::size_t kPaletteSamples = 1 << 16;
/// The first entry of a palette is transparent. FFmpeg's encoders use it for the pixels that have not changed, and that
/// of APNG takes a cleared picture to hold it.
constexpr int kPaletteColours = AVPALETTE_COUNT - 1;

/// Pictures of one size, which wait in a hidden file beside the output so that a long clip takes no memory.
class Clip {
public:
    explicit Clip(const std::string& output) : name_(output), file_(output) {}

    /// Adds a picture, unless it follows the last too closely. One of another size is fitted into the first's.
    void add(ImageView<const Rgb> picture, const FrameTiming& timing) {
        constexpr double kRounding = 1e-6;
        if (times_.empty()) {
            picture_ = Image<Rgb>(picture.size());
            start_ = timing.time;
        }
        const double time = timing.time - start_;
        if (times_.empty() || time - times_.back() >= kShortestPicture - kRounding) {
            letterbox(picture, picture_);
            for (int y = 0; y < size().height; ++y) file_.write(as_text(&picture_(0, y), row_bytes()));
            times_.push_back(time);
        }
        end_ = std::max(time + timing.duration, times_.back() + kShortestPicture);
    }

    int count() const { return int(times_.size()); }
    Size size() const { return picture_.size(); }
    /// Returns when a picture appears, or for count() when the last one ends.
    std::int64_t time_of(int index, int ticks_per_second) const {
        return std::llround((index < count() ? times_[index] : end_) * ticks_per_second);
    }

    /// The pixels last until the next call.
    ImageView<const Rgb> picture(int index) {
        for (int y = 0; y < size().height; ++y) {
            const std::span row(reinterpret_cast<std::uint8_t*>(&picture_(0, y)), row_bytes());
            const std::int64_t position = (std::int64_t(index) * size().height + y) * std::ssize(row);
            if (file_.read(position, row) != std::ssize(row)) throw Error("cannot read back {}", name_);
        }
        return picture_;
    }

    /// Returns the colours of random pixels from all over the clip.
    std::vector<Rgb> samples() {
        std::minstd_rand random;
        std::vector<Rgb> colours;
        for (int index = 0; index < count(); ++index) {
            const ImageView<const Rgb> pixels = picture(index);
            while (colours.size() < kPaletteSamples * (index + 1) / count()) {
                const int x = int(random() % pixels.width), y = int(random() % pixels.height);
                colours.push_back(pixels(x, y));
            }
        }
        return colours;
    }

private:
    std::size_t row_bytes() const { return size().width * sizeof(Rgb); }

    std::string name_;
    OutputFile file_;
    Image<Rgb> picture_;
    std::vector<double> times_;  ///< These and `end_` are seconds from `start_`, which is on the source's clock.
    double start_ = 0;
    double end_ = 0;
};

void write_webp(Clip& clip, const std::string& path, int quality, bool lossless) {
    constexpr int kMilliseconds = 1000;
    const auto [width, height] = clip.size();
    if (std::max(width, height) > WEBP_MAX_DIMENSION) {
        throw Error("cannot write {}: WebP holds at most {} pixels a side; use .apng", path, WEBP_MAX_DIMENSION);
    }
    const auto check = [&](int succeeded) {
        if (!succeeded) throw Error("cannot write {}: libwebp could not encode it; use .apng or .gif", path);
    };
    WebPConfig config;
    check(WebPConfigInit(&config));
    config.lossless = lossless;
    if (!lossless) config.quality = float(quality);
    const auto encoder = own<WebPAnimEncoderDelete>(WebPAnimEncoderNew(width, height, nullptr));  // It loops forever.
    for (int index = 0; index < clip.count(); ++index) {
        const ImageView<const Rgb> pixels = clip.picture(index);
        WebPPicture picture;
        check(WebPPictureInit(&picture));
        const auto releaser = own<WebPPictureFree>(&picture);
        picture.width = width;
        picture.height = height;
        picture.use_argb = true;
        check(WebPPictureImportRGB(&picture, &pixels.data->r, int(pixels.stride * sizeof(Rgb))));
        check(WebPAnimEncoderAdd(encoder.get(), &picture, int(clip.time_of(index, kMilliseconds)), &config));
    }
    check(WebPAnimEncoderAdd(encoder.get(), nullptr, int(clip.time_of(clip.count(), kMilliseconds)), nullptr));
    WebPData assembled{};
    const auto clearer = own<WebPDataClear>(&assembled);
    check(WebPAnimEncoderAssemble(encoder.get(), &assembled));
    write_whole_file(path, as_text(assembled.bytes, assembled.size));
}

/// Writes a GIF or an APNG through FFmpeg, whose name for that is `format`.
void write_with_ffmpeg(Clip& clip, const std::string& path, const char* format, bool lossless) {
    FileMuxer muxer(path, format);
    const AVCodec* codec = avcodec_find_encoder(muxer.kind().video_codec);
    if (!codec) throw Error("cannot write {}: this FFmpeg has no encoder for it; use .webp", path);
    const int ticks = muxer.is("gif") ? 100 : 1000;
    const auto encoder = ffmpeg::own(avcodec_alloc_context3(codec));
    const ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
    frame->format = encoder->pix_fmt = lossless ? AV_PIX_FMT_RGB24 : AV_PIX_FMT_PAL8;
    frame->width = encoder->width = clip.size().width;
    frame->height = encoder->height = clip.size().height;
    encoder->time_base = {1, ticks};
    ffmpeg::Options filter;
    if (lossless) filter.set("pred", "mixed");
    ffmpeg::check(avcodec_open2(encoder.get(), codec, filter.get()), "open an animation's encoder");
    ffmpeg::check(av_frame_get_buffer(frame.get(), 0), "allocate a picture");

    std::optional<Ditherer> ditherer;
    if (!lossless) {
        const std::vector<Rgb> palette = choose_palette(clip.samples(), kPaletteColours);
        const std::span entries(reinterpret_cast<std::uint32_t*>(frame->data[1]), AVPALETTE_COUNT);
        std::ranges::fill(entries, 0);
        std::ranges::transform(palette, entries.begin() + 1,
                               [](Rgb colour) { return 0xffu << 24 | colour.r << 16 | colour.g << 8 | colour.b; });
        ditherer.emplace(palette, 1);
    }

    const AVStream& stream = muxer.add_stream(*encoder);
    const std::int64_t last = clip.time_of(clip.count(), ticks) - clip.time_of(clip.count() - 1, ticks);
    muxer.set_option(muxer.is("gif") ? "loop" : "plays", "0");
    muxer.set_option("final_delay", muxer.is("gif") ? std::to_string(last) : fmt::format("{}/{}", last, ticks));
    muxer.start();
    const auto take = [&](AVPacket& packet) { muxer.write(packet, stream, encoder->time_base); };
    for (int index = 0; index < clip.count(); ++index) {
        ffmpeg::check(av_frame_make_writable(frame.get()), "allocate a picture");
        const ImageView<const Rgb> picture = clip.picture(index);
        if (ditherer) {
            ditherer->dither(picture, {frame->data[0], picture.width, picture.height, frame->linesize[0]});
        } else {
            for (int y = 0; y < picture.height; ++y) {
                std::copy_n(picture.row(y), picture.width,
                            reinterpret_cast<Rgb*>(frame->data[0] + std::ptrdiff_t(y) * frame->linesize[0]));
            }
        }
        frame->pts = clip.time_of(index, ticks);
        ffmpeg::encode(*encoder, frame.get(), take);
    }
    ffmpeg::encode(*encoder, nullptr, take);
    muxer.commit();
}

class AnimationWriter : public PictureWriter {
public:
    AnimationWriter(const std::string& path, const SinkSettings& settings, StereoTag tag)
        : path_(path),
          quality_(settings.quality),
          lossless_(settings.quality == 100 || settings.chroma == Chroma::full || tag.is_interleaved()),
          clip_(path) {}

    void write(ImageView<const Rgb> picture, const FrameTiming& timing) override { clip_.add(picture, timing); }

    void finish(bool /*with_remaining_sound*/) override {
        if (clip_.count() == 0) throw Error("{} is not written, because there was no picture for it", path_);
        encode_as(path_);
    }

    void abandon() override {
        if (clip_.count() == 0 || has_tried_) return;
        const std::string name = unused_partial_name(path_);
        encode_as(name);
        notice("the finished part is kept as {}", name);
    }

private:
    void encode_as(const std::string& name) {
        has_tried_ = true;
        const std::string extension = extension_of(name);
        if (extension == ".webp") return write_webp(clip_, name, quality_, lossless_);
        if (extension == ".gif") return write_with_ffmpeg(clip_, name, "gif", false);
        write_with_ffmpeg(clip_, name, "apng", lossless_);
    }

    std::string path_;
    int quality_;
    bool lossless_;
    Clip clip_;
    bool has_tried_ = false;
};

}  // namespace

std::unique_ptr<PictureWriter> open_animation_writer(const std::string& path, const SinkSettings& settings,
                                                     StereoTag tag) {
    ffmpeg::silence_log();
    return std::make_unique<AnimationWriter>(path, settings, tag);
}

}  // namespace midview
