// The checks that every picture file passes before it is decoded.
#pragma once

#include <string>

#include "core/geometry.hpp"

namespace midview {

/// What one picture may hold, and so how large it may be.
struct PictureBounds {
    int side = kMaxEyeSide;
    bool both_eyes = false;  ///< Then one of its sides may be twice as long.

    int longer_side() const { return both_eyes ? 2 * side : side; }
};

inline constexpr PictureBounds kOneEye;
inline constexpr PictureBounds kBothEyes{.both_eyes = true};

/// Throws an Error for a size, as a header claims it, that is empty or past the limit.
void require_picture_size(const std::string& name, Size size, PictureBounds bounds);

/// Throws an Error that names the cause if the file is missing, forbidden, a folder or empty.
void require_readable(const std::string& path);

/// A whole picture file. One that is larger than any picture within the limit is refused unread.
std::string read_picture_file(const std::string& path);

}  // namespace midview
