// Runs headless Chromium, and operates it through the DevTools protocol.
#pragma once

#include <nlohmann/json.hpp>

#include "media/read/descriptor.hpp"
#include "tests/app/window/desktop.hpp"

namespace midview {

/// Every call waits for its answer, and throws after a failure or a timeout.
class Browser {
public:
    using Json = nlohmann::json;

    explicit Browser(const Words& flags = {});
    ~Browser();

    Json call(const std::string& method, Json parameters = Json::object());
    /// Returns the value of a JavaScript expression, or of the promise that it gives.
    Json evaluate(const std::string& expression);
    /// Waits until the expression is true, and the page has then drawn.
    void wait_until(const std::string& expression);
    void open(const std::string& path);

    std::vector<std::string> requests;  ///< Each address that a page has asked for, other than data URLs.
    std::vector<std::string> errors;    ///< What pages have thrown, and the errors in the console.

private:
    Json receive();

    ScratchFolder folder_;
    FileDescriptor commands_;
    FileDescriptor answers_;
    std::optional<BackgroundProgram> program_;
    std::string unread_;
    std::string session_;
    int last_id_ = 0;
};

}  // namespace midview
