#include "stereo/local/local_settings.hpp"

#include "core/parameters.hpp"
#include "stereo/cost/cost_images.hpp"

namespace midview {

void LocalSettings::declare(Parameters& parameters) {
    parameters.size("local-window", window, {3, kMaxWindowSide, 2}, "Pixels that the local matcher sums costs over");
    parameters.choice("local-window-shape", window_shape,
                      {{"box", WindowShape::box}, {"weighted", WindowShape::weighted}},
                      "Whether the local matcher's window favours its centre");
    parameters.number("local-truncation", truncation, {1, kNoTruncation}, "levels",
                      "The most that a grey or colour difference counts in the local matcher; 255 is plain SAD");
}

}  // namespace midview
