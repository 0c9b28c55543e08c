// Finds out why two eyes do not match: one is blown out, too dark or blank, or they show different scenes.
#pragma once

#include <optional>

#include "core/stereo.hpp"

namespace midview {

/// At most one of these is set.
struct EyeFaults {
    std::optional<Side> blown_out{};     ///< The eye that is much brighter than the other, and much more of it clipped.
    std::optional<Side> blank{};         ///< The eye that shows next to nothing, although the other does.
    std::optional<Side> underexposed{};  ///< The eye that matches the other, but is too dark to be given its colours.
    bool unrelated = false;              ///< Both eyes show a scene, but neither details nor broad shapes agree.
};

/// Examines thumbnails in host memory. `matched` says whether the eyes' features showed one scene.
EyeFaults find_eye_faults(const GreyPair& thumbnails, bool matched);

}  // namespace midview
