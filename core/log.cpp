#include "core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace midview {
namespace {

thread_local const LogRedirect::Receiver* thread_receiver = nullptr;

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

void log(Severity severity, std::string_view message) {
    if (thread_receiver) return (*thread_receiver)(severity, message);
    static spdlog::logger logger = make_logger();
    switch (severity) {
        case Severity::notice:
            return logger.info("{}", message);
        case Severity::warning:
            return logger.warn("warning: {}", message);
        case Severity::error:
            return logger.error("error: {}", message);
    }
}

}  // namespace midview
