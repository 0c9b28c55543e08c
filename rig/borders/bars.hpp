// Finds letterbox and pillarbox bars, and follows them through a film.
#pragma once

#include "core/deferred.hpp"
#include "core/stereo.hpp"
#include "rig/settings.hpp"

namespace midview {

/// The brightness of one row or column of both eyes, from the brightest channel of pixels sampled along it.
struct LineBrightness {
    std::uint8_t mean;
    std::uint8_t peak;
    std::uint8_t lit_percent;  ///< The share of the samples that are too bright for a bar.
};

/// The brightness of every row and column of a frame.
struct LineProfile {
    std::vector<LineBrightness> lines;  ///< The rows, then the columns.
    int rows = 0;
};

Deferred<LineProfile> measure_lines(const Device& device, const StereoPair& eyes, Readback<LineBrightness>& readback);

/// Follows the bars through one shot.
class BarTracker {
public:
    /// `bars` are those of the previous shot, which a picture that is dark at its edge keeps.
    explicit BarTracker(Bars bars) : bars_(bars) {}

    /// Takes a profile on the shot's frame of that number. After frame 0, a bar shrinks at once when picture appears in
    /// it, but grows only once it has stayed the same for a while, because a dark stretch of picture is no bar.
    void add(const LineProfile& profile, std::int64_t frame);
    const Bars& bars() const { return bars_; }

private:
    Bars bars_;
    Bars last_seen_;
    std::int64_t seen_since_ = 0;  ///< The frame since which every profile has shown `last_seen_`.
};

}  // namespace midview
