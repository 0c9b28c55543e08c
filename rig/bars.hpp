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
    /// Takes in that look as the first of a shot, and waits for it.
    void collect_first();
    /// Takes it in `frame` frames into the shot. A bar yields at once to picture that appears in it, but grows only
    /// when it has stayed the same for a while: a dark stretch of the picture is no bar.
    void collect_next(std::int64_t frame);

    const Bars& bars() const { return bars_; }

private:
    Bars seen() const;

    Readback<LineLight> lines_;  ///< The rows, then the columns.
    Size size_;
    Bars bars_;
    Bars last_seen_;
    std::int64_t seen_since_ = 0;  ///< The frame from which every look has shown `last_seen_`.
};

/// The brightest that a bar's pixel may be, with the ringing that a codec leaves along its edge.
inline constexpr int kBrightestInBar = 32;

}  // namespace midview
