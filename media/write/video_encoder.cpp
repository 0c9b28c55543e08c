#include "media/write/video_encoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "core/log.hpp"
#include "media/formats/video_tags.hpp"
#include "media/write/letterbox.hpp"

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
    const char* low_latency = "";  ///< The options that keep the encoder from holding pictures back.

    bool is_nvenc() const { return std::string_view(encoder).ends_with("_nvenc"); }
};

constexpr const char* kNvencAtOnce = "tune=ll,zerolatency=1,delay=0";
constexpr Candidate kCandidates[] = {
    {Codec::h264, "h264_nvenc", "preset=p4,rc=vbr", "cq", 51, 14, kNvencAtOnce},
    {Codec::h264, "libx264", "preset=veryfast", "crf", 51, 12, "tune=zerolatency"},
    {Codec::h264, "libopenh264", "profile=high,coder=cabac"},  // An LGPL build of FFmpeg has no x264.
    {Codec::hevc, "hevc_nvenc", "preset=p4,rc=vbr,tier=high", "cq", 51, 14, kNvencAtOnce},
    {Codec::hevc, "libx265", "preset=veryfast,x265-params='log-level=none'", "crf", 51, 14, "tune=zerolatency"},
    {Codec::av1, "av1_nvenc", "preset=p4,rc=vbr,tier=1", "cq", 51, 14},
    {Codec::av1, "libsvtav1", "preset=9", "crf", 63, 15},
    {Codec::av1, "libaom-av1", "cpu-used=8,row-mt=1", "crf", 63, 15},
    {Codec::vp9, "libvpx-vp9", "cpu-used=5,row-mt=1", "crf", 63, 15, "deadline=realtime,lag-in-frames=0"},
    {Codec::prores, "prores_ks", ""},
    {Codec::ffv1, "ffv1", "level=3"},
};

constexpr std::pair<AVCodecID, Codec> kCodecs[] = {
    {AV_CODEC_ID_H264, Codec::h264}, {AV_CODEC_ID_HEVC, Codec::hevc},     {AV_CODEC_ID_AV1, Codec::av1},
    {AV_CODEC_ID_VP9, Codec::vp9},   {AV_CODEC_ID_PRORES, Codec::prores}, {AV_CODEC_ID_FFV1, Codec::ffv1}};

bool names_a_group(const std::string& encoder) {
    return encoder == "auto" || encoder == "nvenc" || encoder == "software";
}

/// Finds an encoder by FFmpeg's name, whose "lib" may be left out.
const AVCodec* find_encoder(const std::string& name) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(name.c_str());
    return encoder ? encoder : avcodec_find_encoder_by_name(("lib" + name).c_str());
}

/// Returns the encoders that the configuration allows and FFmpeg has, in the order in which they are tried.
std::vector<Candidate> candidates_for(const VideoEncoder::Config& config) {
    if (config.raw) return {{Codec::automatic, config.raw->wrapped ? "wrapped_avframe" : "rawvideo", ""}};
    if (!names_a_group(config.encoder)) {
        const char* name = find_encoder(config.encoder)->name;
        const auto* known = std::ranges::find(kCandidates, std::string_view(name), &Candidate::encoder);
        return {known != std::end(kCandidates) ? *known : Candidate{config.codec, name, ""}};
    }
    const bool nvenc = config.encoder == "nvenc" || (config.encoder == "auto" && config.gpu >= 0);
    std::vector<Candidate> allowed;
    std::ranges::copy_if(kCandidates, std::back_inserter(allowed), [&](const Candidate& candidate) {
        return candidate.codec == config.codec && (candidate.is_nvenc() ? nvenc : config.encoder != "nvenc") &&
               avcodec_find_encoder_by_name(candidate.encoder);
    });
    return allowed;
}

/// Returns the pixel formats to try. An encoder that the user has named may take only NV12 or only RGB.
std::vector<AVPixelFormat> pixel_formats(const VideoEncoder::Config& config) {
    if (config.raw) return {config.raw->format};
    if (config.codec == Codec::ffv1) return {AV_PIX_FMT_0RGB32};
    if (config.codec == Codec::prores) return {config.full_chroma ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV422P10};
    const AVPixelFormat usual = config.full_chroma ? AV_PIX_FMT_YUV444P : AV_PIX_FMT_YUV420P;
    if (names_a_group(config.encoder)) return {usual};
    return config.full_chroma ? std::vector{usual, AV_PIX_FMT_0RGB32}
                              : std::vector{usual, AV_PIX_FMT_NV12, AV_PIX_FMT_0RGB32};
}

