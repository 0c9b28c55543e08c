// Generates documents from the commands' declarations. Each function returns the text of one file.
#pragma once

#include <string>
#include <string_view>

namespace midview {

std::string manual_page();
std::string settings_page();
std::string python_settings();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

/// Returns `text` with a backslash before each of the `special` characters.
inline std::string escaped(std::string_view text, std::string_view special) {
    std::string result;
    for (const char letter : text) {
        if (special.find(letter) != std::string_view::npos) result += '\\';
        result += letter;
    }
    return result;
}

}  // namespace midview
