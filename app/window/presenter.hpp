// Makes the pictures for the player's frame and the user's choices, and shows them on a second monitor.
#pragma once

#include "app/window/captures.hpp"
#include "app/window/player.hpp"
#include "app/window/screen/monitor_output.hpp"
#include "app/window/slow_device.hpp"

namespace midview {

/// Where the main window shows the picture, in the screen's pixels.
struct PictureArea {
    Size size;
    int picture_x = 0;  ///< The desktop position of the picture's corner, which panning moves.
    int picture_y = 0;
};

/// The main window's OpenGL context must be current for as long as the presenter lives. Settings that give no picture
/// are reported through failure(), and only a lost device throws.
///
/// Under `auto`, a slow device draws a draft with the rules first, and the networks' picture once nothing moves.
class Presenter {
public:
    Presenter(Choices& choices, Player& player, Captures& captures, Notices& notices, GroundTruth truth);

    PictureArea area;
    bool knows_position = true;  ///< Whether the desktop tells where the area lies.

    /// Notes whether the picture is moving, and starts or cancels the background's work. Call it once in each turn of
    /// the window's loop, with the time in seconds.
    void update(double now);
    /// Returns whether make_pictures() has something new to show.
    bool stale() const { return player_.playback().frame() && pictures_->outdated_by(request()); }
    /// Makes the pictures and hands them to a running recording. If memory runs out, it restores the last choices that
    /// gave a picture, and if that fails too it pauses. It also takes back a slider's value that gives no picture.
    void make_pictures(double now);
    /// Takes how many seconds the last pictures took to make and show.
    void note_duration(double seconds);
    /// Calls `save` as soon as the pictures are up to date and no draft, which may be at once.
    void capture(std::function<void()> save);
    /// Returns the preset's name and, under `auto`, that of the preset which drew the picture.
    std::string preset_label() const;
    /// Returns a sentence on why `auto` draws as it does, or an empty text under another preset.
    std::string preset_reason() const;
    /// Drops all that belongs to the player's old input or device.
    void prepare_for(const Player::Switch& change);
    /// Returns the pictures on the present device. A change of device replaces the object, so do not keep the
    /// reference.
    Pictures& pictures() { return *pictures_; }
    /// Returns why the present choices give no picture, or an empty text if they give one.
    const std::string& failure() const { return failure_; }

    /// Returns the settings that the picture is drawn with when it is no draft, with `auto` decided.
    Settings drawn_settings() const { return full_request().settings; }

    /// Scores the pictures against a still, sequence or video. An empty path drops the one that is loaded.
    void load_truth(const std::string& path);
    const GroundTruth& truth() const { return truth_; }

    /// Shows the picture full screen on a monitor, given its name or number. An empty name closes that output.
    void send_to_monitor(const std::string& monitor);
    /// Closes the monitor's output if the user has dismissed it or unplugged the monitor. Without one, it warns once
    /// if the picture needs a position that is not known.
    void watch_monitor();
    /// Shows the latest picture on the monitor, if there is one, and waits for its refresh.
    void show_on_monitor();
    /// Returns what keeps the picture from working on its screen, or an empty text.
    std::string screen_warning() const;
    /// Returns null unless the picture is sent to a monitor.
    const MonitorOutput* monitor_output() const { return monitor_output_.get(); }

    /// Puts a disparity, in pixels, in the screen's plane.
    void converge_on(float disparity);
    void converge_on_cut_out();
    /// Pauses, and makes the next drag draw a box around a subject.
    void await_box();
    void toggle_cut_out() { choices_.cutting() ? choices_.clear_cut_out() : await_box(); }
    /// Cuts out the subject in a box, which is given in pixels of the shown texture.
    void cut_out(Rect part);

private:
    /// The choices that decide how much memory the pictures take.
    struct Snapshot {
        Settings settings;
        std::optional<Settings> held;
        std::optional<ViewBox> cut_box;
        Layer layer;
        bool measure;
        bool operator==(const Snapshot&) const = default;
    };

    bool attended() const { return choices_.options.quit_after == 0; }
    /// Returns the workload that an export of the input has.
    Workload export_workload() const;
    /// Returns the workload of the picture once it has stopped moving.
    Workload workload_at_rest() const;
    /// Returns the request for the present frame and choices, with the presets that `auto` gives this workload.
    PictureRequest request_for(const Workload& workload) const;
    /// Returns the request at full quality, which a capture gets.
    PictureRequest full_request() const;
    /// Returns the request to work on now, which may be a draft.
    PictureRequest request() const;
    bool plays_video() const { return player_.playback().playing && !player_.playback().info().still; }
    bool up_to_date() const { return !player_.playback().frame() || request() == pictures_->request(); }
    void run_waiting_captures();
    void fit_to_screen(DisplaySettings& display) const;
    /// Returns the error's text if memory ran out. Any failure is also left in `failure_`.
    std::optional<std::string> try_to_make_pictures();
    Snapshot snapshot() const;
    void restore(Snapshot earlier);

    Choices& choices_;
    Player& player_;
    Captures& captures_;
    Notices& notices_;
    GroundTruth truth_;
    int truths_loaded_ = 0;
    std::unique_ptr<Pictures> pictures_;
    std::unique_ptr<MonitorOutput> monitor_output_;
    std::optional<Snapshot> last_good_;
    std::string failure_;

    bool warned_of_position_ = false;
    PresetAnnouncer announcer_;
    SlowDeviceDetector card_;
    RenderRequest watched_;  ///< The full request at the last update().
    double changed_at_ = 0;  ///< When that last changed.
    bool at_rest_ = false;
    std::vector<std::function<void()>> waiting_captures_;
};

}  // namespace midview
