// The PictureReader for a Video4Linux camera, which is named as camera:N or camera:/dev/v4l/by-id/...
extern "C" {
#include <libavutil/imgutils.h>
}

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/log.hpp"
#include "media/read/frame_converter.hpp"
#include "media/read/v4l2_device.hpp"
#include "media/read/video_decoder.hpp"

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;
using Mode = V4l2Device::Mode;

constexpr double kUsualRate = 30;
constexpr double kSameRate = 0.5;

struct PixelFormat {
    std::uint32_t code;
    AVPixelFormat pixels;  ///< It is AV_PIX_FMT_NONE for JPEG.
};

/// The formats that can be read, with those of the best pictures first.
constexpr PixelFormat kPixelFormats[] = {
    {V4L2_PIX_FMT_YUYV, AV_PIX_FMT_YUYV422},       {V4L2_PIX_FMT_UYVY, AV_PIX_FMT_UYVY422},
    {V4L2_PIX_FMT_RGB24, AV_PIX_FMT_RGB24},        {V4L2_PIX_FMT_BGR24, AV_PIX_FMT_BGR24},
    {V4L2_PIX_FMT_XBGR32, AV_PIX_FMT_BGR0},        {V4L2_PIX_FMT_ABGR32, AV_PIX_FMT_BGR0},
    {V4L2_PIX_FMT_NV12, AV_PIX_FMT_NV12},          {V4L2_PIX_FMT_NV21, AV_PIX_FMT_NV21},
    {V4L2_PIX_FMT_YUV420, AV_PIX_FMT_YUV420P},     {V4L2_PIX_FMT_YVU420, AV_PIX_FMT_YUV420P},
    {V4L2_PIX_FMT_YUV411P, AV_PIX_FMT_YUV411P},    {V4L2_PIX_FMT_MJPEG, AV_PIX_FMT_NONE},
    {V4L2_PIX_FMT_JPEG, AV_PIX_FMT_NONE},          {V4L2_PIX_FMT_SBGGR8, AV_PIX_FMT_BAYER_BGGR8},
    {V4L2_PIX_FMT_SGBRG8, AV_PIX_FMT_BAYER_GBRG8}, {V4L2_PIX_FMT_SGRBG8, AV_PIX_FMT_BAYER_GRBG8},
    {V4L2_PIX_FMT_SRGGB8, AV_PIX_FMT_BAYER_RGGB8}, {V4L2_PIX_FMT_GREY, AV_PIX_FMT_GRAY8},
    {V4L2_PIX_FMT_Y10, AV_PIX_FMT_GRAY10LE},       {V4L2_PIX_FMT_Y12, AV_PIX_FMT_GRAY12LE},
    {V4L2_PIX_FMT_Y16, AV_PIX_FMT_GRAY16LE}};

const PixelFormat* find_pixel_format(std::uint32_t code) {
    const auto* found = std::ranges::find(kPixelFormats, code, &PixelFormat::code);
    return found == std::end(kPixelFormats) ? nullptr : found;
}

std::string device_path(const std::string& input) {
    const std::string which = input.substr(input.find(':') + 1);
    if (which.starts_with('/')) return which;
    if (which.empty() || which.find_first_not_of("0123456789") != std::string::npos) {
        throw UsageError("{} names no camera; the form is camera:0 or camera:/dev/video0", input);
    }
    return "/dev/video" + which;
}

/// Tries the camera's formats, and sets the one that comes nearest to the wanted size and then to the wanted rate. Over
/// USB, uncompressed pictures are often far slower than MJPEG.
Mode choose_mode(V4l2Device& camera, const CameraSettings& wanted, const std::string& name) {
    std::vector<std::uint32_t> offered = camera.pixel_formats();
    if (wanted.format != CameraSettings::Format::automatic) {
        const std::uint32_t code =
            wanted.format == CameraSettings::Format::mjpeg ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV;
        std::ranges::count(offered, code) > 0 ? void(offered = {code})
                                              : warn("{} does not offer that --camera-format", name);
    }
    const Size size = wanted.size.empty() ? camera.mode().size() : wanted.size;
    const double rate = wanted.rate > 0 ? wanted.rate : kUsualRate;
    const auto shortfall = [&](const Mode& mode) {
        return std::pair(std::abs(mode.size().width - size.width) + std::abs(mode.size().height - size.height),
                         std::max(rate - mode.rate, kSameRate));
    };
    std::optional<Mode> best;
    for (const PixelFormat& format : kPixelFormats) {
        if (std::ranges::count(offered, format.code) == 0) continue;
        const Mode mode = camera.set_mode(format.code, size, rate);
        if (mode.format.pixelformat == format.code && (!best || shortfall(mode) < shortfall(*best))) best = mode;
    }
    if (best) best = camera.set_mode(best->format.pixelformat, size, rate);
    if (!best || !find_pixel_format(best->format.pixelformat)) {
        throw Error("cannot open {}: it has no pixel format that we read", name);
    }
    if ((!wanted.size.empty() && best->size() != size) ||
        (wanted.rate > 0 && std::abs(best->rate - rate) > kSameRate)) {
        warn("{} lacks that mode, and gives {}x{} at {:.4g} frames a second", name, best->size().width,
             best->size().height, best->rate);
    }
    return *best;
}

