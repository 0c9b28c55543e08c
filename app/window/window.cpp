#include "app/window/window.hpp"

#include <glad/gl.h>

#include <algorithm>

#include "app/window/screen/main_window.hpp"
#include "app/window/ui/controls.hpp"
#include "core/gl/context.hpp"
#include "core/gl/timeline.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;

// ImGui lays a change out over several frames: a click opens a menu, which is measured, and then shown.
constexpr int kFramesToSettle = 3;
// Signals and notices are looked after this often in a window that sleeps.
constexpr double kLongestSleep = 0.1;

class WindowLoop {
public:
    WindowLoop(ViewerStart start, const WindowOptions& options)
        : window_(options.size, options.ui_scale), viewer_(std::move(start), options), controls_(viewer_, window_) {
        if (!options.pace) glfwSwapInterval(0);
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
    }

private:
    void show_frames() {
        const WindowOptions& options = viewer_.options;
        while (!window_.closed() && !interrupted() && (options.quit_after == 0 || shown_ < options.quit_after)) turn();
        if (!options.screenshot.empty()) {
            for (int frame = 0; frame < kFramesToSettle; ++frame) draw_frame(glfwGetTime());
            write_still(options.screenshot, ImageView<const Rgb>(photograph()));
        }
        glFinish();
        gl::check("finishing the last frame");
        timeline_.collect();
        viewer_.pictures().pipeline().renderer().finish();
    }

    bool unattended() const { return viewer_.options.quit_after > 0; }
    /// Whether no frame will come by itself. --quit-after then counts the window's own.
    bool at_rest() {
        const Playback& playback = viewer_.playback();
        return !playback.seeking() && (!playback.playing || playback.info().still || playback.ended());
    }

    void turn() {
        const bool busy = frames_to_draw_ > 0 || viewer_.stale() || (unattended() && at_rest());
        const double sleep = busy ? 0 : std::min(viewer_.seconds_until_due(glfwGetTime()), kLongestSleep);
        if (window_.wait_for_input(sleep)) frames_to_draw_ = kFramesToSettle;

        const double now = glfwGetTime();
        if (viewer_.update(now, controls_.in_hand()) || controls_.outdated()) frames_to_draw_ = kFramesToSettle;
        const bool new_frame = viewer_.playback().frame() != viewer_.pictures().request().frame;
        const bool counts = viewer_.playback().frame() && (new_frame || (unattended() && at_rest()));
        if (!counts && frames_to_draw_ == 0 && !viewer_.stale()) return;

        const std::string last_failure = viewer_.failure();
        draw_frame(now);
        frames_to_draw_ = std::max(frames_to_draw_ - 1, 0);
        if (const std::string& failure = viewer_.failure(); !failure.empty() && failure != last_failure) {
            if (unattended() || shown_ == 0) throw Error("{}", failure);
            log(Severity::error, failure);
        }
        if (counts && shown_++ == 0) notice("drawing with {}", viewer_.pictures().pipeline().renderer().description());
    }

    void draw_frame(double now) {
        if (!viewer_.stale()) {
            draw_window();
            return present();
        }
        const Playback::Frame frame = viewer_.playback().frame();
        const bool new_frame = frame != viewer_.pictures().request().frame;
        // A file's frames are decoded well ahead, which delays nothing.
        const Clock::time_point captured = viewer_.playback().info().live ? frame->captured : Clock::now();
        {
            const TraceFrame traced(frame->index);
            viewer_.make_pictures(now);
            const TraceScope scope(timeline_, "window");
            draw_window();
        }
        present();
        if (new_frame) {
            trace_counter(kLatencyCounter, std::chrono::duration<double, std::milli>(Clock::now() - captured).count());
        }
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
        blitter_.draw_upside_down(viewer_.pictures().set().shown, canvas.placement(), canvas.area(),
                                  window_.framebuffer_size().height);
        window_.draw_widgets();
    }

    void present() {
        if (controls_.take_screenshot_request()) viewer_.captures.save_window([this] { return photograph(); });
        if (!window_.minimised()) window_.present();
        if (MonitorOutput* output = viewer_.monitor_output()) {
            const Pictures& pictures = viewer_.pictures();
            const bool wiped = pictures.request().layer == Layer::picture;
            output->show(wiped ? pictures.set().shown : pictures.set().picture,
                         must_be_unscaled(pictures.request().settings.render.display.kind));
        }
        if (viewer_.playback().frame() && !viewer_.stale()) window_.set_title(controls_.title());
    }

    /// Painted once more, since what other windows cover of ours cannot be read back.
    Image<Rgb> photograph() {
        Image<Rgb> pixels(window_.framebuffer_size());
        Offscreen film;
        film.bind(pixels.size());
        paint();
        film.read(pixels);
        const ImageView<Rgb> rows = pixels;
        for (int y = 0; y < rows.height / 2; ++y) {
            std::swap_ranges(rows.row(y), rows.row(y) + rows.width, rows.row(rows.height - 1 - y));
        }
        return pixels;
    }

    MainWindow window_;
    Viewer viewer_;
    ui::Controls controls_;
    Blitter blitter_;
    gl::Timeline timeline_;
    int frames_to_draw_ = kFramesToSettle;
    std::int64_t shown_ = 0;
};

}  // namespace

void run_window(ViewerStart start, const WindowOptions& options) {
    WindowLoop(std::move(start), options).run();
}

}  // namespace midview
