#include "core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace midview {
namespace {

spdlog::logger make_logger() {
    spdlog::logger logger("midview", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    logger.set_pattern("%n: %v");
    return logger;
}

}  // namespace

void log(Severity severity, std::string_view message) {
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
