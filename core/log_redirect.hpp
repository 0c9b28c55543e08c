// Takes a thread's messages away from stderr, for a program that embeds the library.
#pragma once

#include <functional>
#include <string_view>

#include "core/log.hpp"

namespace midview {

/// Receives what its own thread logs for as long as it lives. A thread has at most one at a time.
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
