// Recognises from a picture's content how it packs two eyes.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// Examines a whole picture in host memory, on the CPU. Two halves are eyes if they show the same points on the same
/// rows, which side by side they may also do once one is flipped. A picture counts as flat only if it has plenty of
/// detail and neither pair of halves shares it.
Arrangement guess_arrangement(ImageView<const Rgb> picture);

}  // namespace midview
