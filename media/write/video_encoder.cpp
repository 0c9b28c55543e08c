#include "media/write/video_encoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/log.hpp"

namespace midview {
namespace {

struct Candidate {
    Codec codec;
    const char* encoder;
    const char* options;
    /// The name of the encoder's option that --quality sets, and its values at qualities 0 and 100.
    const char* quality_option = nullptr;
    int worst = 0;
    int best = 0;

    bool is_nvenc() const { return std::string_view(encoder).ends_with("_nvenc"); }
};

constexpr Candidate kCandidates[] = {
    {Codec::h264, "h264_nvenc", "preset=p4,rc=vbr", "cq", 51, 14},
    {Codec::h264, "libx264", "preset=veryfast", "crf", 51, 12},
    {Codec::hevc, "hevc_nvenc", "preset=p4,rc=vbr", "cq", 51, 14},
    {Codec::hevc, "libx265", "preset=veryfast,x265-params='log-level=none'", "crf", 51, 14},
    {Codec::av1, "av1_nvenc", "preset=p4,rc=vbr", "cq", 51, 14},
    {Codec::av1, "libsvtav1", "preset=9", "crf", 63, 15},
    {Codec::av1, "libaom-av1", "cpu-used=8,row-mt=1", "crf", 63, 15},
    {Codec::vp9, "libvpx-vp9", "cpu-used=5,row-mt=1", "crf", 63, 15},
    {Codec::prores, "prores_ks", ""},
    {Codec::ffv1, "ffv1", "level=3"},
};

AVPixelFormat pixel_format(const VideoEncoder::Config& config) {
    if (config.codec == Codec::ffv1) return AV_PIX_FMT_0RGB32;
    if (config.codec == Codec::prores) return config.full_chroma ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV422P10;
    return config.full_chroma ? AV_PIX_FMT_YUV444P : AV_PIX_FMT_YUV420P;
}

/// Returns the opened encoder, or null if it is missing or rejects the size or the format.
ffmpeg::Owned<AVCodecContext> try_to_open(const Candidate& candidate, const VideoEncoder::Config& config, Size size) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(candidate.encoder);
    if (!encoder || (candidate.is_nvenc() && config.gpu < 0)) return nullptr;
    auto codec = ffmpeg::own(avcodec_alloc_context3(encoder));
    const bool rgb = config.codec == Codec::ffv1;
    codec->pix_fmt = pixel_format(config);
    const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(codec->pix_fmt);
    codec->width = round_up(size.width, 1 << layout.log2_chroma_w);
    codec->height = round_up(size.height, 1 << layout.log2_chroma_h);
    codec->sample_aspect_ratio = {1, 1};
    codec->time_base = {1, config.ticks_per_second};
    codec->framerate = av_d2q(config.rate, 1001000);
    codec->color_range = rgb ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    codec->colorspace = rgb ? AVCOL_SPC_RGB : AVCOL_SPC_BT709;
    codec->color_primaries = AVCOL_PRI_BT709;
    codec->color_trc = AVCOL_TRC_BT709;
    codec->chroma_sample_location = AVCHROMA_LOC_LEFT;
    codec->bit_rate = 0;
    codec->thread_count = 0;
    if (config.global_header) codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;

    ffmpeg::Options options;
    ffmpeg::check(av_dict_parse_string(options.get(), candidate.options, "=", ",", 0), "read its options");
    if (candidate.quality_option) {
        const int value = candidate.worst + (candidate.best - candidate.worst) * config.quality / 100;
        options.set(candidate.quality_option, std::to_string(value));
    }
    if (candidate.is_nvenc()) options.set("gpu", std::to_string(config.gpu));
    if (avcodec_open2(codec.get(), encoder, options.get()) < 0) return nullptr;
    return codec;
}

ffmpeg::Frame new_frame(const AVCodecContext& codec, AVPixelFormat format) {
    ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
    frame->format = format;
    frame->width = codec.width;
    frame->height = codec.height;
    ffmpeg::check(av_frame_get_buffer(frame.get(), 0), "allocate a picture");
    return frame;
}

ffmpeg::Owned<SwsContext> new_converter(const AVCodecContext& codec) {
    auto converter = ffmpeg::own(sws_alloc_context());
    const std::pair<const char*, int> settings[] = {{"srcw", codec.width},
                                                    {"srch", codec.height},
                                                    {"src_format", AV_PIX_FMT_RGB24},
                                                    {"dstw", codec.width},
                                                    {"dsth", codec.height},
                                                    {"dst_format", codec.pix_fmt},
                                                    {"dst_h_chr_pos", 0},
                                                    {"sws_flags", SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP},
                                                    {"threads", 0}};
    for (const auto& [key, value] : settings) {
        ffmpeg::check(av_opt_set_int(converter.get(), key, value, 0), "set up a colour conversion");
    }
    ffmpeg::check(sws_init_context(converter.get(), nullptr, nullptr), "set up a colour conversion");
    if (codec.colorspace == AVCOL_SPC_RGB) return converter;
    const int* bt709 = sws_getCoefficients(SWS_CS_ITU709);
    ffmpeg::check(sws_setColorspaceDetails(converter.get(), bt709, 1, bt709, 0, 0, 1 << 16, 1 << 16), "choose BT.709");
    return converter;
}

/// Attaches stereo side data, which H.264 encoders turn into a frame-packing message that survives in any container.
void mark_stereo(AVFrame& frame, StereoTag tag) {
    if (tag == StereoTag::none) return;
    AVStereo3D* stereo = av_stereo3d_create_side_data(&frame);
    if (!stereo) throw std::bad_alloc();
    stereo->type = signalling_of(tag).frame_packing;
}

}  // namespace

