// The still formats that are left to FFmpeg: GIF, BMP, PNM, TGA, JPEG 2000, JPEG XL, DPX, OpenEXR and others.
#include <opencv2/imgproc.hpp>

#include "media/file_names.hpp"
#include "media/formats/still/codecs.hpp"
#include "media/read/demuxer.hpp"

namespace midview {
namespace {

ffmpeg::Frame first_frame(const StillFile& file) {
    Demuxer demuxer(
        file.path, [] { return false; }, file.bounds);
    const int index = av_find_best_stream(&demuxer.format(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
    const AVCodecParameters* stream = index >= 0 ? demuxer.format().streams[index]->codecpar : nullptr;
    // FFmpeg goes by the extension where it recognises no content, and would render any text as ANSI art.
    if (!stream || stream->codec_id == AV_CODEC_ID_ANSI) throw file.unrecognised();
    const bool has_header = stream->width > 0 && stream->height > 0;
    if (has_header) file.require_size(stream->width, stream->height);
    const AVCodec* decoder = avcodec_find_decoder(stream->codec_id);
    if (!decoder) throw file.unsupported(fmt::format("{}, with this FFmpeg,", avcodec_get_name(stream->codec_id)));

    const auto codec = ffmpeg::own(avcodec_alloc_context3(decoder));
    ffmpeg::check(avcodec_parameters_to_context(codec.get(), stream), "set up a decoder");
    codec->max_pixels = max_decoded_pixels(file.bounds);
    ffmpeg::Options options;
    options.set("apply_trc", "iec61966_2_1");  // OpenEXR holds linear light.
    int status = avcodec_open2(codec.get(), decoder, options.get());
    ffmpeg::Packet packet = demuxer.read();
    while (packet && packet->stream_index != index) packet = demuxer.read();
    if (status >= 0 && packet) status = avcodec_send_packet(codec.get(), packet.get());
    if (status >= 0) status = avcodec_send_packet(codec.get(), nullptr);
    ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
    if (status >= 0) status = avcodec_receive_frame(codec.get(), frame.get());

    if (status == AVERROR_PATCHWELCOME || status == AVERROR(ENOSYS)) {
        throw file.unsupported(fmt::format("this kind of {}", decoder->long_name ? decoder->long_name : decoder->name));
    }
    if (status < 0) throw has_header ? file.damaged("FFmpeg cannot decode its pixels") : file.unrecognised();
    file.require_size(frame->width, frame->height);
    return frame;
}

}  // namespace

StoredPicture decode_with_ffmpeg(const StillFile& file) {
    const ffmpeg::Frame frame = first_frame(file);
    const auto format = AVPixelFormat(frame->format);
    const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
    const bool deep = layout.comp[0].depth > 8, alpha = layout.flags & AV_PIX_FMT_FLAG_ALPHA;
    const bool grey = format == AV_PIX_FMT_GRAY16BE || format == AV_PIX_FMT_GRAY16LE;
    const AVPixelFormat wanted = grey   ? AV_PIX_FMT_GRAY16
                                 : deep ? (alpha ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB48)
                                        : (alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24);
    const ffmpeg::Owned<SwsContext> scaler(
        sws_getContext(frame->width, frame->height, format, frame->width, frame->height, wanted,
                       SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, nullptr, nullptr, nullptr));
    if (!scaler) throw file.unsupported(fmt::format("the pixel format {}", layout.name));
    if (frame->color_range != AVCOL_RANGE_UNSPECIFIED) {
        const int* matrix = sws_getCoefficients(frame->colorspace);
        // The result is ignored, because the call fails for RGB input, which needs no matrix.
        sws_setColorspaceDetails(scaler.get(), matrix, frame->color_range == AVCOL_RANGE_JPEG, matrix, 1, 0, 1 << 16,
                                 1 << 16);
    }

    constexpr int kPadding = 64;  // swscale writes whole SIMD vectors.
    const cv::Mat padded(frame->height, round_up(frame->width, kPadding) + kPadding,
                         CV_MAKETYPE(deep ? CV_16U : CV_8U, grey ? 1 : 3 + alpha));
    std::uint8_t* const planes[4] = {padded.data};
    const int pitches[4] = {int(padded.step)};
    ffmpeg::check(sws_scale(scaler.get(), frame->data, frame->linesize, 0, frame->height, planes, pitches),
                  "convert a picture");

    StoredPicture picture;
    picture.samples = padded.colRange(0, frame->width);
    if (grey) picture.model = StoredPicture::Model::grey;
    picture.raw_words = layout.comp[0].depth == 16;
    if (const AVFrameSideData* profile = av_frame_get_side_data(frame.get(), AV_FRAME_DATA_ICC_PROFILE)) {
        picture.profile = as_text(profile->data, profile->size);
    }
    picture.set_colour_codes(frame->color_primaries, frame->color_trc);
    return picture;
}

bool has_one_frame(const std::string& path) {
    try {
        Demuxer demuxer(path, [] { return false; });
        return !demuxer.read() || !demuxer.read();
    } catch (const Error&) {
        return true;  // Decoding the file reports the cause.
    }
}

std::string encode_with_ffmpeg(const PictureToWrite& picture) {
    const std::string extension = extension_of(picture.path);
    const bool bmp = extension == ".bmp", grey = extension == ".pgm";
    cv::Mat samples = picture.samples;
    if (samples.channels() == 1) cv::cvtColor(picture.samples, samples, cv::COLOR_GRAY2RGB);
    const bool alpha = bmp && samples.channels() == 4;
    cv::Mat pixels;
    cv::cvtColor(samples, pixels,
                 grey    ? cv::COLOR_RGB2GRAY
                 : alpha ? cv::COLOR_RGBA2BGRA
                 : bmp   ? cv::COLOR_RGBA2BGR
                         : cv::COLOR_RGBA2RGB);

    const AVCodec* encoder = avcodec_find_encoder_by_name(extension.c_str() + 1);
    if (!encoder) throw picture.refused("this FFmpeg has no encoder for it");
    const auto codec = ffmpeg::own(avcodec_alloc_context3(encoder));
    const ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
    frame->width = codec->width = pixels.cols;
    frame->height = codec->height = pixels.rows;
    frame->format = codec->pix_fmt = grey    ? AV_PIX_FMT_GRAY8
                                     : alpha ? AV_PIX_FMT_BGRA
                                     : bmp   ? AV_PIX_FMT_BGR24
                                             : AV_PIX_FMT_RGB24;
    frame->data[0] = pixels.data;
    frame->linesize[0] = int(pixels.step);
    codec->time_base = {1, 1};
    ffmpeg::silence_log();
    const int status = avcodec_open2(codec.get(), encoder, nullptr);
    if (status < 0) throw picture.refused(ffmpeg::error_text(status));
    std::string bytes;
    ffmpeg::encode(*codec, frame.get(), [&](const AVPacket& packet) { bytes += as_text(packet.data, packet.size); });
    return bytes;
}

}  // namespace midview