/// Sets what --quality means to the encoder.
void control_rate(AVCodecContext& codec, ffmpeg::Options& options, const Candidate& candidate,
                  const VideoEncoder::Config& config) {
    const double pixel_rate = double(codec.width) * codec.height * config.rate;
    codec.bit_rate = 0;
    if (candidate.quality_option) {
        const int value = candidate.worst + (candidate.best - candidate.worst) * config.quality / 100;
        options.set(candidate.quality_option, std::to_string(value));
    } else if (!config.raw && config.codec != Codec::prores && config.codec != Codec::ffv1) {
        // The one control that all encoders share is the bit rate: from 0.01 to 0.4 bits a pixel.
        codec.bit_rate = std::llround(pixel_rate * 0.01 * std::pow(40, config.quality / 100.0));
    }
    // Without a maximum rate, NVENC takes that of the lowest level that fits the pictures, such as 20 Mbit/s for HEVC,
    // whatever the quality. The upper limit is that of level 5.2 at the high tier, and of H.264's level 5.1.
    if (candidate.is_nvenc()) codec.rc_max_rate = std::llround(std::clamp(pixel_rate, 50e6, 240e6));
    if (!config.for_network) return;
    // At the default quality this is 0.15 bits a pixel, or 9 Mbit/s for 1080p30. A burst may last half a second.
    codec.rc_max_rate = std::llround(std::max(pixel_rate * 0.15, 2e6) * std::exp2((config.quality - 90) / 20.0));
    codec.rc_buffer_size = int(std::min<std::int64_t>(codec.rc_max_rate / 2, INT_MAX));
    codec.bit_rate = std::min(codec.bit_rate, codec.rc_max_rate);
    codec.gop_size = int(std::ceil(config.rate));
}

/// Adds the user's options, which override the others.
void add_user_options(ffmpeg::Options& options, const std::string& text, const AVCodecContext& codec) {
    ffmpeg::Options typed;
    if (av_dict_parse_string(typed.get(), text.c_str(), "=", ",", 0) < 0) {
        throw UsageError("--encoder-options {}: expected KEY=VALUE,KEY=VALUE", text);
    }
    // Encoders ignore a quantiser or a bit rate while a constant quality is set.
    if (av_dict_get(*typed.get(), "qp", nullptr, 0) || av_dict_get(*typed.get(), "b", nullptr, 0)) {
        for (const char* key : {"crf", "cq"})
            ffmpeg::check(av_dict_set(options.get(), key, nullptr, 0), "set an option");
    }
    for (const AVDictionaryEntry* entry = nullptr;
         (entry = av_dict_get(*typed.get(), "", entry, AV_DICT_IGNORE_SUFFIX));) {
        const auto trial = ffmpeg::own(avcodec_alloc_context3(codec.codec));
        if (const int status = av_opt_set(trial.get(), entry->key, entry->value, AV_OPT_SEARCH_CHILDREN); status < 0) {
            throw UsageError("--encoder-options: {0} does not take {1}={2}; see `ffmpeg -h encoder={0}`",
                             codec.codec->name, entry->key, entry->value);
        }
        options.set(entry->key, entry->value);
    }
}

