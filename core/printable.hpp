// A file's name may hold any bytes, but a window, a title or a table takes only text.
#pragma once

#include <string>
#include <string_view>

namespace midview {

/// One line of valid UTF-8: a control character becomes a space, and a byte that is not UTF-8 becomes U+FFFD.
std::string printable(std::string_view bytes);

}  // namespace midview
