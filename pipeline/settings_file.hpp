// Settings as text: a TOML file whose keys are the flags' names, or the flags themselves.
#pragma once

#include <string>
#include <vector>

#include "core/parameters.hpp"

namespace midview {

/// It rises when a reader of the old format would misread the new.
inline constexpr int kSettingsFormatVersion = 1;

/// Assigns what the file holds, in the order of declaration: a preset comes before the keys that adjust it. Throws an
/// Error with the file and line, perhaps after assigning some, so a caller that goes on should load into a copy.
void load_settings(const std::string& path, const Parameters& parameters);

/// The text of a file that holds every parameter. Throws if a value is not UTF-8, which TOML cannot hold.
std::string settings_as_toml(const Parameters& parameters);

/// One line of text for a POSIX shell: `words`, then the flags that turn `defaults` into `wanted`. Both must declare
/// the same parameters, and the flags are assigned to `defaults` on the way.
std::string settings_as_command_line(std::vector<std::string> words, const Parameters& wanted,
                                     const Parameters& defaults);

}  // namespace midview
