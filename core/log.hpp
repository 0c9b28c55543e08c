// Messages for the user, on stderr. Safe from any thread.
#pragma once

#include <fmt/core.h>

#include <functional>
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

/// While it lives, a LogRedirect receives the messages of its own thread in place of stderr. A thread has at most one
/// at a time.
class LogRedirect {
public:
    using Receiver = std::function<void(Severity, std::string_view)>;

    explicit LogRedirect(Receiver receiver);
    LogRedirect(const LogRedirect&) = delete;
    LogRedirect& operator=(const LogRedirect&) = delete;
    ~LogRedirect();

private:
    Receiver receiver_;
};

}  // namespace midview
