// One photo on the device, with its features at several scales.
#pragma once

#include <array>
#include <optional>

#include "tools/stitch/intrinsics.hpp"
#include "vision/features/features.hpp"

namespace midview::stitching {

/// One level of a photo's pyramid: a downscaled grey copy and its features.
struct Level {
    FeaturesView features;
    Intrinsics intrinsics;
    float step;  ///< The width of one of the level's pixels, in the photo's pixels.
};

class Photo {
public:
    /// Each level has half as many pixels as the one before. Descriptors tolerate the difference in scale that remains
    /// between two levels.
    static constexpr int kLevels = 5;

    /// Queues the upload of `on_host` through the scratch image `staging`, and discards the previous photo's levels.
    void load(const Device& device, ImageView<const Rgb> on_host, Image<Rgb>& staging);

    ImageView<const Rgba> pixels() const { return pixels_; }
    /// Returns a level, which is valid until load(). It is built on first use, because most panoramas need only level
    /// 0.
    Level level(const Device& device, int index);

    Intrinsics intrinsics;

private:
    struct LevelStorage {
        Image<Grey> grey;
        FeatureFinder finder;
        std::optional<Features> features;
    };

    Image<Rgba> pixels_;
    Image<Rgba> downscaled_;  ///< Scratch storage for building a level.
    std::array<LevelStorage, kLevels> levels_;
};

}  // namespace midview::stitching