/// Returns a frame that borrows the bytes of an uncompressed picture, or null if they are too few.
ffmpeg::Frame wrap_picture(const v4l2_pix_format& format, AVPixelFormat pixels, std::span<const std::uint8_t> bytes) {
    ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
    frame->width = int(format.width);
    frame->height = int(format.height);
    frame->format = pixels;
    // The driver states the first plane's pitch, and the other planes are padded in proportion.
    ffmpeg::check(av_image_fill_linesizes(frame->linesize, pixels, frame->width), "lay out a picture");
    const std::int64_t unpadded = frame->linesize[0], pitch = std::max<std::int64_t>(format.bytesperline, unpadded);
    for (int& plane_pitch : frame->linesize) plane_pitch = int(plane_pitch * pitch / unpadded);
    const int needed = av_image_fill_pointers(frame->data, pixels, frame->height,
                                              const_cast<std::uint8_t*>(bytes.data()), frame->linesize);
    if (needed < 0 || needed > std::ssize(bytes)) return nullptr;
    if (format.pixelformat == V4L2_PIX_FMT_YVU420) std::swap(frame->data[1], frame->data[2]);

    if (av_pix_fmt_desc_get(pixels)->nb_components == 1) return frame;  // Grey spans the whole range.
    const unsigned matrix =
        format.ycbcr_enc ? format.ycbcr_enc : unsigned(V4L2_MAP_YCBCR_ENC_DEFAULT(format.colorspace));
    const bool full = format.quantization ? format.quantization == V4L2_QUANTIZATION_FULL_RANGE
                                          : format.colorspace == V4L2_COLORSPACE_JPEG;
    frame->colorspace = matrix == V4L2_YCBCR_ENC_709      ? AVCOL_SPC_BT709
                        : matrix == V4L2_YCBCR_ENC_BT2020 ? AVCOL_SPC_BT2020_NCL
                                                          : AVCOL_SPC_SMPTE170M;
    frame->color_range = full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    return frame;
}

class CameraReader : public PictureReader {
public:
    CameraReader(const std::string& input, ReadContext& context)
        : context_(context),
          camera_(input, device_path(input)),
          mode_(choose_mode(camera_, context.settings.camera, input)),
          pixels_(find_pixel_format(mode_.format.pixelformat)->pixels),
          converter_(input, context.device) {
        require_picture_size(input, mode_.size(), kBothEyes);
        context.settings.camera.size = mode_.size();  // The other camera of a pair must have the same size.
        info.name = input;
        info.live = info.video = on_shared_clock = true;
        if (mode_.rate > 0) info.rate = mode_.rate;
        if (pixels_ == AV_PIX_FMT_NONE) open_jpeg_decoder();
        camera_.start();
    }

    /// Skips the empty and truncated pictures that USB cameras give now and then, above all when they start.
    std::optional<DecodedPicture> read() override {
        const Clock::time_point deadline = Clock::now() + kReadTimeout;
        std::optional<DecodedPicture> picture;
        while (!picture) {
            if (context_.cancelled()) throw Interrupted();
            if (Clock::now() > deadline) throw camera_.no_pictures_error();
            camera_.capture(kCancelLatency, [&](const V4l2Device::Capture& capture) { picture = decode(capture); });
        }
        return picture;
    }

    void seek(std::int64_t /*index*/) override {}

private:
    void open_jpeg_decoder() {
        const auto parameters = ffmpeg::own(avcodec_parameters_alloc());
        parameters->codec_type = AVMEDIA_TYPE_VIDEO;
        parameters->codec_id = AV_CODEC_ID_MJPEG;
        jpeg_decoder_.emplace(info.name, *parameters, AVRational{1, AV_TIME_BASE},
                              VideoDecoder::Mode{.low_latency = true}, context_);
    }

    ffmpeg::Frame decode_jpeg(std::span<const std::uint8_t> bytes) {
        const ffmpeg::Packet packet = ffmpeg::own(av_packet_alloc());
        ffmpeg::check(av_new_packet(packet.get(), int(bytes.size())), "allocate a packet");
        std::memcpy(packet->data, bytes.data(), bytes.size());
        ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
        return jpeg_decoder_->send(packet.get()) && jpeg_decoder_->receive(*frame) == 0 ? std::move(frame) : nullptr;
    }

    std::optional<DecodedPicture> decode(const V4l2Device::Capture& capture) {
        ffmpeg::Frame frame;
        if (!capture.bytes.empty()) {
            frame = jpeg_decoder_ ? decode_jpeg(capture.bytes) : wrap_picture(mode_.format, pixels_, capture.bytes);
        }
        if (!frame) {
            if (started_ && !std::exchange(warned_, true))
                warn("{} sends damaged pictures, which are left out", info.name);
            return std::nullopt;
        }
        started_ = true;
        const Raster raster = converter_.to_raster(*frame);
        const std::chrono::duration<double> time = capture.time - context_.opened;
        return DecodedPicture{
            .raster = raster, .upright = {raster.size}, .time = time.count(), .duration = 1 / info.rate};
    }

    const ReadContext& context_;
    V4l2Device camera_;
    Mode mode_;
    AVPixelFormat pixels_;
    std::optional<VideoDecoder> jpeg_decoder_;
    FrameConverter converter_;
    bool started_ = false;
    bool warned_ = false;
};

}  // namespace

std::unique_ptr<PictureReader> open_camera(const std::string& input, ReadContext& context) {
    ffmpeg::silence_log();
    return std::make_unique<CameraReader>(input, context);
}

}  // namespace midview
