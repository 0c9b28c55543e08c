#include "media/formats/ffmpeg.hpp"

#include <mutex>

#include "core/error.hpp"

namespace midview::ffmpeg {
namespace {

thread_local int logged_errors = 0;
thread_local Size rejected_size;
thread_local std::optional<unsigned> right_left_stream;

void on_log_message(void* sender, int level, const char* format, va_list arguments) {
    constexpr int kRightLeftMode = 4;  // As in Google's Spherical Video V2.
    if (level > AV_LOG_WARNING) return;
    const std::string_view text = format;
    const bool from_container = sender && *static_cast<const AVClass**>(sender) == avformat_get_class();
    if (from_container && level <= AV_LOG_ERROR) ++logged_errors;
    if (text.starts_with("Picture size %ux%u")) {
        rejected_size = {va_arg(arguments, int), va_arg(arguments, int)};
    } else if (from_container && text.starts_with("Unknown st3d mode value %d") &&
               va_arg(arguments, int) == kRightLeftMode) {
        right_left_stream = static_cast<const AVFormatContext*>(sender)->nb_streams - 1;
    }
}

}  // namespace

void Options::set(const char* key, const std::string& value) {
    check(av_dict_set(&entries_, key, value.c_str(), 0), "set an option");
}

std::string error_text(int status) {
    char text[AV_ERROR_MAX_STRING_SIZE];
    return av_make_error_string(text, sizeof text, status);
}

int check(int status, const char* action) {
    if (status < 0) throw Error("FFmpeg could not {}: {}", action, error_text(status));
    return status;
}

std::int64_t duration_of(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return frame.duration;
#else
    return frame.pkt_duration;
#endif
}

void encode(AVCodecContext& encoder, const AVFrame* frame, const PacketHandler& take) {
    check(avcodec_send_frame(&encoder, frame), "encode");
    const Packet packet = own(av_packet_alloc());
    int status = 0;
    while ((status = avcodec_receive_packet(&encoder, packet.get())) == 0) take(*packet);
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) check(status, "encode");
}

void silence_log() {
    static std::once_flag once;
    std::call_once(once, [] { av_log_set_callback(on_log_message); });
}

int take_demuxer_errors() {
    return std::exchange(logged_errors, 0);
}

std::optional<unsigned> take_right_left_stream() {
    return std::exchange(right_left_stream, std::nullopt);
}

Size take_rejected_size() {
    return std::exchange(rejected_size, {});
}

Owned<AVIOContext> make_io(void* owner, int (*read)(void*, std::uint8_t*, int), int (*write)(void*, WrittenBytes, int),
                           std::int64_t (*seek)(void*, std::int64_t, int)) {
    constexpr int kBufferBytes = 1 << 16;
    auto* const buffer = static_cast<std::uint8_t*>(av_malloc(kBufferBytes));
    AVIOContext* io =
        buffer ? avio_alloc_context(buffer, kBufferBytes, write != nullptr, owner, read, write, seek) : nullptr;
    if (!io) av_free(buffer);
    return own(io);
}

}  // namespace midview::ffmpeg
