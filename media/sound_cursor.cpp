#include "media/sound_cursor.hpp"

#include <algorithm>
#include <cmath>

namespace midview {
namespace {

// In seconds.
constexpr double kTolerance = 0.045;  ///< Sound that leads the picture by more begins to be noticed.
constexpr double kFarthestSkip = 2;   ///< Beyond this a seek is quicker than decoding on.
constexpr double kPreRoll = 0.2;      ///< A decoder needs some packets to settle.

int main_track(const std::vector<SoundTrack>& tracks) {
    const auto found = std::ranges::find_if(
        tracks, [](const SoundTrack& track) { return track.disposition & AV_DISPOSITION_DEFAULT; });
    return found == tracks.end() ? 0 : int(found - tracks.begin());
}

}  // namespace

SoundCursor::SoundCursor(std::unique_ptr<SoundReader> reader, int rate)
    : reader_(std::move(reader)),
      track_(main_track(reader_->tracks())),
      rate_(rate),
      decoder_(reader_->tracks()[track_], {rate, kChannels, AV_SAMPLE_FMT_FLT}) {}

void SoundCursor::read(double time, std::span<float> block) {
    if (std::abs(time - double(position_) / rate_) > kTolerance) jump_to(std::llround(time * rate_));
    const std::int64_t end = position_ + std::ssize(block) / kChannels;
    do {
        const std::int64_t past = std::clamp(position_, decoded_start_, decoded_end()) - decoded_start_;
        decoded_.erase(decoded_.begin(), decoded_.begin() + past * kChannels);
        decoded_start_ += past;
    } while (decoded_end() < end && decode_packet());

    std::ranges::fill(block, 0.0f);
    if (const std::int64_t count = std::min(end, decoded_end()) - decoded_start_; count > 0) {
        std::copy_n(decoded_.begin(), count * kChannels, block.begin() + (decoded_start_ - position_) * kChannels);
    }
    position_ = end;
}

void SoundCursor::jump_to(std::int64_t position) {
    if (position < position_ || position > position_ + kFarthestSkip * rate_) {
        reader_->seek(double(position) / rate_ - kPreRoll);
        decoder_.flush();
        decoded_.clear();
        decoded_start_ = position;
    }
    position_ = position;
}

bool SoundCursor::decode_packet() {
    const ffmpeg::Packet packet = reader_->read();
    if (!packet) return false;
    if (packet->stream_index != track_) return true;
    decoder_.decode(*packet, [&](const AVFrame& samples, double time) {
        // Timestamps are rounded, so samples are counted unless the two disagree by much.
        const std::int64_t stated = std::llround(time * rate_);
        if (double(std::abs(stated - decoded_end())) > kTolerance * rate_) {
            decoded_.clear();
            decoded_start_ = stated;
        }
        const auto* values = reinterpret_cast<const float*>(samples.data[0]);
        decoded_.insert(decoded_.end(), values, values + std::ptrdiff_t(samples.nb_samples) * kChannels);
    });
    return true;
}

}  // namespace midview
