// How still files point to a second eye, and what they say about the pair. No library in Debian 12 reads these
// structures, so they are parsed here. Every function is safe on arbitrary bytes.
#pragma once

#include <array>
#include <optional>

#include "core/projection.hpp"
#include "media/formats/still/codecs.hpp"

namespace midview {

/// Returns the bytes of the left and the right eye in an MPO (CIPA DC-007) or a Leia Image Format file, or nothing if
/// the file is a single picture. An eye's bytes may run on to the end of the file.
std::optional<std::array<std::string_view, 2>> eyes_in_jpeg(const StillFile& file, const JpegHeader& header);

/// Returns the packing that a JPS descriptor declares.
std::optional<Packing> jps_packing(const JpegHeader& header);

/// Returns the file of the right eye that a Google VR photo holds in its XMP, or an empty string.
std::string right_eye_in_xmp(const StillFile& file, const XmpProperties& xmp);

/// Returns the part of the sphere that Google's photo sphere properties (GPano) give to a picture of one eye.
Projection projection_in_xmp(const XmpProperties& xmp);

/// Returns the item numbers of the left and the right eye in a HEIF file's stereo pair group.
std::optional<std::array<std::uint32_t, 2>> eyes_in_heif(std::string_view bytes);

/// Returns the disparity, in pixels, that a Fujifilm or Nintendo camera's parallax setting puts in the screen's plane.
std::optional<float> convergence_in_maker_note(std::string_view note, int width);

}  // namespace midview
