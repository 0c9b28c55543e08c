#include "media/formats/ffmpeg.hpp"

#include <mutex>

#include "core/error.hpp"

namespace midview::ffmpeg {
namespace {

thread_local int logged_errors = 0;
thread_local Size rejected_size;

void on_log_message(void* sender, int level, const char* format, va_list arguments) {
    if (level > AV_LOG_ERROR) return;
    if (sender && *static_cast<const AVClass**>(sender) == avformat_get_class()) ++logged_errors;
    if (std::string_view(format).starts_with("Picture size %ux%u")) {
        rejected_size = {va_arg(arguments, int), va_arg(arguments, int)};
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

int demuxer_error_count() {
    return logged_errors;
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
