// Tells from its content how a picture packs two eyes.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// For a whole picture in host memory; runs on the CPU. Two halves are eyes if they show the same points on the same
/// rows. A picture is flat only if it has plenty of detail and neither pair of halves shares it.
Arrangement guess_arrangement(ImageView<const Rgb> picture);

}  // namespace midview
