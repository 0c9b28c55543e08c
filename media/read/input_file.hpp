// The checks that every picture file passes before it is decoded.
#pragma once

#include <string>

#include "core/geometry.hpp"

namespace midview {

/// The size limit of one picture.
struct PictureBounds {
    int side = kMaxEyeSide;
    bool both_eyes = false;  ///< If true, the picture may hold two eyes, so one side may be twice as long.

    int longer_side() const { return both_eyes ? 2 * side : side; }
};

inline constexpr PictureBounds kOneEye;
inline constexpr PictureBounds kBothEyes{.both_eyes = true};

/// Throws an Error if `size`, usually a header's claim, is empty or exceeds `bounds`.
void require_picture_size(const std::string& name, Size size, PictureBounds bounds);

/// Throws an Error that names both eyes if they differ in size.
void require_same_size(const std::string& left_name, Size left, const std::string& right_name, Size right);

/// Throws an Error that names the cause if the file is missing, unreadable, a folder or empty.
void require_readable(const std::string& path);

/// Returns the bytes of a picture file. A file too large for any picture within the limit is refused unread.
std::string read_picture_file(const std::string& path);

}  // namespace midview
