// What a user can choose about a panorama, and its limits.
#pragma once

#include <optional>

#include "core/camera.hpp"
#include "core/parameters.hpp"

namespace midview {

inline constexpr std::size_t kMaxPhotographs = 64;
inline constexpr std::size_t kMaxPhotographPixels = 1'000'000'000;  ///< Of all together.
inline constexpr int kMaxPanoramaSide = 32768;
inline constexpr std::size_t kMaxPanoramaPixels = 250'000'000;

enum class Projection {
    automatic,  ///< Planar, unless that would stretch a photograph badly.
    planar,
    cylindrical,
};

struct StitchSettings {
    Projection projection = Projection::automatic;
    float scale = 1;
    /// With radii in half diagonals, for photographs that bring no lens. Without it, k1 is measured.
    std::optional<Distortion> distortion = {};
    bool match_exposure = true;

    void declare(Parameters& parameters);
    bool operator==(const StitchSettings&) const = default;
};

}  // namespace midview
