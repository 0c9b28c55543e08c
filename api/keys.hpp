// Settings by key, as the library's callers name them. A change gives a copy, so that a refusal changes nothing.
#pragma once

#include <string>
#include <string_view>

#include "pipeline/settings.hpp"

namespace midview {

std::string text_of(Settings settings, std::string_view key);

/// Refuses a key that only concerns reading files and cameras, since it would do nothing.
Settings with_text(Settings settings, std::string_view key, std::string_view text);
Settings with_number(Settings settings, std::string_view key, double number);

/// Takes such keys too, because the files that the window saves hold every key.
Settings with_file(Settings settings, const std::string& path);

}  // namespace midview
