#include "core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <utility>

#include "core/text.hpp"

namespace midview {
namespace {

thread_local const LogRedirect::Receiver* thread_receiver = nullptr;

/// While a receiver runs, what it logs itself goes to stderr, so it can pass a message on.
struct SuspendedReceiver {
    ~SuspendedReceiver() { thread_receiver = receiver; }
    const LogRedirect::Receiver* receiver = std::exchange(thread_receiver, nullptr);
};

spdlog::logger make_logger() {
    spdlog::logger logger("midview", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger.set_pattern("%n: %v");
    return logger;
}

}  // namespace

LogRedirect::LogRedirect(Receiver receiver) : receiver_(std::move(receiver)) {
    thread_receiver = &receiver_;
}

LogRedirect::~LogRedirect() {
    thread_receiver = nullptr;
}

// A message may hold a file's name or contents, whose control characters a terminal would obey.
void log(Severity severity, std::string_view message) {
    const std::string text = printable(message);
    if (thread_receiver) return (*SuspendedReceiver().receiver)(severity, text);
    static spdlog::logger logger = make_logger();
    switch (severity) {
        case Severity::notice:
            return logger.info("{}", text);
        case Severity::warning:
            return logger.warn("warning: {}", text);
        case Severity::error:
            return logger.error("error: {}", text);
    }
}

}  // namespace midview
