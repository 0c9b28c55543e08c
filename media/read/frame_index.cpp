#include "media/read/frame_index.hpp"

#include <algorithm>

namespace midview {
namespace {

/// Packets come in decoding order; this many further on, none is shown earlier.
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
    usable_ = timestamps_.end() - place <= kMaxReordering;  // Otherwise the clock has jumped back.
    timestamps_.insert(place, packet->pts);
    return true;
}

}  // namespace midview