/// Returns the opened encoder, or null if it rejects the size or the format.
ffmpeg::Owned<AVCodecContext> try_to_open(const Candidate& candidate, AVPixelFormat format,
                                          const VideoEncoder::Config& config, Size size) {
    const AVCodec* encoder = avcodec_find_encoder_by_name(candidate.encoder);
    auto codec = ffmpeg::own(avcodec_alloc_context3(encoder));
    codec->pix_fmt = format;
    const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(codec->pix_fmt);
    const bool rgb = layout.flags & AV_PIX_FMT_FLAG_RGB;
    codec->width = round_up(size.width, 1 << layout.log2_chroma_w);
    codec->height = round_up(size.height, 1 << layout.log2_chroma_h);
    codec->sample_aspect_ratio = {1, 1};
    codec->time_base = {1, config.ticks_per_second};
    codec->framerate = av_d2q(config.rate, 1001000);
    codec->color_range = rgb ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    const bool bt601 = config.raw && (config.raw->bt601 || !is_high_definition({codec->width, codec->height}));
    codec->colorspace = rgb ? AVCOL_SPC_RGB : bt601 ? AVCOL_SPC_SMPTE170M : AVCOL_SPC_BT709;
    codec->color_primaries = AVCOL_PRI_BT709;
    codec->color_trc = AVCOL_TRC_BT709;
    codec->chroma_sample_location = AVCHROMA_LOC_LEFT;
    codec->thread_count = 0;
    if (config.global_header) codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;

    ffmpeg::Options options;
    ffmpeg::check(av_dict_parse_string(options.get(), candidate.options, "=", ",", 0), "read its options");
    if (config.low_latency) {
        ffmpeg::check(av_dict_parse_string(options.get(), candidate.low_latency, "=", ",", 0), "read its options");
        codec->max_b_frames = 0;
        codec->thread_type = FF_THREAD_SLICE;
    }
    control_rate(*codec, options, candidate, config);
    if (candidate.is_nvenc() && config.gpu >= 0) options.set("gpu", std::to_string(config.gpu));
    add_user_options(options, config.options, *codec);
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
    const int* matrix = sws_getCoefficients(codec.colorspace == AVCOL_SPC_BT709 ? SWS_CS_ITU709 : SWS_CS_ITU601);
    ffmpeg::check(sws_setColorspaceDetails(converter.get(), matrix, 1, matrix, 0, 0, 1 << 16, 1 << 16),
                  "choose a colour matrix");
    return converter;
}

/// Returns the codec of the encoder that --encoder names, or `automatic` for "auto", "nvenc" and "software".
Codec codec_of(const std::string& encoder) {
    if (names_a_group(encoder)) return Codec::automatic;
    const AVCodec* found = find_encoder(encoder);
    if (!found) throw UsageError("--encoder {}: this FFmpeg has no such encoder; see `ffmpeg -encoders`", encoder);
    const auto* codec = std::ranges::find(kCodecs, found->id, &std::pair<AVCodecID, Codec>::first);
    if (codec == std::end(kCodecs)) {
        throw UsageError("--encoder {}: it makes {}, which is none of the choices of --codec", encoder,
                         avcodec_get_name(found->id));
    }
    return codec->second;
}

}  // namespace

VideoEncoder::Config VideoEncoder::Config::of(const SinkSettings& settings, const SourceInfo& source,
                                              const Device& device, StereoTag tag) {
    const Codec implied = codec_of(settings.encoder);
    if (implied != Codec::automatic && settings.codec != Codec::automatic && implied != settings.codec) {
        throw UsageError("--encoder {} makes another codec than --codec names; leave out --codec", settings.encoder);
    }
    return {
        .codec = implied == Codec::automatic ? settings.codec : implied,
        .encoder = settings.encoder,
        .options = settings.encoder_options,
        .quality = settings.quality,
        .full_chroma = settings.chroma == Chroma::automatic ? tag.is_interleaved() : settings.chroma == Chroma::full,
        .gpu = device.info().index,
        .rate = source.rate,
        .ticks_per_second = source.ticks_per_second};
}

bool VideoEncoder::exists(const Config& config) {
    return !candidates_for(config).empty();
}

VideoEncoder::VideoEncoder(const std::string& name, const Config& config, Size size) : size_(size) {
    if (config.codec == Codec::av1) setenv("SVT_LOG", "0", 0);  // SVT-AV1 prints a banner outside FFmpeg's log.
    std::vector<const char*> tried;
    for (const Candidate& candidate : candidates_for(config)) {
        tried.push_back(candidate.encoder);
        for (const AVPixelFormat format : pixel_formats(config)) {
            if (!codec_) codec_ = try_to_open(candidate, format, config, size);
        }
    }
    if (!codec_) {
        throw Error(
            "cannot write {}: {} cannot encode {}x{}{} here{}; try another --codec or --encoder, or a sequence of "
            "stills",
            name, fmt::join(tried, " and "), size.width, size.height, config.full_chroma ? " in 4:4:4" : "",
            config.options.empty() ? "" : " with those --encoder-options");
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
    if (picture.size() != size_) {
        letterbox(picture, fitted_.resize(Memory::host, size_));
        picture = fitted_;
    }
    const cv::Mat source = as_matrix(picture);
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
