// Runs the real window on an X display, and operates it with xdotool as a user would.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "core/colour.hpp"
#include "core/image.hpp"
#include "media/read/source.hpp"
#include "tests/support/files.hpp"

namespace midview {

using Words = std::vector<std::string>;

inline Words operator+(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

inline const Words kDemo = {"demo", "--demo-size", "128x72"};
inline const Words kPausedDemo = kDemo + Words{"--preset", "fast", "--paused"};

/// Returns the properties of a video, which need not be stereo.
SourceInfo describe_video(const std::string& path);

struct Pixel {
    int x = 0;
    int y = 0;
};

/// The mouse buttons, as X numbers them.
inline constexpr int kLeftButton = 1;
inline constexpr int kRightButton = 3;

/// A program that runs beside the test, and is ended with it.
class BackgroundProgram {
public:
    /// Starts the program, with stdout and stderr going to the file `log`.
    BackgroundProgram(const Words& words, const std::string& log);
    BackgroundProgram(const BackgroundProgram&) = delete;
    BackgroundProgram& operator=(const BackgroundProgram&) = delete;
    ~BackgroundProgram();

    pid_t process() const { return process_; }
    bool running();
    /// Sends the signal, waits, and returns the exit code.
    int stop(int signal);

private:
    pid_t process_ = 0;
    std::optional<int> status_;
};

/// Each test gets an Xvfb of its own, or with MIDVIEW_TEST_DISPLAY=1 the display that $DISPLAY names. Nothing here
/// sleeps for a fixed time, because software OpenGL on a busy machine may take seconds over a frame. Every wait throws
/// after a timeout.
class DesktopTest : public testing::Test {
protected:
    void SetUp() override;

    /// Runs `midview play` with those words and waits for it to end.
    Outcome play(const Words& words) const;

    /// Starts any midview command and returns at once.
    void run_in_background(const Words& words);
    /// Starts `play` in a window of 640x360, and returns once it shows a picture. Captures go to `folder`.
    void start(const Words& words);
    int stop(int signal) { return program_->stop(signal); }
    pid_t process() const { return program_->process(); }

    void xdotool(Words words) const;
    void press(const std::string& keys) const { xdotool({"key", keys}); }
    void move_mouse(Pixel to) const;
    /// Presses the button, moves the mouse once `pressed` is true, and releases the button once `arrived` is true.
    void drag(Pixel from, Pixel to, const std::function<bool()>& pressed, const std::function<bool()>& arrived,
              int button = kLeftButton);
    /// Drags, and lets the window settle after each step.
    void drag(Pixel from, Pixel to, int button = kLeftButton);
    /// Returns once the window has processed all input so far.
    void settle() { command_line(); }
    /// Types a path into the file chooser that `keys` opens, and accepts it.
    void choose_file(const std::string& keys, const std::string& path) const;

    void wait_until(const std::function<bool()>& condition, const std::string& what) const;
    void wait_for_title(const std::string& part) const;
    std::string title() const;
    std::string messages() const { return read_file(logs_ / "midview"); }
    /// Waits for the next message that holds `start`, and returns the rest of its line.
    std::string wait_for_message(const std::string& start);

    /// These fetch the window's command line and its picture, by pressing its own keys.
    std::string command_line();
    Image<Rgb> saved_picture(const std::string& keys = "s");

    /// Returns where the window keeps its state. It starts as that of a user who has seen the welcome.
    std::string state_folder() const { return logs_ / "state/midview"; }

    ScratchFolder folder;
    /// The program that run_in_background() starts.
    Words midview = {midview_program()};

private:
    Words on_display(const Words& words) const {
        return Words{"env", "DISPLAY=" + display_, "XDG_STATE_HOME=" + logs_ / "state"} + words;
    }

    ScratchFolder logs_;
    std::string display_;
    std::optional<BackgroundProgram> server_;
    mutable std::optional<BackgroundProgram> program_;
    std::string window_;
    std::size_t messages_read_ = 0;
};

}  // namespace midview
