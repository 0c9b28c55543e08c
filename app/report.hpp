// Prints a command's report on stdout. A name in it never reaches the terminal with its control characters.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "core/text.hpp"

namespace midview {

/// Prints one line, and its line end.
template <class... Args>
void print_line(fmt::format_string<Args...> format, Args&&... args) {
    fmt::print("{}\n", printable(fmt::format(format, std::forward<Args>(args)...)));
}

/// Prints a JSON document. Everything past ASCII is escaped, because JSON would leave some control characters bare.
template <class Json>
void print_json(const Json& document) {
    fmt::print("{}\n", document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace));
}

/// Returns text in the form that HTML and SVG need between two tags.
inline std::string as_markup_text(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : std::string(1, letter);
    }
    return escaped;
}

}  // namespace midview
