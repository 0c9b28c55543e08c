#include "app/sound/sound_player.hpp"

#include <array>

#include "app/sound/speaker.hpp"
#include "core/log.hpp"
#include "media/read/sound.hpp"

namespace midview {

SoundPlayer::SoundPlayer(const SourceInfo& source) {
    if (!source.open_sound) return;
    thread_ = std::jthread([this, open_sound = source.open_sound](const std::stop_token& stop) {
        try {
            play(open_sound(stop), stop);
        } catch (const std::exception& failure) {
            if (!stop.stop_requested()) notice("playing without sound: {}", failure.what());
        }
    });
}

void SoundPlayer::follow(double seconds, bool playing) {
    const std::lock_guard lock(mutex_);
    if (seconds != seconds_ || playing != playing_) shown_at_ = Clock::now();
    seconds_ = seconds;
    playing_ = playing;
}

void SoundPlayer::set_volume(float volume) {
    const std::lock_guard lock(mutex_);
    volume_ = volume;
}

void SoundPlayer::play(std::unique_ptr<SoundReader> reader, const std::stop_token& stop) {
    constexpr int kBlockLength = 512;
    Speaker speaker(SoundCursor::kChannels);
    SoundCursor cursor(std::move(reader), speaker.rate());
    std::array<float, std::size_t(kBlockLength) * SoundCursor::kChannels> block;
    while (!stop.stop_requested()) {
        std::unique_lock lock(mutex_);
        const double on_screen = seconds_ + std::chrono::duration<double>(Clock::now() - shown_at_).count();
        const bool playing = playing_;
        const float volume = volume_;
        lock.unlock();

        block.fill(0);
        if (playing) cursor.read(on_screen + speaker.delay(), block);
        for (float& sample : block) sample *= volume;
        speaker.write(block);
    }
}

}  // namespace midview
