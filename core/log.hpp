// Messages for the user, on stderr. Safe from any thread.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace midview {

enum class Severity { notice, warning, error };

void log(Severity severity, std::string_view message);

template <class... Args>
void notice(fmt::format_string<Args...> format, Args&&... args) {
    log(Severity::notice, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
    log(Severity::warning, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace midview
