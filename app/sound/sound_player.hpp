// Plays a source's sound in step with the pictures on the screen.
#pragma once

#include <chrono>
#include <mutex>
#include <thread>

#include "media/read/source.hpp"

namespace midview {

/// The pictures are the master clock. Without an audio track or a sound device the player stays silent, which is no
/// error. Its methods never block, because a thread of its own opens and feeds the device.
class SoundPlayer {
public:
    explicit SoundPlayer(const SourceInfo& source);

    /// Tells the player which time of the source is on the screen now. Between changes the sound runs on at normal
    /// speed.
    void follow(double seconds, bool playing);
    /// Sets the gain, from 0 to 1.
    void set_volume(float volume);

private:
    using Clock = std::chrono::steady_clock;

    void play(std::unique_ptr<TrackReader> reader, const std::stop_token& stop);

    std::mutex mutex_;
    double seconds_ = 0;
    Clock::time_point shown_at_;
    bool playing_ = false;
    float volume_ = 1;
    std::jthread thread_;  ///< Declared last, so that it is joined before the other members are destroyed.
};

}  // namespace midview
