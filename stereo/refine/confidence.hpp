// How far each pixel of a finished map can be trusted.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// 0 where the match failed its checks (`checked` is unknown) or was outvoted. Elsewhere from 255 down to 64, as the
/// two eyes differ in disparity and in colour.
void rate_confidence(const Device& device, Side side, const StereoPair& pair, EyePair<Disparity> maps,
                     ImageView<const Disparity> checked, ImageView<Confidence> confidence);

}  // namespace midview
