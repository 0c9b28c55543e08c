// Sharpens matches to about a tenth of a pixel, by sliding one picture's patch over the other's (Lucas and Kanade).
#pragma once

#include "vision/features/matching.hpp"

namespace midview {

/// For pictures turned by a few degrees at most; their gain and black level may differ. A match that will not settle
/// near its corners stays as it was.
void refine_matches(const Device& device, const Features& first, ImageView<const Grey> second, ListView<Match> matches);

}  // namespace midview
