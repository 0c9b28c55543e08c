// Middlebury's .flo format.
#pragma once

#include <string>

#include "core/image.hpp"

namespace midview {

/// In pixels, from a pixel of the first picture to its place in the second.
struct FlowVector {
    float x, y;
};

/// Whether the extension is .flo.
bool names_flow(const std::string& path);

/// From host memory, whole or not at all.
void write_flow(const std::string& path, ImageView<const FlowVector> flow);

}  // namespace midview
