// What the window is doing, apart from how that looks: the source, the settings, the pictures and the captures.
#pragma once

#include "app/window/captures.hpp"
#include "app/window/live_timing.hpp"
#include "app/window/options.hpp"
#include "app/window/playback.hpp"
#include "app/window/screen/monitor_output.hpp"

namespace midview {

class SoundPlayer;
class SourceOpener;

/// What a viewer starts with. It is all made before the window, so that a wrong call fails without one.
struct ViewerStart {
    Device device;
    Settings settings;
    std::vector<std::string> inputs;
    std::unique_ptr<Source> source;
    Truth truth;
    std::unique_ptr<TraceRecorder> trace;
};

/// Where the picture's area lies on the desktop, in the screen's own pixels.
struct PictureArea {
    Size size;
    int picture_x = 0;  ///< The picture's own corner, which panning moves.
    int picture_y = 0;
};

/// The controls change the public members at will; the textures stay as they are until the next make_pictures().
/// A bad file or setting becomes a notice, or `failure()`. A lost device throws, and so does a source that fails under
/// --quit-after.
class Viewer {
public:
    /// The main window's context must be current for as long as it lives.
    Viewer(ViewerStart start, const WindowOptions& window_options);
    ~Viewer();

    Settings settings;
    WindowOptions options;
    std::optional<Settings> held;  ///< The left side of the wipe.
    float wipe = 0.5f;
    bool previews = false;
    bool measure = false;
    PictureArea area;
    Notices notices;
    Captures captures;

    /// Looks after the source, the monitor and the trace. While a control is `in_hand`, changes that would reopen the
    /// source are put off. Returns whether the window has something new to say.
    bool update(double now, bool in_hand);
    /// Whether the textures are behind the frame or the settings.
    bool stale() const { return playback_->frame() && request() != pictures_->request(); }
    /// If memory runs out, it goes back to the last settings that gave a picture.
    void make_pictures(double now);
    double seconds_until_due(double now) const;

    /// Inputs, or a settings file, or a panel's visual.json.
    void open(const std::vector<std::string>& files);
    void load_settings(const std::string& path);
    void save_settings(const std::string& path);
    /// Assigns a text to one of parameters().
    void set(std::string_view name, std::string_view value);
    std::string command_line() const;
    /// Ends a sweep, too.
    void move_viewpoint(float position);
    float viewpoint() const;
    void toggle_wipe() { held = held ? std::nullopt : std::optional(settings); }
    /// An empty name closes the output.
    void send_to_monitor(const std::string& monitor);
    void converge_on(float disparity);

    /// Pauses, and takes the next drag for a box.
    void await_box();
    bool awaits_box() const { return awaits_box_; }
    /// Cuts out the subject in a part of the shown texture. That lasts until the frame changes.
    void cut_out(Rect part);
    const std::optional<ViewBox>& cut_box() const { return cut_box_; }
    bool cutting() const { return awaits_box_ || cut_box_; }
    void clear_cut_out();
    void toggle_cut_out() { cutting() ? clear_cut_out() : await_box(); }
    void converge_on_cut_out();

    const Parameters& parameters() const { return parameters_; }
    Playback& playback() { return *playback_; }
    Pictures& pictures() { return *pictures_; }
    const LiveTiming& timing() const { return timing_; }
    MonitorOutput* monitor_output() { return monitor_output_.get(); }
    const Device& device() const { return device_; }
    bool opening() const { return opener_ != nullptr; }
    /// Why the present settings give no picture.
    const std::string& failure() const { return failure_; }

private:
    /// The settings that only opening the input anew can change.
    struct Opening {
        BackendSettings backend;
        SourceSettings source;
        bool operator==(const Opening&) const = default;
    };

    /// All that the user can choose, and that takes memory.
    struct Choices {
        Settings settings;
        std::optional<Settings> held;
        std::optional<ViewBox> cut_box;
        Layer layer;
        bool measure;
        bool operator==(const Choices&) const = default;
    };

    PictureRequest request() const;
    void fit_to_screen(DisplaySettings& display) const;
    /// Returns the cause if it was for lack of memory that there is no picture.
    std::optional<std::string> try_to_make_pictures();
    Choices choices() const { return {settings, held, cut_box_, options.layer, measure}; }
    void go_back_to(Choices earlier);
    Opening wanted_opening() const { return {settings.backend, settings.source}; }
    void start_opening(const std::vector<std::string>& inputs);
    void finish_opening();
    void advance_playback(double now);
    void load_panel(const std::string& path);
    void watch_monitor();
    void mark_changes();

    Parameters parameters_;
    Device device_;
    Opening opened_;  ///< Of the device and the source that are in use.
    Opening tried_;   ///< Of the last attempt.
    std::vector<std::string> inputs_;
    std::unique_ptr<Playback> playback_;
    std::unique_ptr<SoundPlayer> sound_;
    std::unique_ptr<SourceOpener> opener_;
    Truth truth_;
    LiveTiming timing_;
    std::unique_ptr<Pictures> pictures_;
    std::unique_ptr<MonitorOutput> monitor_output_;

    bool awaits_box_ = false;
    std::optional<ViewBox> cut_box_;
    std::optional<Choices> last_good_;
    std::string failure_;
    Settings marked_;           ///< As the trace last heard of them.
    double still_seconds_ = 0;  ///< How long a still has been playing, which drives its sweep.
    double last_update_ = 0;
};

}  // namespace midview
