// Finds out whether a card is too slow to draw moving pictures with the networks.
#pragma once

namespace midview {

class SlowDeviceDetector {
public:
    /// Takes how long a picture of the networks took to draw and show.
    void add_picture(double seconds) { slow_run_ = slow() || seconds > kSlowSeconds ? slow_run_ + 1 : 0; }
    bool slow() const { return slow_run_ >= kSlowRun; }

private:
    /// The time includes the wait for the screen, so the limit lies just above two refreshes at 60 Hz.
    static constexpr double kSlowSeconds = 0.036;
    /// The first pictures of a shot allocate their buffers, and are slow on any card.
    static constexpr int kSlowRun = 10;

    int slow_run_ = 0;
};

}  // namespace midview
