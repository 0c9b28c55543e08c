// Finds letterbox and pillarbox bars, and follows them through a film.
#pragma once

#include "core/readback.hpp"
#include "core/stereo.hpp"
#include "rig/flaws.hpp"

namespace midview {

/// A row or column of both eyes, by the brightest channel of pixels spread along it.
struct LineLight {
    std::uint8_t mean;
    std::uint8_t peak;
    std::uint8_t lit_percent;  ///< Of its pixels, those too bright for a bar.
};

/// The host's half is in bars.cpp, the device's in line_light.cu.
class BarFinder {
public:
    /// Queues a look at the eyes.
    void start(const Device& device, const StereoPair& eyes);
    /// Takes in that look, and waits for it if need be. A bar yields at once to picture that appears in it, but within
    /// a shot grows only when it has stayed the same for a while: a dark stretch of the picture is no bar.
    void collect(bool starts_shot);

    const Bars& bars() const { return bars_; }

private:
    Readback<LineLight> lines_;  ///< The rows, then the columns.
    Size size_;
    Bars bars_;
    Bars wider_;
    int wider_looks_ = 0;
};

/// The brightest that a bar's pixel may be, with the ringing that a codec leaves along its edge.
inline constexpr int kBrightestInBar = 32;

}  // namespace midview
