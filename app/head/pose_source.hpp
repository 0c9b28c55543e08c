// The sources of a head's place: opentrack's packets, and a face in a camera's pictures.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/camera.hpp"

namespace midview {

struct HeadPose {
    Camera place;  ///< In centimetres, as the user would say: to the right, downwards and towards the screen.
    std::chrono::steady_clock::time_point measured;
};

class PoseSource {
public:
    virtual ~PoseSource() = default;

    /// Returns the newest pose that no call has returned yet, without waiting. Throws an Error if the source has
    /// failed.
    virtual std::optional<HeadPose> poll() = 0;

    Camera noise{0.03f, 0.03f, 0.03f};  ///< By how much the place of a still head may vary.
};

/// Listens on "[ADDRESS:]PORT", or with an empty text on opentrack's usual port. The address defaults to loopback.
std::unique_ptr<PoseSource> open_opentrack(std::string_view endpoint);
/// Returns the place in one of opentrack's packets, or nothing if the packet is malformed.
std::optional<Camera> parse_opentrack_packet(std::string_view bytes);

/// Follows a face in a camera or a video, on a thread of its own. A video plays once, at its own rate.
std::unique_ptr<PoseSource> open_face_camera(const std::string& input);

}  // namespace midview
