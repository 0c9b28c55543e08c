#include "tests/app/window/desktop.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "app/window/user_state.hpp"
#include "media/formats/still.hpp"

namespace midview {
namespace {

constexpr std::chrono::seconds kTimeout{90};
constexpr std::chrono::milliseconds kPollPeriod{40};

std::string first_line(const std::string& text) {
    return text.substr(0, text.find('\n'));
}

}  // namespace

SourceInfo describe_video(const std::string& path) {
    SourceSettings settings;
    settings.allow_flat = true;
    return open_source({path}, settings, Device::cpu())->info();
}

BackgroundProgram::BackgroundProgram(const Words& words, const std::string& log) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    process_ = fork();
    if (process_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (process_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // Even a test that crashes leaves nothing running.
    const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    execvp(arguments.front(), arguments.data());
    _exit(127);
}

BackgroundProgram::~BackgroundProgram() {
    stop(SIGTERM);
}

bool BackgroundProgram::running() {
    if (int status = 0; !status_ && waitpid(process_, &status, WNOHANG) == process_) status_ = status;
    return !status_;
}

int BackgroundProgram::stop(int signal) {
    if (running()) {
        kill(process_, signal);
        waitpid(process_, &status_.emplace(), 0);
    }
    return WIFEXITED(*status_) ? WEXITSTATUS(*status_) : 128 + WTERMSIG(*status_);
}

void DesktopTest::SetUp() {
    const auto installed = [](const std::string& name) {
        return run_program({"sh", "-c", "command -v " + name}).exit_code == 0;
    };
    if (!installed("xdotool")) GTEST_SKIP() << "xdotool is not installed";
    UserState(state_folder()).set_welcomed();
    if (std::getenv("MIDVIEW_TEST_DISPLAY") && std::getenv("DISPLAY")) {
        display_ = std::getenv("DISPLAY");
        return;
    }
    if (!installed("Xvfb")) GTEST_SKIP() << "Xvfb is not installed";
    // Xvfb picks a free display, and prints its number when it is ready.
    server_.emplace(Words{"sh", "-c", "exec Xvfb -displayfd 1 -noreset -nolisten tcp -screen 0 800x600x24 2>/dev/null"},
                    logs_ / "server");
    wait_until([&] { return read_file(logs_ / "server").ends_with('\n') || !server_->running(); }, "Xvfb");
    ASSERT_TRUE(server_->running()) << "Xvfb did not start";
    display_ = ":" + first_line(read_file(logs_ / "server"));
}

Outcome DesktopTest::play(const Words& words) const {
    return run_program(on_display(Words{midview_program(), "play"} + words));
}

void DesktopTest::run_in_background(const Words& words) {
    program_.emplace(on_display(midview + words), logs_ / "midview");
    messages_read_ = 0;
}

void DesktopTest::start(const Words& words) {
    run_in_background(Words{"play", "--window-size", "640x360", "--ui-scale", "0.5", "--capture-folder", folder / ""} +
                      words);
    wait_until(
        [&] {
            window_ = first_line(run_program(on_display({"xdotool", "search", "--name", " - Midview$"})).out);
            return !window_.empty();
        },
        "the window");
    move_mouse({300, 2});
    xdotool({"windowfocus", "--sync", window_});
}

void DesktopTest::xdotool(Words words) const {
    for (std::string& word : words) word = word == "WINDOW" ? window_ : word;
    const Outcome outcome = run_program(on_display(Words{"xdotool"} + words));
    if (outcome.exit_code != 0) throw std::runtime_error("xdotool: " + outcome.err + messages());
}

void DesktopTest::move_mouse(Pixel to) const {
    xdotool({"mousemove", "--window", window_, std::to_string(to.x), std::to_string(to.y)});
}

void DesktopTest::drag(Pixel from, Pixel to, const std::function<bool()>& pressed, const std::function<bool()>& arrived,
                       int button) {
    move_mouse(from);
    xdotool({"mousedown", std::to_string(button)});
    wait_until(pressed, "the press");
    move_mouse(to);
    wait_until(arrived, "the drag");
    xdotool({"mouseup", std::to_string(button)});
}

void DesktopTest::drag(Pixel from, Pixel to, int button) {
    const auto settled = [&] {
        settle();
        return true;
    };
    settle();
    drag(from, to, settled, settled, button);
    settle();
}

void DesktopTest::choose_file(const std::string& keys, const std::string& path) const {
    press(keys);
    xdotool({"type", "--delay", "2", path});
    press("Return");
}

void DesktopTest::wait_until(const std::function<bool()>& condition, const std::string& what) const {
    const auto deadline = std::chrono::steady_clock::now() + kTimeout;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline || (program_ && !program_->running())) {
            throw std::runtime_error("waited in vain for " + what + "\n" + messages());
        }
        std::this_thread::sleep_for(kPollPeriod);
    }
}

std::string DesktopTest::title() const {
    return first_line(run_program(on_display({"xdotool", "getwindowname", window_})).out);
}

void DesktopTest::wait_for_title(const std::string& part) const {
    wait_until([&] { return title().find(part) != std::string::npos; }, "a title with " + part);
}

std::string DesktopTest::wait_for_message(const std::string& start) {
    std::string log;
    const auto end_of_line = [&] { return log.find('\n', log.find(start, messages_read_)); };
    wait_until(
        [&] {
            log = messages();
            return end_of_line() != std::string::npos;
        },
        "a message with " + start);
    const std::string rest = first_line(log.substr(log.find(start, messages_read_) + start.size()));
    messages_read_ = end_of_line();
    return rest;
}

std::string DesktopTest::command_line() {
    press("ctrl+c");
    return wait_for_message("copied: ");
}

Image<Rgb> DesktopTest::saved_picture(const std::string& keys) {
    press(keys);
    return read_still(wait_for_message("saved "));
}

}  // namespace midview
