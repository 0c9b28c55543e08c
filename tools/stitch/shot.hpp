// One photograph on the device, with its features at several scales.
#pragma once

#include <array>
#include <optional>

#include "tools/stitch/optics.hpp"
#include "vision/features/features.hpp"

namespace midview::stitching {

/// A grey copy of a photograph, small enough to search, and what was found in it.
struct Level {
    Features features;
    Optics optics;
    float step;  ///< The width of its pixels in the photograph's.
};

class Shot {
public:
    /// Each has half the pixels of the one before. Descriptors bear the difference in scale that is left between two.
    static constexpr int kLevels = 5;

    /// Queues the upload of `on_host`, by way of `staging`.
    void load(const Device& device, ImageView<const Rgb> on_host, Image<Rgb>& staging);

    ImageView<const Rgba> pixels() const { return pixels_; }
    /// Searched when it is first asked for: most panoramas need only level 0.
    Level level(const Device& device, int index);

    Optics optics;

private:
    struct Search {
        Image<Grey> grey;
        FeatureFinder finder;
        std::optional<Features> features;
    };

    Image<Rgba> pixels_;
    std::array<Search, kLevels> searches_;
};

}  // namespace midview::stitching
