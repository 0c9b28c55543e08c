#include "tests/app/export/page/browser.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

namespace midview {
namespace {

constexpr int kTimeoutMilliseconds = 90'000;

FileDescriptor make_pipe(const std::string& path) {
    if (mkfifo(path.c_str(), 0600) != 0) throw Error("cannot make {}", path);
    return FileDescriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
}

}  // namespace

Browser::Browser(const Words& flags)
    : commands_(make_pipe(folder_ / "commands")), answers_(make_pipe(folder_ / "answers")) {
    // Containers seldom allow Chromium's sandbox, and the pages are the tests' own. No host's name resolves.
    program_.emplace(
        Words{"bash", "-c", R"(cd "$0"; exec chromium "$@" 3<commands 4>answers)", folder_ / "", "--headless",
              "--no-sandbox", "--remote-debugging-pipe", "--user-data-dir=profile", "--use-angle=swiftshader",
              "--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update",
              "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-dev-shm-usage"} +
            flags,
        folder_ / "log");
    const Json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
    for (const char* domain : {"Network.enable", "Runtime.enable", "Log.enable"}) call(domain);
}

Browser::~Browser() {
    // Chromium's helpers write to the profile until it has closed them, which a signal would not wait for.
    commands_ = FileDescriptor();
    for (int waited = 0; program_->running() && waited < kTimeoutMilliseconds; waited += 10) poll(nullptr, 0, 10);
}

Browser::Json Browser::call(const std::string& method, Json parameters) {
    Json command = {{"id", ++last_id_}, {"method", method}, {"params", std::move(parameters)}};
    if (!session_.empty()) command["sessionId"] = session_;
    const std::string text = command.dump() + '\0';
    if (write(commands_.get(), text.data(), text.size()) != std::ssize(text)) throw Error("cannot send {}", method);
    while (true) {
        Json message = receive();
        if (message.contains("error")) throw Error("{}: {}", method, message.dump());
        if (message["id"] == last_id_) return message["result"];
        Json& event = message["params"];
        if (message["method"] == "Network.requestWillBeSent") {
            const std::string address = event["request"]["url"];
            if (!address.starts_with("data:")) requests.push_back(address);
        }
        if (message["method"] == "Runtime.exceptionThrown" || event["entry"]["level"] == "error")
            errors.push_back(event.dump());
    }
}

Browser::Json Browser::receive() {
    while (unread_.find('\0') == std::string::npos) {
        pollfd watched{answers_.get(), POLLIN, 0};
        char part[1 << 16];
        const ssize_t count = poll(&watched, 1, kTimeoutMilliseconds) == 1 ? read(watched.fd, part, sizeof part) : 0;
        if (count <= 0) throw Error("Chromium does not answer: {}", read_file(folder_ / "log"));
        unread_.append(part, count);
    }
    const std::size_t end = unread_.find('\0');
    Json message = Json::parse(unread_.substr(0, end));
    unread_.erase(0, end + 1);
    return message;
}

Browser::Json Browser::evaluate(const std::string& expression) {
    Json answer =
        call("Runtime.evaluate", {{"expression", expression}, {"awaitPromise", true}, {"returnByValue", true}});
    if (answer.contains("exceptionDetails")) throw Error("{}: {}", expression, answer.dump());
    return answer["result"]["value"];
}

void Browser::wait_until(const std::string& expression) {
    evaluate(
        fmt::format("(async () => {{ const frame = () => new Promise(requestAnimationFrame);"
                    "do await frame(); while (!({})); await frame(); }})()",
                    expression));
}

void Browser::open(const std::string& path) {
    call("Page.navigate", {{"url", "file://" + path}});
    wait_until("document.readyState === 'complete'");
}

}  // namespace midview
