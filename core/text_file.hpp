// Small text files that users write or edit: settings, calibrations, display profiles.
#pragma once

#include <string>

namespace midview {

/// The whole file, less a byte-order mark. Throws an Error if it cannot be read, is larger than the limit, or is not
/// 8-bit text. `kind` is for the message, as in "a calibration".
std::string read_text_file(const std::string& path, const char* kind, int most_kib = 1024);

}  // namespace midview