bool VideoEncoder::exists(Codec codec) {
    return std::ranges::any_of(kCandidates, [&](const Candidate& candidate) {
        return candidate.codec == codec && avcodec_find_encoder_by_name(candidate.encoder);
    });
}

VideoEncoder::VideoEncoder(const std::string& name, const Config& config, Size size) : size_(size) {
    if (config.codec == Codec::av1) setenv("SVT_LOG", "0", 0);  // SVT-AV1 prints a banner outside FFmpeg's log.
    for (const Candidate& candidate : kCandidates) {
        if (candidate.codec == config.codec && !codec_) codec_ = try_to_open(candidate, config, size);
    }
    if (!codec_) {
        throw Error(
            "cannot write {}: no encoder of that codec takes {}x{}; try another --codec, or a sequence of stills", name,
            size.width, size.height);
    }
    if (Size{codec_->width, codec_->height} != size) {
        notice("{} is padded from {}x{} to {}x{}, because its codec needs even sides", name, size.width, size.height,
               codec_->width, codec_->height);
    }
    converter_ = new_converter(*codec_);
    canvas_ = new_frame(*codec_, AV_PIX_FMT_RGB24);
    coded_ = new_frame(*codec_, codec_->pix_fmt);
    coded_->color_range = codec_->color_range;
    coded_->colorspace = codec_->colorspace;
    coded_->color_primaries = codec_->color_primaries;
    coded_->color_trc = codec_->color_trc;
    mark_stereo(*coded_, config.tag);
}

void VideoEncoder::encode(ImageView<const Rgb> picture, double time, double duration,
                          const ffmpeg::PacketHandler& take) {
    place_on_canvas(picture);
    ffmpeg::check(av_frame_make_writable(coded_.get()), "allocate a picture");
    ffmpeg::check(sws_scale_frame(converter_.get(), coded_.get(), canvas_.get()), "convert a picture");
    const int ticks = codec_->time_base.den;
    coded_->pts = last_timestamp_ = std::max<std::int64_t>(std::llround(time * ticks), last_timestamp_ + 1);
    durations_[coded_->pts] = std::llround(duration * ticks);
    send(coded_.get(), take);
}

void VideoEncoder::flush(const ffmpeg::PacketHandler& take) {
    send(nullptr, take);
}

void VideoEncoder::place_on_canvas(ImageView<const Rgb> picture) {
    cv::Mat source(picture.height, picture.width, CV_8UC3, const_cast<Rgb*>(picture.data),
                   picture.stride * sizeof(Rgb));
    if (picture.size() != size_) {
        const double scale = std::min(double(size_.width) / picture.width, double(size_.height) / picture.height);
        const cv::Size fitted(std::max(cvRound(picture.width * scale), 1),
                              std::max(cvRound(picture.height * scale), 1));
        const cv::Point corner((size_.width - fitted.width) / 2, (size_.height - fitted.height) / 2);
        cv::Mat framed = cv::Mat::zeros(size_.height, size_.width, CV_8UC3);
        cv::resize(source, framed({corner, fitted}), fitted, 0, 0, scale < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
        source = framed;
    }
    const cv::Mat canvas(canvas_->height, canvas_->width, CV_8UC3, canvas_->data[0], canvas_->linesize[0]);
    cv::copyMakeBorder(source, canvas, 0, canvas.rows - source.rows, 0, canvas.cols - source.cols,
                       cv::BORDER_REPLICATE);
}

void VideoEncoder::send(const AVFrame* frame, const ffmpeg::PacketHandler& take) {
    ffmpeg::encode(*codec_, frame, [&](AVPacket& packet) {
        // Encoders drop frame durations, but the container needs that of the last frame.
        if (const auto entry = durations_.extract(packet.pts)) packet.duration = entry.mapped();
        take(packet);
    });
}

}  // namespace midview
