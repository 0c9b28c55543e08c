#include "app/window/window.hpp"

#include <glad/gl.h>

#include <algorithm>

#include "app/timing/remedies.hpp"
#include "app/window/screen/main_window.hpp"
#include "app/window/ui/controls.hpp"
#include "core/clock.hpp"
#include "core/gl/context.hpp"
#include "core/gl/timeline.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;

// ImGui lays a change out over several frames: a click opens a menu, which is measured, and then shown.
constexpr int kFramesToSettle = 3;
// An idle window wakes after this many seconds, to check for signals and expired notices.
constexpr double kLongestSleep = 0.1;
// While the background draws, the window looks after this many seconds whether it has finished.
constexpr double kBackgroundPollPeriod = 0.02;
// With head tracking, it looks for a new pose after this many seconds.
constexpr double kHeadPollPeriod = 0.004;

/// Sleeps until there is input or a frame is due, and draws only when something has changed.
class WindowLoop {
public:
    explicit WindowLoop(ViewerStart start)
        : window_(start.options.size, start.options.ui_scale), viewer_(std::move(start)), controls_(viewer_, window_) {
        if (!viewer_.choices.options.pace) glfwSwapInterval(0);
    }

    void run() {
        try {
            show_frames();
        } catch (...) {
            // Before the first frame there is nothing to save, and an older trace of that name must stay.
            if (shown_ > 0) viewer_.captures.finish();
            throw;
        }
        if (!viewer_.captures.finish()) throw Error("a recording or trace is incomplete; see above");
        if (viewer_.output && viewer_.output->has_failed()) throw Error("the live output has failed; see above");
    }

private:
    void show_frames() {
        const WindowOptions& options = viewer_.choices.options;
        while (!window_.closed() && !interrupted() && (options.quit_after == 0 || shown_ < options.quit_after))
            iterate();
        if (!options.screenshot.empty()) save_last_screenshot(options.screenshot);
        glFinish();
        gl::check("finishing the last frame");
        timeline_.collect();
        presenter_.pictures().finish();
    }

    void save_last_screenshot(const std::string& path) {
        bool ready = false;
        presenter_.capture([&] { ready = true; });
        while (!ready) {
            window_.wait_for_input(kBackgroundPollPeriod);
            presenter_.update(glfwGetTime());
            if (presenter_.stale() || progress_changed()) draw_frame(glfwGetTime());
        }
        for (int frame = 0; frame < kFramesToSettle; ++frame) draw_frame(glfwGetTime());
        write_still(path, ImageView<const Rgb>(screenshot()));
    }

    bool drawing_in_background() const { return presenter_.pictures().background().working(); }
    bool progress_changed() {
        const std::string progress = presenter_.pictures().background().progress();
        return std::exchange(progress_, progress) != progress;
    }

    bool unattended() const { return viewer_.choices.options.quit_after > 0; }
    /// Returns whether playback will bring no further frame. --quit-after then counts the window's own redraws.
    bool at_rest() const {
        const Playback& playback = player_.playback();
        return !playback.seeking() && (!playback.playing || playback.info().still || playback.ended());
    }

    void iterate() {
        const bool busy = frames_to_draw_ > 0 || presenter_.stale() || (unattended() && at_rest());
        double until_due = drawing_in_background() ? kBackgroundPollPeriod : player_.seconds_until_due(glfwGetTime());
        if (viewer_.output) until_due = std::min(until_due, viewer_.output->seconds_until_due(glfwGetTime()));
        if (viewer_.head.active()) until_due = std::min(until_due, kHeadPollPeriod);
        if (window_.wait_for_input(busy ? 0 : std::min(until_due, kLongestSleep))) frames_to_draw_ = kFramesToSettle;

        const double now = glfwGetTime();
        // A video waits for the background's picture, just as it waits for one that is drawn on this thread.
        const bool waits = drawing_in_background() && !at_rest() && !player_.playback().seeking();
        const bool player_changed =
            !waits && player_.update(now, controls_.editing(), viewer_.captures.recording().has_value());
        follow_head(now);
        presenter_.update(now);
        presenter_.watch_monitor();
        viewer_.captures.watch_trace();
        if (!std::exchange(tracing_, viewer_.captures.tracing()) && tracing_) {
            trace_settings(viewer_.choices.settings);
            if (viewer_.choices.settings.preset == Preset::automatic) trace_mark(presenter_.preset_label());
        }
        viewer_.browser.update();
        if (viewer_.exporter.update()) frames_to_draw_ = std::max(frames_to_draw_, 1);
        if (viewer_.notices.refresh() || player_changed || controls_.outdated()) frames_to_draw_ = kFramesToSettle;
        const bool counts_redraw = player_.playback().frame() && unattended() && at_rest();
        if (!presenter_.stale()) feed_output(now);
        if (!progress_changed() && !counts_redraw && frames_to_draw_ == 0 && !presenter_.stale()) return;

        const Playback::Frame last_frame = presenter_.pictures().request().frame;
        const std::string last_failure = presenter_.failure();
        draw_frame(now);
        frames_to_draw_ = std::max(frames_to_draw_ - 1, 0);
        if (const std::string& failure = presenter_.failure(); !failure.empty() && failure != last_failure) {
            if (unattended() || shown_ == 0) throw Error("{}", failure);
            log(Severity::error, failure);
        }
        const bool counts = counts_redraw || presenter_.pictures().request().frame != last_frame;
        if (counts && shown_++ == 0) notice("drawing with {}", presenter_.pictures().drawn_with());
    }

