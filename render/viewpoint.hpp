// Where the camera stands, and the paths along which a sweep moves it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/camera.hpp"
#include "core/parameters.hpp"

namespace midview {

/// How far the camera may go, in baselines from the left eye.
inline constexpr Limits kLimitsOfX{-1, 2};
inline constexpr Limits kLimitsOfY{-1.5, 1.5};
inline constexpr Limits kLimitsOfZ{-2, 10};

/// Parses "X,Y,Z", of which Z, or Y and Z, may be left out. Throws a UsageError.
Camera parse_viewpoint(std::string_view text);
std::string viewpoint_text(const Camera& camera);
/// Returns the nearest place within the limits.
Camera within_limits(const Camera& camera);

class SweepPath {
public:
    struct KeyFrame {
        double time = 0;
        Camera camera;

        bool operator==(const KeyFrame&) const = default;
    };

    /// Takes `swing`, `circle`, `dolly` or the name of a CSV file of key frames, which it reads. Throws a UsageError.
    explicit SweepPath(std::string name);
    SweepPath() = default;

    const std::string& name() const { return name_; }
    bool has_key_frames() const { return !key_frames_.empty(); }
    /// Returns the time of the last key frame. The path must have some.
    double duration() const { return key_frames_.back().time; }
    bool stays_on_baseline() const;
    /// Returns cameras all along the path, with the arguments of at().
    std::vector<Camera> samples(const Camera& rest, float strength) const;

    /// Returns the camera at a time. Key frames repeat after the last one. The other paths go about `rest`, take
    /// `period` seconds, and are scaled by `strength`.
    Camera at(double time, const Camera& rest, double period, float strength) const;

    bool operator==(const SweepPath&) const = default;

private:
    std::string name_ = "swing";
    std::vector<KeyFrame> key_frames_;
};

/// Parses the text of a file of key frames (docs/viewpoint.md). Throws a UsageError that names the line.
std::vector<SweepPath::KeyFrame> parse_key_frames(const std::string& text);

}  // namespace midview
