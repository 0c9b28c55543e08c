#include "media/read/demuxer.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>
extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <vector>

#include "core/text.hpp"
#include "media/file_names.hpp"
#include "media/read/reader.hpp"

namespace midview {

std::int64_t max_decoded_pixels(PictureBounds bounds) {
    constexpr int kPadding = 128;
    return std::int64_t(bounds.longer_side() + kPadding) * (bounds.side + kPadding);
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

bool Demuxer::has_format(const char* name) const {
    return av_match_name(name, format_->iformat->name);
}

bool Demuxer::live() const {
    AVIOContext* const io = format_->pb;
    const bool seekable = io && (io->seekable & AVIO_SEEKABLE_NORMAL) && avio_size(io) > 0 && format_->duration > 0;
    return pipe_io_ || (remote_ && !seekable);
}

bool Demuxer::is_download() const {
    // A network camera sends Motion JPEG as it films it, and without timestamps.
    return is_http() && !has_format("mpjpeg") && !has_format("mjpeg");
}

ffmpeg::Packet Demuxer::read() {
    ffmpeg::Packet packet = ffmpeg::own(av_packet_alloc());
    reset_deadline();
    ffmpeg::take_demuxer_errors();  // They belong to another input of this thread.
    const int status = av_read_frame(format_.get(), packet.get());
    packet_errors_ += ffmpeg::take_demuxer_errors();
    // Some demuxers report an aborted wait as the end of the input.
    if (should_abort()) fail(AVERROR_EXIT);
    if (status < 0) {
        read_failed_ = !is_end(status);
        if (read_failed_ && remote_) fail(status);
        return nullptr;
    }
    if (const std::int64_t start = std::max(packet->pts, packet->dts); start != AV_NOPTS_VALUE) {
        std::int64_t& end = ends_.try_emplace(packet->stream_index, start).first->second;
        end = std::max(end, av_sat_add64(start, std::max<std::int64_t>(packet->duration, 1)));
    }
    return packet;
}

void Demuxer::share(int first_stream, int second_stream) {
    shared_.try_emplace(first_stream);
    shared_.try_emplace(second_stream);
}

ffmpeg::Packet Demuxer::read_for(int stream) {
    // A stream counts as ended once the other is this far ahead, so that the rest of the input is not buffered.
    constexpr std::size_t kMaxWaitingPackets = 1024;
    if (const auto own = shared_.find(stream); own != shared_.end() && !own->second.empty()) {
        ffmpeg::Packet packet = std::move(own->second.front());
        own->second.pop_front();
        return packet;
    }
    while (ffmpeg::Packet packet = read()) {
        const auto other = shared_.find(packet->stream_index);
        if (other == shared_.end() || other->first == stream) return packet;
        other->second.push_back(std::move(packet));
        if (other->second.size() > kMaxWaitingPackets) break;
    }
    return nullptr;
}

bool Demuxer::ended_early(int stream) const {
    // AVI has no timestamps, so frames that were skipped show only as a shortfall against its index.
    if (const auto end = ends_.find(stream); end != ends_.end() && has_format("avi")) {
        AVStream* const track = format_->streams[stream];
        const AVIndexEntry* last = avformat_index_get_entry(track, avformat_index_get_entries_count(track) - 1);
        if (last && last->timestamp >= end->second) return true;
    }
    constexpr double kSlack = 0.02;
    const bool had_errors = read_failed_ || header_errors_ + packet_errors_ > 0;
    return states_duration() ? had_errors && missing_seconds() > kSlack : read_failed_;
}

double Demuxer::missing_seconds() const {
    double latest = 0;
    for (const auto& [stream, end] : ends_) {
        latest = std::max(latest, double(end) * av_q2d(format_->streams[stream]->time_base));
    }
    return states_duration() ? double(format_->duration) / AV_TIME_BASE - latest : 0;
}

bool Demuxer::seek(int stream, std::int64_t timestamp) {
    reset_deadline();
    return av_seek_frame(format_.get(), stream, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

bool Demuxer::seeks_by_bytes() const {
    const std::string_view container = format_->iformat->name;
    return container == "mpegts" || container == "mpeg";
}

bool Demuxer::seek_to_byte(std::int64_t position) {
    reset_deadline();
    return av_seek_frame(format_.get(), -1, position, AVSEEK_FLAG_BYTE) >= 0;
}

void Demuxer::open_pipe(const std::string& input) {
    pipe_ = FileDescriptor(input == "-" ? dup(STDIN_FILENO) : open(input.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (pipe_.get() < 0) throw Error("cannot read {}: {}", name_, std::strerror(errno));
    const auto read = [](void* self, std::uint8_t* bytes, int capacity) {
        return static_cast<Demuxer*>(self)->read_pipe(bytes, capacity);
    };
    pipe_io_ = ffmpeg::make_io(this, read, nullptr, nullptr);
}

int Demuxer::read_pipe(std::uint8_t* bytes, int capacity) const {
    while (!cancelled_()) {
        pollfd watched{pipe_.get(), POLLIN, 0};
        if (poll(&watched, 1, int(kCancelLatency.count())) <= 0) continue;
        const ssize_t count = ::read(pipe_.get(), bytes, capacity);
        if (count >= 0) return count > 0 ? int(count) : AVERROR_EOF;
        if (errno != EAGAIN && errno != EINTR) return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

/// Opens the input and probes its streams. Returns false if a picture is within the bounds but above `max_pixels`.
bool Demuxer::open_streams(const std::string& input, std::int64_t max_pixels) {
    // Clear what an earlier input has left in the log.
    ffmpeg::take_rejected_size();
    ffmpeg::take_right_left_stream();
    ffmpeg::take_demuxer_errors();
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
    header_errors_ = ffmpeg::take_demuxer_errors();
    if (status < 0) fail(status);
    format_.reset(format);
    if (const std::optional<unsigned> stream = ffmpeg::take_right_left_stream();
        stream && *stream < format->nb_streams) {
        ffmpeg::check(av_dict_set(&format->streams[*stream]->metadata, "stereo_mode", "right_left", 0), "tag a video");
    }

    std::vector<AVDictionary*> decoder_options(format->nb_streams);
    for (AVDictionary*& entries : decoder_options) av_dict_set_int(&entries, "max_pixels", max_pixels, 0);
    status = avformat_find_stream_info(format, decoder_options.data());
    for (AVDictionary*& entries : decoder_options) av_dict_free(&entries);
    packet_errors_ = ffmpeg::take_demuxer_errors();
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

bool Demuxer::states_duration() const {
    return format_->duration > 0 && format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
}

bool Demuxer::is_http() const {
    return remote_ && lower_case(name_).starts_with("http");
}

/// A web server that states no length marks the end by closing the connection, which FFmpeg reports as an I/O error.
bool Demuxer::is_end(int status) const {
    return status == AVERROR_EOF || (status == AVERROR(EIO) && is_http() && format_->pb && avio_size(format_->pb) < 0);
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
        // FFmpeg may try a demuxer for the file's extension alone, so a complaint does not prove damage.
        const bool attempted = format_ || header_errors_ > 0 || status == AVERROR_EOF;
        throw Error("cannot read {}: it is not a picture or a video{}", name_,
                    attempted ? ", or it is damaged or truncated" : " in a format that Midview knows");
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

bool FrameIndex::seek(Demuxer& demuxer, std::int64_t timestamp) const {
    if (!demuxer.seeks_by_bytes()) return demuxer.seek(stream_, timestamp);
    const auto later = key_positions_.upper_bound(timestamp);
    return later != key_positions_.begin() && demuxer.seek_to_byte(std::prev(later)->second);
}

bool FrameIndex::scan_packet() {
    const ffmpeg::Packet packet = usable_ ? demuxer_.read() : nullptr;
    if (!packet) return false;
    if (packet->stream_index != stream_ || (packet->flags & AV_PKT_FLAG_DISCARD)) return true;
    if (demuxer_.may_be_joined() && packet->dts != AV_NOPTS_VALUE) {
        const double tick = av_q2d(demuxer_.format().streams[stream_]->time_base);
        const std::int64_t last = std::exchange(last_decoding_time_, packet->dts);
        if (last != AV_NOPTS_VALUE && is_join(double(packet->dts - last) * tick, double(packet->duration) * tick)) {
            usable_ = false;
            return false;
        }
    }
    if ((packet->flags & AV_PKT_FLAG_KEY) && packet->pos >= 0) key_positions_.try_emplace(packet->pts, packet->pos);
    usable_ = packet->pts != AV_NOPTS_VALUE;
    if (packet->pts <= timestamps_.front()) return true;
    const auto place = std::ranges::upper_bound(timestamps_, packet->pts);
    usable_ = timestamps_.end() - place <= kMaxReordering;  // A longer reach back is a clock reset.
    timestamps_.insert(place, packet->pts);
    return true;
}

}  // namespace midview
