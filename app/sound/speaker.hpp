// The default sound device, through PortAudio.
#pragma once

#include <memory>
#include <span>

namespace midview {

class Speaker {
public:
    /// Throws an Error if there is none.
    explicit Speaker(int channels);

    int rate() const { return rate_; }
    /// Seconds until what is written next will be heard.
    double delay() const;
    /// Interleaved samples. Waits for room, which paces the caller.
    void write(std::span<const float> samples);

private:
    struct Library {
        Library();
        Library(const Library&) = delete;
        Library& operator=(const Library&) = delete;
        ~Library();
    };
    struct Close {
        void operator()(void* stream) const;
    };

    Library library_;
    std::unique_ptr<void, Close> stream_;
    int channels_;
    int rate_ = 0;
};

}  // namespace midview
