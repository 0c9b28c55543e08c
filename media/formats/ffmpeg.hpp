// RAII owners for FFmpeg's objects, and helpers for its errors, its log and custom I/O.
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
#include <optional>
#include <string>

#include "core/geometry.hpp"

namespace midview::ffmpeg {

struct Deleter {
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
    void operator()(AVCodecParameters* parameters) const { avcodec_parameters_free(&parameters); }
    void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
    void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
    void operator()(SwrContext* resampler) const { swr_free(&resampler); }
    void operator()(AVAudioFifo* samples) const { av_audio_fifo_free(samples); }
    /// Frees a context that make_io() created.
    void operator()(AVIOContext* io) const {
        av_freep(&io->buffer);
        avio_context_free(&io);
    }
    void operator()(AVFormatContext* format) const {
        format->iformat ? avformat_close_input(&format) : avformat_free_context(format);
    }
};

template <class T>
using Owned = std::unique_ptr<T, Deleter>;

/// Takes ownership of the result of an FFmpeg allocation. Throws std::bad_alloc if it is null.
template <class T>
Owned<T> own(T* allocated) {
    if (!allocated) throw std::bad_alloc();
    return Owned<T>(allocated);
}

using Packet = Owned<AVPacket>;
using Frame = Owned<AVFrame>;

/// Owns an AVDictionary of options.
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

/// Returns `status` unless it is negative. Otherwise throws an Error that says "FFmpeg could not ACTION".
int check(int status, const char* action);

/// Returns how long a frame lasts in its time base, or 0 if that is unknown.
std::int64_t duration_of(const AVFrame& frame);

using PacketHandler = std::function<void(AVPacket&)>;
/// Sends `frame` to the encoder, or flushes it if `frame` is null, and passes each finished packet to `take`.
void encode(AVCodecContext& encoder, const AVFrame* frame, const PacketHandler& take);

/// Keeps FFmpeg's own messages off the terminal, because they repeat ours and may quote a URL with its password.
void silence_log();
/// Returns and clears the number of errors that demuxers have logged on this thread. Some report damage in no other
/// way.
int take_demuxer_errors();
/// Returns and clears the stream whose MP4 stereo box (st3d) last said "right-left" on this thread. FFmpeg does not
/// know that mode, and reports it only in its log.
std::optional<unsigned> take_right_left_stream();
/// Returns and clears the picture size that FFmpeg last refused to allocate on this thread. FFmpeg reports that size
/// only in its log.
Size take_rejected_size();

/// The buffer type of a write callback, which FFmpeg 7 made const.
using WrittenBytes = std::conditional_t<(LIBAVFORMAT_VERSION_MAJOR >= 61), const std::uint8_t*, std::uint8_t*>;
/// Returns an I/O context whose callbacks, any of which may be null, receive `owner`.
Owned<AVIOContext> make_io(void* owner, int (*read)(void*, std::uint8_t*, int), int (*write)(void*, WrittenBytes, int),
                           std::int64_t (*seek)(void*, std::int64_t, int));

}  // namespace midview::ffmpeg
