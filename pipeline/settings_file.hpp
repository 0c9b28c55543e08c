// Converts settings to and from text: a TOML file whose keys are the flags' names, or a command line.
#pragma once

#include <string>
#include <vector>

#include "core/parameters.hpp"

namespace midview {

/// The version is raised when a reader of the old format would misread the new one. Format 1 is that of release
/// 1.0, which had no networks: in it `best` means the rules, and so does naming no preset.
inline constexpr int kSettingsFormatVersion = 2;

/// Assigns the file's values in the order of declaration, so a preset is applied before the keys that adjust it. Throws
/// an Error with the file and line. Some values may be assigned by then, so a caller that recovers should load into a
/// copy.
void load_settings(const std::string& path, const Parameters& parameters);

/// Returns a settings file that holds every parameter. Throws if a value is not UTF-8, which TOML cannot hold.
std::string settings_as_toml(const Parameters& parameters);

/// Returns the flags that turn `defaults` into `wanted`. Both must declare the same parameters. `defaults` is modified,
/// because each flag is assigned to it.
std::vector<std::string> settings_as_flags(const Parameters& wanted, const Parameters& defaults);

/// Returns a shell command line: `words`, and then those flags.
std::string settings_as_command_line(std::vector<std::string> words, const Parameters& wanted,
                                     const Parameters& defaults);

}  // namespace midview
