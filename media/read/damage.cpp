#include "media/read/damage.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {
namespace {

constexpr std::size_t kMaxWarnings = 10;
/// Findings within this many seconds of each other are one piece of damage.
constexpr double kSameDamage = 1;
constexpr const char* kUndecodable = "the data is damaged";

/// Live streams lose packets. A download of known length is treated as a file.
bool expects_damage(const Demuxer& input) {
    return input.live() && !(input.is_download() && input.format().duration > 0);
}

/// Returns whether the container's demuxer logs an error for all damage, so that other signs of it can be ignored.
bool reports_damage(const Demuxer& input) {
    return input.has_format("mov") || input.has_format("matroska");
}

}  // namespace

DamageMonitor::DamageMonitor(const Demuxer& input, bool skip_damage)
    : name_(input.name()), goes_on_(skip_damage || expects_damage(input)) {}

void DamageMonitor::report(double time) {
    const std::string finding = fmt::format("{} is damaged or truncated after {:.2f} s", name_, time);
    if (!goes_on_) throw Error("{}; --skip-damage uses what can be read", finding);
    warn_once(time, finding + "; going on without what is lost");
}

void DamageMonitor::add_packet(const AVPacket& packet) {
    constexpr int kLargestPlaceholder = 8;  // MPEG-4 repeats a picture with a packet this small, which gives no frame.
    lost_packets_ |= bool(packet.flags & AV_PKT_FLAG_CORRUPT);
    const bool gives_frame = packet.size > kLargestPlaceholder && !(packet.flags & AV_PKT_FLAG_DISCARD);
    if (gives_frame && packet.pts != AV_NOPTS_VALUE) packets_.insert(packet.pts);
}

void DamageMonitor::add_frame(const AVFrame& frame, bool is_first, const Place& place) {
    if (frame.pts == AV_NOPTS_VALUE) return restart();
    if (previous_) {
        check_gap(frame.pts, place);
    } else if (is_first && !place.input.live()) {
        check_start(frame.pts, place);
    }
    packets_.erase(packets_.begin(), packets_.upper_bound(frame.pts));
    previous_ = frame.pts;
    previous_duration_ = ffmpeg::duration_of(frame);
}

void DamageMonitor::finish(const Place& place) {
    constexpr double kSlack = 0.25;
    if (previous_) warn_of_missing(place.time, undecoded(double(*previous_), INFINITY, place.period), kUndecodable);
    if (expects_damage(place.input) || reports_damage(place.input)) return;
    if (const double missing = place.input.missing_seconds(); missing > kSlack) {
        warn_once(place.time, fmt::format("{} ends {:.2f} s before its stated length; it may be damaged or truncated",
                                          name_, missing));
    }
}

void DamageMonitor::restart() {
    packets_.clear();
    previous_.reset();
    explained_errors_ = 0;
}

void DamageMonitor::check_start(std::int64_t timestamp, const Place& place) {
    const Demuxer& input = place.input;
    // Matroska's times count from 0, so after an error a late first frame means that earlier ones were skipped.
    const bool skipped_data = input.has_format("matroska") && input.header_errors() + input.packet_errors() > 0;
    const double skipped = skipped_data ? std::floor(double(timestamp) / place.period) : 0;
    warn_of_missing(0, std::max<double>(skipped, undecoded(-INFINITY, double(timestamp), place.period)),
                    "its start is damaged, or lies between two key frames");
}

/// A gap in time is a loss only with another sign of damage, because the frame rate may vary. Where the demuxer gives
/// no such sign, the first gap in a steady rate must do.
void DamageMonitor::check_gap(std::int64_t timestamp, const Place& place) {
    const Demuxer& input = place.input;
    const double gap = double(timestamp) - double(*previous_) - std::max(double(previous_duration_), place.period);
    const double missing = std::round(gap / place.period);
    if (missing >= 1) {
        const bool skipped_data = input.packet_errors() > std::exchange(explained_errors_, input.packet_errors());
        const bool first_gap = !std::exchange(had_gap_, true);
        if (skipped_data && !input.may_be_joined()) return report(place.time);
        // AVI and GIF have a variable rate only by leaving frames out.
        const bool may_hide_damage = !reports_damage(input) && !input.has_format("avi") && !input.has_format("gif");
        if (skipped_data || lost_packets_ || (first_gap && may_hide_damage)) {
            return warn_of_missing(place.time, missing, "it is damaged there, or its recording has a gap");
        }
    }
    warn_of_missing(place.time, undecoded(double(*previous_), double(timestamp), place.period), kUndecodable);
}

/// Returns how many packets between two frames gave none. One that is close to a frame is a part of it, such as its
/// second field.
int DamageMonitor::undecoded(double from, double to, double period) const {
    const double margin = 0.75 * period;
    return int(std::ranges::count_if(
        packets_, [&](std::int64_t time) { return from + margin < double(time) && double(time) < to - margin; }));
}

void DamageMonitor::warn_of_missing(double time, double frames, const char* cause) {
    if (frames < 1) return;
    warn_once(time, fmt::format("{:.0f} {} missing from {} after {:.2f} s: {}", frames,
                                frames == 1 ? "frame is" : "frames are", name_, time, cause));
}

void DamageMonitor::warn_once(double time, const std::string& message) {
    const auto near = warnings_.upper_bound(time - kSameDamage);
    if (warnings_.size() == kMaxWarnings || (near != warnings_.end() && *near < time + kSameDamage)) return;
    warnings_.insert(time);
    warn("{}{}", message, warnings_.size() == kMaxWarnings ? " (further damage is not listed)" : "");
}

}  // namespace midview