    void feed_output(double now) {
        if (!viewer_.output) return;
        viewer_.output->update(presenter_.pictures(), now, at_rest() || player_.playback().stalled(), viewer_.notices);
    }

    void follow_head(double now) {
        Choices& choices = viewer_.choices;
        if (const std::optional<Point> pointer = controls_.canvas().pointer()) viewer_.head.point_at(*pointer, now);
        viewer_.notices.attempt([&] { choices.head = viewer_.head.update(now, choices.options.head_gain); });
    }

    void trace_head() {
        const Camera& head = presenter_.pictures().request().settings.render.head;
        if (!viewer_.head.active()) return;
        trace_counter("head right", head.x);
        trace_counter("head down", head.y);
        trace_counter("head forwards", head.z);
        if (const auto measured = viewer_.head.take_pose_time())
            trace_counter("pose to picture ms", milliseconds_since(*measured));
    }

    void draw_frame(double now) {
        if (!presenter_.stale()) {
            draw_window();
            return present();
        }
        const Playback::Frame frame = player_.playback().frame();
        const bool new_frame = frame != presenter_.pictures().request().frame;
        // Latency counts from a live frame's capture. A file is decoded well ahead, so its frames count from now.
        const Clock::time_point captured = player_.playback().info().live ? frame->captured : Clock::now();
        const double start = glfwGetTime();
        {
            std::optional<TraceFrame> traced;
            if (!drawing_in_background()) traced.emplace(frame->index);  // The background traces its own frames.
            presenter_.make_pictures(now);
            feed_output(now);
            trace_counter(trace_name::kDropped, double(player_.playback().dropped()));
            trace_counter(trace_name::kBudget, ui::frame_budget(player_.playback().info()));
            const TraceScope scope(timeline_, "window");
            draw_window();
        }
        present();
        presenter_.note_duration(glfwGetTime() - start);
        if (new_frame) trace_counter(trace_name::kLatency, milliseconds_since(captured));
        trace_head();
    }

    void draw_window() {
        if (window_.minimised()) return;
        window_.begin_widgets();
        controls_.lay_out();
        window_.end_widgets();
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        paint();
    }

    void paint() {
        clear_framebuffer();
        const ui::Canvas& canvas = controls_.canvas();
        blitter_.draw_flipped(presenter_.pictures().set().shown, canvas.placement(), canvas.area(),
                              window_.framebuffer_size().height);
        window_.draw_widgets();
    }

    void present() {
        if (controls_.take_screenshot_request()) viewer_.captures.save_window([this] { return screenshot(); });
        if (!window_.minimised()) window_.present();
        presenter_.show_on_monitor();
        if (player_.playback().frame() && !presenter_.stale()) window_.set_title(controls_.title());
    }

    /// Returns the whole window's pixels. It paints them again off screen, because parts that other windows cover
    /// cannot be read back.
    Image<Rgb> screenshot() {
        Image<Rgb> pixels(window_.framebuffer_size());
        Offscreen target;
        target.bind(pixels.size());
        paint();
        target.read(pixels);
        const ImageView<Rgb> rows = pixels;
        for (int y = 0; y < rows.height / 2; ++y) {
            std::swap_ranges(rows.row(y), rows.row(y) + rows.width, rows.row(rows.height - 1 - y));
        }
        return pixels;
    }

    MainWindow window_;
    Viewer viewer_;
    Player& player_ = viewer_.player;
    Presenter& presenter_ = viewer_.presenter;
    ui::Controls controls_;
    Blitter blitter_;
    gl::Timeline timeline_;
    bool tracing_ = viewer_.captures.tracing();
    std::string progress_;  ///< The background's progress as it was last drawn.
    int frames_to_draw_ = kFramesToSettle;
    std::int64_t shown_ = 0;  ///< The frames that count towards --quit-after.
};

}  // namespace

Viewer::Viewer(ViewerStart start)
    : choices(std::move(start.settings), std::move(start.options), notices),
      head(std::move(start.head)),
      captures(choices.options.capture_folder, std::move(start.trace), notices),
      output(std::move(start.output)),
      player(std::move(start.input), choices, notices,
             [this](const Player::Switch& change) {
                 presenter.prepare_for(change);
                 if (output && change.other_input) output->mute();
             }),
      presenter(choices, player, captures, notices, std::move(start.truth)),
      state(choices.options.quit_after > 0 ? "" : user_state_folder()),
      browser(player, choices, state, notices),
      exporter(notices) {}

void Viewer::open(const std::vector<std::string>& files) {
    if (files.size() == 1 && extension_of(files.front()) == ".toml") return choices.load_settings(files.front());
    if (files.size() == 1 && extension_of(files.front()) == ".json") return choices.load_panel(files.front());
    browser.open(files);
}

void run_window(ViewerStart start) {
    WindowLoop(std::move(start)).run();
}

}  // namespace midview
