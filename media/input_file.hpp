// The checks that every picture file passes before it is decoded.
#pragma once

#include <string>

#include "core/geometry.hpp"

namespace midview {

/// What one picture holds, which sets how large it may be.
enum class Holds { one_eye, both_eyes };

/// Throws an Error for a size, as a header claims it, that is empty or past the limit.
void require_picture_size(const std::string& name, Size size, Holds holds);

/// Throws an Error that names the cause if the file is missing, forbidden, a folder or empty.
void require_readable(const std::string& path);

/// A whole picture file. One that is larger than any picture within the limit is refused unread.
std::string read_picture_file(const std::string& path);

}  // namespace midview
