#include "media/write/live/live_muxer.hpp"

#include <fcntl.h>
#include <poll.h>

#include <cstring>
#include <thread>

#include "media/file_names.hpp"
#include "media/read/descriptor.hpp"
#include "media/read/reader.hpp"
#include "media/write/sink.hpp"

namespace midview {
namespace {

using Clock = Patience::Clock;

class LiveMuxer : public Muxer {
public:
    LiveMuxer(const std::string& output, const char* container, Patience& patience)
        : Muxer(shown_name(output), container), patience_(patience) {
        format().flush_packets = 1;
        format().max_delay = 0;
        if (is("flv")) set_option("flvflags", "no_duration_filesize");
        if (!is("mpegts")) return;
        // A receiver that knows a picture's length passes it on without waiting for the next.
        set_option("omit_video_pes_length", "0");
        set_option("pes_payload_size", "0");
    }

    /// A trial header would connect to an RTSP server. Its clients and RTMP's all decode AAC, given its configuration.
    bool accepts(const AVCodecParameters& parameters, AVRational time_base) const override {
        if (!is("rtsp") && !is("flv")) return Muxer::accepts(parameters, time_base);
        return parameters.codec_id == AV_CODEC_ID_AAC && parameters.extradata_size > 0;
    }

    void start() override {
        Muxer::start();
        started_ = true;
    }

protected:
    /// FFmpeg's interleaving would hold each picture back until later sound has come. Without it, FFmpeg cannot shift
    /// the clock for the packet that primes an audio decoder before the start, so that is left out.
    int send(AVPacket& packet) override {
        const int status = packet.dts < 0 ? 0 : av_write_frame(&format(), &packet);
        av_packet_unref(&packet);
        return status;
    }

    /// Writes the trailer. Its failure is of no consequence, since every picture has been sent.
    void end() {
        if (started_) av_write_trailer(&format());
    }

    Patience& patience_;
    bool started_ = false;
};

class PipeMuxer final : public LiveMuxer {
public:
    PipeMuxer(const std::string& path, const char* container, Patience& patience)
        : LiveMuxer(path, container, patience), pipe_(open_pipe(path)), flags_(fcntl(pipe_.get(), F_GETFL)) {
        const auto write = [](void* self, ffmpeg::WrittenBytes bytes, int count) {
            return static_cast<PipeMuxer*>(self)->write_pipe(bytes, count);
        };
        io_ = ffmpeg::make_io(this, nullptr, write, nullptr);
        format().pb = io_.get();
        if (fcntl(pipe_.get(), F_SETFL, flags_ | O_NONBLOCK) != 0) check(AVERROR(errno));
    }

    ~PipeMuxer() override {
        patience_.cancel();
        end();
        fcntl(pipe_.get(), F_SETFL, flags_);  // Other programs share the flags of standard output.
    }

private:
    /// A named pipe opens only once it has a reader.
    FileDescriptor open_pipe(const std::string& path) {
        const bool standard = path == "-" || path == "/dev/stdout";
        while (true) {
            FileDescriptor pipe(standard ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
            if (pipe.get() >= 0) return pipe;
            if (errno != ENXIO) check(AVERROR(errno));
            if (patience_.is_over()) throw Interrupted();
            std::this_thread::sleep_for(kCancelLatency);
        }
    }

    int write_pipe(const std::uint8_t* bytes, int count) {
        for (int written = 0; written < count;) {
            const ssize_t taken = ::write(pipe_.get(), bytes + written, count - written);
            written += int(std::max<ssize_t>(taken, 0));
            if (taken >= 0) continue;
            if (errno != EAGAIN && errno != EINTR) return AVERROR(errno);
            if (patience_.is_over()) return AVERROR_EXIT;
            pollfd watched{pipe_.get(), POLLOUT, 0};
            poll(&watched, 1, int(kCancelLatency.count()));
        }
        return count;
    }

    void check(int status) override {
        if (status == AVERROR_EXIT) throw Interrupted();
        if (status == AVERROR(EPIPE) || status == AVERROR(ECONNRESET)) throw ReaderGone(name());
        Muxer::check(status);
    }

    FileDescriptor pipe_;
    int flags_;
    ffmpeg::Owned<AVIOContext> io_;
};

class StreamMuxer final : public LiveMuxer {
public:
    StreamMuxer(const std::string& url, const char* container, Patience& patience)
        : LiveMuxer(url, container, patience), is_srt_(url.starts_with("srt:")) {
        format().url = av_strdup(url.c_str());
        if (!format().url) throw std::bad_alloc();
        format().interrupt_callback = {[](void* self) { return int(static_cast<StreamMuxer*>(self)->should_abort()); },
                                       this};
        if (is("rtsp")) {
            // This muxer connects by itself, when it starts.
            set_option("rtsp_transport", "tcp");
            return;
        }
        ffmpeg::Options options;  // Each protocol takes those that it knows, unless the URL gives other values.
        options.set("tcp_nodelay", "1");
        if (is_srt_ || url.starts_with("udp:")) options.set("pkt_size", std::to_string(kDatagramBytes));
        const std::size_t query = url.rfind('?');
        const bool listens = query != std::string::npos && url.find("listen", query) != std::string::npos;
        deadline_ = listens ? Clock::time_point::max() : Clock::now() + kTimeout;
        check(avio_open2(&format().pb, url.c_str(), AVIO_FLAG_WRITE, &format().interrupt_callback, options.get()));
    }

    ~StreamMuxer() override {
        deadline_ = Clock::now() + kClosingTime;
        end();
        // An SRT receiver holds data back for its latency, and discards that when the sender closes.
        if (is_srt_ && started_ && !failed_) std::this_thread::sleep_for(kClosingTime);
        if (!is("rtsp")) avio_closep(&format().pb);
    }

    void start() override {
        deadline_ = Clock::now() + kTimeout;
        LiveMuxer::start();
    }

private:
    /// Seven packets of MPEG-TS are the most that fit into an Ethernet frame.
    static constexpr int kDatagramBytes = 7 * 188;
    static constexpr std::chrono::seconds kTimeout{10};
    static constexpr std::chrono::milliseconds kClosingTime{500};

    int send(AVPacket& packet) override {
        deadline_ = Clock::now() + kTimeout;
        return LiveMuxer::send(packet);
    }

    bool should_abort() { return patience_.is_over() || Clock::now() > deadline_; }

    void check(int status) override {
        if (status >= 0) return;
        failed_ = true;
        if (patience_.is_over()) throw Interrupted();
        if (status == AVERROR_PROTOCOL_NOT_FOUND)
            throw Error("cannot write {}: this FFmpeg lacks that protocol", name());
        if (should_abort()) throw ReceiverLost("it has taken nothing for {} seconds", kTimeout.count());
        throw ReceiverLost("{}", ffmpeg::error_text(status));
    }

    bool is_srt_;
    bool failed_ = false;
    Clock::time_point deadline_;
};

}  // namespace

std::unique_ptr<Muxer> open_pipe_muxer(const std::string& path, const char* format, Patience& patience) {
    return std::make_unique<PipeMuxer>(path, format, patience);
}

std::unique_ptr<Muxer> open_stream_muxer(const std::string& url, const char* format, Patience& patience) {
    return std::make_unique<StreamMuxer>(url, format, patience);
}

}  // namespace midview
