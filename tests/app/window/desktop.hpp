// Runs the real window on an X display, and works it with xdotool as a user would.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "core/colour.hpp"
#include "core/image.hpp"
#include "tests/support/files.hpp"

namespace midview {

/// A program that runs beside the test, and is ended with it.
class BackgroundProgram {
public:
    /// Both its streams go to `log`.
    BackgroundProgram(const std::vector<std::string>& words, const std::string& log);
    BackgroundProgram(const BackgroundProgram&) = delete;
    BackgroundProgram& operator=(const BackgroundProgram&) = delete;
    ~BackgroundProgram();

    bool running();
    /// Sends the signal, waits, and returns the exit code.
    int stop(int signal);

private:
    pid_t process_ = 0;
    std::optional<int> status_;
};

/// Each test gets an Xvfb of its own, or with MIDVIEW_TEST_DISPLAY=1 the display that $DISPLAY names. Nothing here
/// sleeps for a set time, since software OpenGL on a busy machine may take seconds over a frame. Waits throw if what
/// they wait for never comes.
class OnADesktop : public testing::Test {
protected:
    void SetUp() override;

    /// `midview play` with those words, to its end.
    Outcome play(std::vector<std::string> words) const;

    /// Starts it in a window of 640x360, and returns once it shows a picture. Captures go to `folder`.
    void start(std::vector<std::string> words);
    int stop(int signal) { return program_->stop(signal); }

    void xdotool(std::vector<std::string> words) const;
    void press(const std::string& keys) const { xdotool({"key", keys}); }
    void move_mouse(int x, int y) const;
    /// Presses the left button, moves once `taken_hold` is true, and lets go once `arrived` is.
    void drag(int from_x, int to_x, int y, const std::function<bool()>& taken_hold,
              const std::function<bool()>& arrived);
    /// Into the file chooser that `keys` opens.
    void choose_file(const std::string& keys, const std::string& path) const;

    void wait_until(const std::function<bool()>& condition, const std::string& what) const;
    void wait_for_title(const std::string& part) const;
    std::string title() const;
    /// Waits for the next message that holds `start`, and returns the rest of its line.
    std::string wait_for_message(const std::string& start);

    /// Through the window's own keys.
    std::string command_line();
    Image<Rgb> saved_picture(const std::string& keys = "s");

    ScratchFolder folder;

private:
    std::vector<std::string> on_display(const std::string& program, std::vector<std::string> words) const;

    ScratchFolder logs_;
    std::string display_;
    std::optional<BackgroundProgram> server_;
    mutable std::optional<BackgroundProgram> program_;
    std::string window_;
    std::size_t messages_read_ = 0;
};

}  // namespace midview
