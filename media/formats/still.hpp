// Single pictures in files. All pixels are in host memory.
#pragma once

#include <string>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// Upright, in 8 bits and without alpha. A file that is missing, cut short or no picture throws an Error, and so does
/// one with a longer side, before it is decoded.
Image<Rgb> read_still(const std::string& path, int longest_side = kMaxEyeSide);

inline constexpr int kDefaultQuality = 90;

/// In the format that the extension names, whole or not at all. `quality`, from 0 to 100, acts on lossy formats.
void write_still(const std::string& path, ImageView<const Rgb> picture, int quality = kDefaultQuality);
void write_still(const std::string& path, ImageView<const Rgba> picture, int quality = kDefaultQuality);
void write_still(const std::string& path, ImageView<const Grey> picture, int quality = kDefaultQuality);

/// Whether the extension is that of a still format.
bool is_still_name(const std::string& path);
/// Throws a UsageError unless write_still() knows the extension.
void require_still_name(const std::string& path);

}  // namespace midview
