// Finds the photographs on a scanned stereo card, or within any other plain border. Pictures are in host memory.
#pragma once

#include <array>
#include <optional>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// Returns the places of two photographs that lie side by side within a plain mount, which may also run between them.
/// Black bars that lie alike in both halves are no mount, because the rig stage keeps those.
std::optional<std::array<Rect, 2>> find_mounted_pair(ImageView<const Rgb> card);

/// Returns the place of one photograph within a plain mount that is not black.
std::optional<Rect> find_mounted_photograph(ImageView<const Rgb> slide);

}  // namespace midview
