// Plays a source's sound in step with the pictures on the screen.
#pragma once

#include <chrono>
#include <mutex>
#include <thread>

#include "media/read/source.hpp"

namespace midview {

/// The pictures set the clock. Without an audio track or a sound device it stays silent, which is no error. No call
/// blocks: the device is opened and fed on a thread of its own.
class SoundPlayer {
public:
    explicit SoundPlayer(const SourceInfo& source);

    /// The source's time that is on the screen now. Between changes of it, the sound runs on at normal speed.
    void follow(double seconds, bool playing);
    /// From 0 to 1.
    void set_volume(float volume);

private:
    using Clock = std::chrono::steady_clock;

    void play(std::unique_ptr<SoundReader> reader, const std::stop_token& stop);

    std::mutex mutex_;
    double seconds_ = 0;
    Clock::time_point shown_at_;
    bool playing_ = false;
    float volume_ = 1;
    std::jthread thread_;  ///< Last, so that it stops before the rest is gone.
};

}  // namespace midview
