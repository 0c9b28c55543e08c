#include "media/read/demuxer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <vector>

#include "media/file_names.hpp"
#include "media/read/reader.hpp"

namespace midview {

std::int64_t max_decoded_pixels(PictureBounds bounds) {
    constexpr int kPadding = 128;
    return std::int64_t(bounds.longer_side() + kPadding) * (bounds.side + kPadding);
}

Demuxer::Pipe::~Pipe() {
    if (descriptor >= 0) close(descriptor);
}

Demuxer::Demuxer(const std::string& input, std::function<bool()> cancelled, PictureBounds bounds)
    : name_(input == "-" ? "standard input" : without_password(input)),
      cancelled_(std::move(cancelled)),
      bounds_(bounds),
      remote_(is_url(input)) {
    ffmpeg::silence_log();
    if (!remote_ && input != "-") require_readable(input);
    if (input == "-" || (!remote_ && std::filesystem::is_fifo(input))) open_pipe(input);

    // Probing the streams decodes a picture, and FFmpeg can limit its area but not its sides. So a file is first opened
    // with a limit that suits usual sizes, and a larger size is checked before any memory is allocated for it.
    constexpr std::int64_t kUsualPixels = 1 << 24;
    const std::int64_t max_pixels = max_decoded_pixels(bounds);
    if (!remote_ && !pipe_io_ && open_streams(input, std::min(kUsualPixels, max_pixels))) return;
    if (!open_streams(input, max_pixels)) fail(AVERROR_INVALIDDATA);
}

bool Demuxer::live() const {
    const bool seekable = format_->pb && (format_->pb->seekable & AVIO_SEEKABLE_NORMAL) && format_->duration > 0;
    return pipe_io_ || (remote_ && !seekable);
}

ffmpeg::Packet Demuxer::read() {
    ffmpeg::Packet packet = ffmpeg::own(av_packet_alloc());
    reset_deadline();
    const int status = av_read_frame(format_.get(), packet.get());
    // Some demuxers report an aborted wait as the end of the input.
    if (should_abort()) fail(AVERROR_EXIT);
    if (status < 0) {
        read_failed_ = status != AVERROR_EOF;
        if (read_failed_ && remote_) fail(status);
        return nullptr;
    }
    // Concatenated transport streams are flagged as corrupt at the join. The decoder still detects real damage.
    if (format_->iformat->flags & AVFMT_TS_DISCONT) packet->flags &= ~AV_PKT_FLAG_CORRUPT;
    if (packet->pts != AV_NOPTS_VALUE) {
        const double tick = av_q2d(format_->streams[packet->stream_index]->time_base);
        latest_time_ = std::max(latest_time_, (double(packet->pts) + double(packet->duration)) * tick);
    }
    return packet;
}

bool Demuxer::ended_early() const {
    constexpr double kSlack = 0.02;
    const bool had_errors = read_failed_ || ffmpeg::demuxer_error_count() > earlier_error_count_;
    const bool duration_stated =
        format_->duration > 0 && format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
    return duration_stated ? had_errors && latest_time_ < double(format_->duration) / AV_TIME_BASE - kSlack
                           : read_failed_;
}

bool Demuxer::seek(int stream, std::int64_t timestamp) {
    reset_deadline();
    return av_seek_frame(format_.get(), stream, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

void Demuxer::open_pipe(const std::string& input) {
    pipe_.descriptor = input == "-" ? dup(STDIN_FILENO) : open(input.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (pipe_.descriptor < 0) throw Error("cannot read {}: {}", name_, std::strerror(errno));
    const auto read = [](void* self, std::uint8_t* bytes, int capacity) {
        return static_cast<Demuxer*>(self)->read_pipe(bytes, capacity);
    };
    pipe_io_ = ffmpeg::make_io(this, read, nullptr, nullptr);
}

int Demuxer::read_pipe(std::uint8_t* bytes, int capacity) const {
    while (!cancelled_()) {
        pollfd watched{pipe_.descriptor, POLLIN, 0};
        if (poll(&watched, 1, int(kCancelLatency.count())) <= 0) continue;
        const ssize_t count = ::read(pipe_.descriptor, bytes, capacity);
        if (count >= 0) return count > 0 ? int(count) : AVERROR_EOF;
        if (errno != EAGAIN && errno != EINTR) return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

/// Opens the input and probes its streams. Returns false if a picture is within the bounds but above `max_pixels`.
bool Demuxer::open_streams(const std::string& input, std::int64_t max_pixels) {
    ffmpeg::take_rejected_size();  // Clear a size left over from an earlier input.
    ffmpeg::Options options;
    options.set("pattern_type", "none");  // FFmpeg must not read a percent sign as a sequence pattern.
    options.set("rtsp_flags", "prefer_tcp");
    if (remote_ || pipe_io_) options.set("analyzeduration", "1000000");
    AVFormatContext* format = ffmpeg::own(avformat_alloc_context()).release();  // A failed open frees it.
    format->pb = pipe_io_.get();
    format->interrupt_callback = {[](void* self) { return int(static_cast<Demuxer*>(self)->should_abort()); }, this};
    reset_deadline();
    // The "file:" prefix keeps FFmpeg from reading a colon in a file's name as a protocol.
    int status = avformat_open_input(&format, (remote_ ? input : "file:" + input).c_str(), nullptr, options.get());
    if (status < 0) fail(status);
    format_.reset(format);

    std::vector<AVDictionary*> decoder_options(format->nb_streams);
    for (AVDictionary*& entries : decoder_options) av_dict_set_int(&entries, "max_pixels", max_pixels, 0);
    status = avformat_find_stream_info(format, decoder_options.data());
    for (AVDictionary*& entries : decoder_options) av_dict_free(&entries);
    if (check_rejected_size()) return false;
    if (status < 0) fail(status);
    return true;
}

/// Returns whether FFmpeg has just rejected a picture for its size. Throws an Error if that size exceeds the bounds.
bool Demuxer::check_rejected_size() const {
    const Size size = ffmpeg::take_rejected_size();
    if (!size.empty()) require_picture_size(name_, size, bounds_);
    return !size.empty();
}

void Demuxer::reset_deadline() {
    deadline_ = std::chrono::steady_clock::now() + kReadTimeout;
}

bool Demuxer::should_abort() const {
    return cancelled_() || (remote_ && std::chrono::steady_clock::now() > deadline_);
}

void Demuxer::fail(int status) const {
    if (cancelled_()) throw Interrupted();
    if (should_abort()) throw Error("cannot read {}: it has sent nothing for {} seconds", name_, kReadTimeout.count());
    check_rejected_size();
    if (status == AVERROR_INVALIDDATA || status == AVERROR_EOF || status == AVERROR(EINVAL)) {
        throw Error("cannot read {}: it is not a picture or a video, or it is damaged or truncated", name_);
    }
    throw Error("cannot read {}: {}", name_, ffmpeg::error_text(status));
}

namespace {

/// Packets arrive in decoding order, which differs from presentation order by at most this many frames.
constexpr std::int64_t kMaxReordering = 32;

}  // namespace

FrameIndex::FrameIndex(const std::string& input, std::function<bool()> cancelled, int stream, std::int64_t first)
    : demuxer_(input, std::move(cancelled)), stream_(stream), timestamps_{first}, usable_(first != AV_NOPTS_VALUE) {}

std::optional<std::int64_t> FrameIndex::timestamp_of(std::int64_t frame) {
    while (std::ssize(timestamps_) - kMaxReordering <= frame && scan_packet()) {
    }
    if (!usable_) return std::nullopt;
    return frame < std::ssize(timestamps_) ? timestamps_[frame] : timestamps_.back() + 1;
}

std::optional<std::int64_t> FrameIndex::frame_at(std::int64_t timestamp) {
    const auto later = [&] { return std::ranges::upper_bound(timestamps_, timestamp); };
    while (timestamps_.end() - later() < kMaxReordering && scan_packet()) {
    }
    if (!usable_) return std::nullopt;
    return std::max<std::int64_t>(later() - timestamps_.begin() - 1, 0);
}

bool FrameIndex::scan_packet() {
    const ffmpeg::Packet packet = usable_ ? demuxer_.read() : nullptr;
    if (!packet) return false;
    if (packet->stream_index != stream_ || (packet->flags & AV_PKT_FLAG_DISCARD)) return true;
    usable_ = packet->pts != AV_NOPTS_VALUE;
    if (packet->pts <= timestamps_.front()) return true;
    const auto place = std::ranges::upper_bound(timestamps_, packet->pts);
    usable_ = timestamps_.end() - place <= kMaxReordering;  // A longer reach back is a clock reset.
    timestamps_.insert(place, packet->pts);
    return true;
}

}  // namespace midview
