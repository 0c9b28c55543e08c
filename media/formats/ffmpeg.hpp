// Owners for FFmpeg's objects, and its errors as text.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/pixdesc.h>
#include <libavutil/stereo3d.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <functional>
#include <memory>
#include <new>
#include <string>

#include "core/geometry.hpp"

namespace midview::ffmpeg {

struct Release {
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
    void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
    void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
    void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
    void operator()(SwrContext* resampler) const { swr_free(&resampler); }
    void operator()(AVAudioFifo* samples) const { av_audio_fifo_free(samples); }
    /// One with callbacks of ours.
    void operator()(AVIOContext* io) const {
        av_freep(&io->buffer);
        avio_context_free(&io);
    }
    void operator()(AVFormatContext* format) const {
        format->iformat ? avformat_close_input(&format) : avformat_free_context(format);
    }
};

template <class T>
using Owned = std::unique_ptr<T, Release>;

/// Takes the result of an allocating call.
template <class T>
Owned<T> own(T* allocated) {
    if (!allocated) throw std::bad_alloc();
    return Owned<T>(allocated);
}

using Packet = Owned<AVPacket>;
using Frame = Owned<AVFrame>;

class Options {
public:
    Options() = default;
    Options(const Options&) = delete;
    Options& operator=(const Options&) = delete;
    ~Options() { av_dict_free(&entries_); }

    void set(const char* key, const std::string& value);
    AVDictionary** get() { return &entries_; }

private:
    AVDictionary* entries_ = nullptr;
};

std::string error_text(int status);

/// Returns a status that is not negative; otherwise throws an Error that names the action.
int check(int status, const char* action);

using PacketTaker = std::function<void(AVPacket&)>;
/// Gives the encoder a frame, or null for the end, and hands on the packets that it has ready.
void encode(AVCodecContext& encoder, const AVFrame* frame, const PacketTaker& take);

/// Keeps FFmpeg's own messages off the terminal: they repeat ours, and may quote a URL with its password.
void silence_log();
/// How many errors demuxers have logged on this thread. Some tell of a truncated file in no other way.
int demuxer_complaints();
/// The size of picture that FFmpeg last declined to allocate on this thread, which it tells only its log; then forgets
/// it.
Size take_declined_size();

/// An input or output through callbacks. FFmpeg 7 made the written bytes const.
using WrittenBytes = std::conditional_t<(LIBAVFORMAT_VERSION_MAJOR >= 61), const std::uint8_t*, std::uint8_t*>;
Owned<AVIOContext> make_io(void* owner, int (*read)(void*, std::uint8_t*, int), int (*write)(void*, WrittenBytes, int),
                           std::int64_t (*seek)(void*, std::int64_t, int));

}  // namespace midview::ffmpeg
