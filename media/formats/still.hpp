// Reads and writes still image files. All pixels are in host memory.
#pragma once

#include <string>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// Returns the picture upright, in 8 bits and without alpha. Throws an Error if the file is missing, truncated or no
/// picture. A side above `longest_side` is refused before the picture is decoded.
Image<Rgb> read_still(const std::string& path, int longest_side = kMaxEyeSide);

inline constexpr int kDefaultQuality = 90;

/// Writes a picture atomically, in the format of the path's extension. `quality` (0 to 100) applies to JPEG and WebP.
void write_still(const std::string& path, ImageView<const Rgb> picture, int quality = kDefaultQuality);
void write_still(const std::string& path, ImageView<const Rgba> picture, int quality = kDefaultQuality);
void write_still(const std::string& path, ImageView<const Grey> picture, int quality = kDefaultQuality);

/// Returns whether the path's extension is that of a still format that can be read.
bool is_still_name(const std::string& path);
/// Throws a UsageError unless write_still() supports the path's extension.
void require_still_name(const std::string& path);

}  // namespace midview
