// A source's main audio track as stereo samples that follow a clock, through its pauses and jumps.
#pragma once

#include <deque>
#include <span>

#include "media/sound_decoder.hpp"

namespace midview {

class SoundCursor {
public:
    static constexpr int kChannels = 2;

    SoundCursor(std::unique_ptr<SoundReader> reader, int rate);

    /// Fills the block with interleaved samples from that time on, and with silence where there is no sound. While the
    /// time stays near the end of the last block it goes on from there, so that a jittering clock makes no clicks.
    void read(double time, std::span<float> block);

private:
    void jump_to(std::int64_t position);
    bool decode_packet();
    std::int64_t decoded_end() const { return decoded_start_ + std::ssize(decoded_) / kChannels; }

    std::unique_ptr<SoundReader> reader_;
    int track_;
    int rate_;
    SoundDecoder decoder_;
    // Positions count samples of one channel from time 0.
    std::int64_t position_ = 0;
    std::int64_t decoded_start_ = 0;
    std::deque<float> decoded_;
};

}  // namespace midview
