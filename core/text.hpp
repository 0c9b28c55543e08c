// Text that comes from users: small files that they edit, values that they type, and the names of their files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace midview {

/// Returns a whole file without its byte-order mark. Throws an Error if the file cannot be read, is larger than the
/// limit, or is not 8-bit text. `kind` names the file in messages, as in "a calibration".
std::string read_text_file(const std::string& path, const char* kind, int most_kib = 1024);

/// Turns arbitrary bytes, such as a file's name, into one line of valid UTF-8. A control character becomes a space,
/// and a byte that is not UTF-8 becomes U+FFFD.
std::string printable(std::string_view bytes);

/// Returns the Levenshtein distance: how many letters must be added, dropped or replaced to turn `from` into `to`.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// Lowers the ASCII letters, whatever the locale.
std::string lower_case(std::string text);

/// Returns `text` without the `unwanted` characters at either end.
std::string_view trim(std::string_view text, std::string_view unwanted = " \t\r");
/// Returns the pieces of `text` between separators. An empty text has no pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

}  // namespace midview
