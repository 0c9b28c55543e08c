// The live window: its parts, and the loop that runs them.
#pragma once

#include "app/head/head_tracker.hpp"
#include "app/window/browser.hpp"
#include "app/window/export/exporter.hpp"
#include "app/window/live_output.hpp"
#include "app/window/presenter.hpp"

namespace midview {

/// What the window starts with. The caller makes it all beforehand, so that a wrong call fails before a window opens.
struct ViewerStart {
    Settings settings;
    WindowOptions options;
    OpenInput input;
    GroundTruth truth;
    HeadTracker head;
    std::unique_ptr<TraceRecorder> trace;  ///< Null unless --trace was given.
    std::unique_ptr<LiveOutput> output;    ///< Null unless -o was given.
};

/// The window's state, without its widgets. Each part uses only the parts above it.
struct Viewer {
    /// The main window's OpenGL context must be current for as long as the viewer lives.
    explicit Viewer(ViewerStart start);

    /// Opens what the user has dropped or picked: one input, two eyes, many cameras, a settings file, or a panel's
    /// visual.json.
    void open(const std::vector<std::string>& files);

    Notices notices;
    Choices choices;
    HeadTracker head;
    Captures captures;
    std::unique_ptr<LiveOutput> output;  ///< It may be null.
    Player player;
    Presenter presenter;
    UserState state;  ///< An unattended run neither reads nor writes it.
    Browser browser;
    Exporter exporter;
};

/// Runs the window until the user closes it, a signal comes, or --quit-after is reached. Throws if there is no display
/// or no first picture, or if the device is lost. Other failures are shown in the window, but under --quit-after, when
/// nobody is watching, a source that fails or a setting that gives no picture throws too.
void run_window(ViewerStart start);

}  // namespace midview
