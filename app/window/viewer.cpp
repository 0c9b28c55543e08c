#include "app/window/viewer.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "app/run_options.hpp"
#include "app/sound/sound_player.hpp"
#include "app/window/source_opener.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/settings_file.hpp"
#include "render/display/panel.hpp"

namespace midview {
namespace {

constexpr double kSweepStep = 1.0 / 120;
constexpr double kOpenerPollPeriod = 0.02;
constexpr double kLongestSweepStep = 0.1;

/// Settings with declarations of their own.
struct DeclaredSettings {
    explicit DeclaredSettings(Settings initial = {}) : settings(std::move(initial)) { settings.declare(parameters); }
    DeclaredSettings(const DeclaredSettings&) = delete;
    DeclaredSettings& operator=(const DeclaredSettings&) = delete;

    Settings settings;
    Parameters parameters;
};

/// For another input than the one that they were set for.
void drop_per_input_settings(SourceSettings& settings) {
    settings.frames = {};
    settings.disparity_files.clear();
}

}  // namespace

Viewer::Viewer(ViewerStart start, const WindowOptions& window_options)
    : settings(std::move(start.settings)),
      options(window_options),
      captures(options.capture_folder, std::move(start.trace), notices),
      device_(start.device),
      opened_(wanted_opening()),
      tried_(opened_),
      inputs_(std::move(start.inputs)),
      playback_(std::make_unique<Playback>(std::move(start.source), settings.source.frames)),
      sound_(std::make_unique<SoundPlayer>(playback_->info())),
      truth_(std::move(start.truth)),
      pictures_(std::make_unique<Pictures>(device_, settings)),
      marked_(settings) {
    settings.declare(parameters_);
    playback_->playing = !options.paused;
    measure = truth_.has_file();
    if (!options.monitor.empty()) monitor_output_ = std::make_unique<MonitorOutput>(options.monitor);
    trace_mark("opened " + playback_->info().name);
}

Viewer::~Viewer() = default;

bool Viewer::update(double now, bool in_hand) {
    const bool was_opening = opening();
    const bool was_playing = playback_->playing;
    const Playback::Frame frame_before = playback_->frame();
    if (!in_hand && wanted_opening() != tried_) start_opening(opener_ ? opener_->inputs() : inputs_);
    if (opener_ && opener_->done()) finish_opening();
    watch_monitor();
    captures.watch_trace();
    advance_playback(now);
    if (playback_->frame() != frame_before) cut_box_.reset();
    return notices.refresh() || opening() != was_opening || playback_->playing != was_playing;
}

void Viewer::advance_playback(double now) {
    using Pace = Playback::Pace;
    const Pace pace = !options.pace ? Pace::flat_out : captures.recording() ? Pace::every_frame : Pace::real_time;
    playback_->loop = options.loop;
    if (options.quit_after > 0) {
        playback_->update(now, pace);
    } else {
        notices.attempt([&] { playback_->update(now, pace); });
    }
    sound_->set_volume(options.volume);
    if (const Playback::Frame& frame = playback_->frame()) {
        sound_->follow(frame->time, playback_->playing && !playback_->seeking() && options.pace);
    }
    if (playback_->playing) still_seconds_ += std::min(now - last_update_, kLongestSweepStep);
    last_update_ = now;
}

double Viewer::seconds_until_due(double now) const {
    const bool sweeping_still = playback_->info().still && playback_->playing && settings.render.sweep;
    if (sweeping_still) return kSweepStep;
    const double until_due = playback_->seconds_until_due(now);
    return opener_ ? std::min(kOpenerPollPeriod, until_due) : until_due;
}

void Viewer::start_opening(const std::vector<std::string>& inputs) {
    const bool same_device = settings.backend == opened_.backend;
    if (!same_device && settings.backend.backend == Backend::gl && settings.stereo.matcher != MatcherKind::local) {
        settings.apply(Preset::fast);
        notices.tell("OpenGL runs the local matcher only, so the preset is now fast");
    }
    tried_ = wanted_opening();
    Settings reading = settings;
    if (inputs != inputs_) drop_per_input_settings(reading.source);
    if (inputs == inputs_ && inputs.front().starts_with("camera:")) playback_->close();  // It serves one at a time.
    opener_ = std::make_unique<SourceOpener>(inputs, reading, same_device ? std::optional(device_) : std::nullopt);
}

// The device changes only together with the source, whose frames may lie in its memory.
void Viewer::finish_opening() {
    const std::unique_ptr<SourceOpener> opener = std::move(opener_);
    const bool opened = notices.attempt([&] {
        SourceOpener::Result result = opener->take();
        captures.stop_recording();
        if (tried_.backend != opened_.backend) {
            const Device device = result.device.sibling();
            pictures_ = std::make_unique<Pictures>(device, settings);
            device_ = device;
            held.reset();
        }
        const bool same_input = opener->inputs() == inputs_;
        if (!same_input) {
            drop_per_input_settings(settings.source);
            drop_per_input_settings(tried_.source);
            inputs_ = opener->inputs();
            truth_ = Truth();
            last_good_.reset();
            notices.dismiss_all();
        }
        auto playback = std::make_unique<Playback>(std::move(result.source), tried_.source.frames);
        if (same_input) {
            playback->playing = playback_->playing;
            playback->seek(playback_->index());
        }
        sound_ = std::make_unique<SoundPlayer>(playback->info());
        playback_ = std::move(playback);
        opened_ = tried_;
        trace_mark("opened " + playback_->info().name);
    });
    if (opened) return;
    settings.backend = opened_.backend;
    settings.source = opened_.source;
}

void Viewer::watch_monitor() {
    if (!monitor_output_) return;
    if (monitor_output_->unplugged()) {
        notices.report(fmt::format("the monitor {} was unplugged", monitor_output_->monitor_name()));
    }
    if (monitor_output_->unplugged() || monitor_output_->dismissed()) monitor_output_.reset();
}

void Viewer::send_to_monitor(const std::string& monitor) {
    monitor_output_.reset();
    if (!monitor.empty()) notices.attempt([&] { monitor_output_ = std::make_unique<MonitorOutput>(monitor); });
}

/// Rows, columns and checkerboards are made for the very pixels that they will cover.
void Viewer::fit_to_screen(DisplaySettings& display) const {
    if (!must_be_unscaled(display.kind) || display.kind == Display::lenticular) return;
    if (!monitor_output_) {
        display.screen_x = area.picture_x & 1;
        display.screen_y = area.picture_y & 1;
    }
    if (!display.size.empty()) return;
    const bool keep_size = captures.recording() == Captures::Subject::shown;
    const Size screen = monitor_output_ ? monitor_output_->size() : area.size;
    display.size = keep_size ? pictures_->request().settings.render.display.size
                             : Size{std::min(screen.width, kMaxEyeSide), std::min(screen.height, kMaxEyeSide)};
}

PictureRequest Viewer::request() const {
    PictureRequest wanted{.frame = playback_->frame(),
                          .settings = settings,
                          .held = held,
                          .wipe = wipe,
                          .cut_box = cut_box_,
                          .layer = options.layer,
                          .previews = previews,
                          .measure = measure || options.layer == Layer::error};
    RenderSettings& render = wanted.settings.render;
    fit_to_screen(render.display);
    if (playback_->info().still) {
        render.position = viewpoint();
        render.sweep = false;
    }
    if (wanted.held) {
        // Only pictures from one viewpoint and for one display can be compared.
        RenderSettings& other = wanted.held->render;
        other.position = render.position;
        other.sweep = render.sweep;
        other.sweep_period = render.sweep_period;
        other.display = render.display;
    }
    return wanted;
}

void Viewer::make_pictures(double now) {
    mark_changes();
    if (const std::optional<std::string> shortage = try_to_make_pictures()) {
        // Buffers only grow, so those that did get their way might leave no room even for what worked before.
        pictures_->start_afresh();
        if (last_good_ && *last_good_ != choices()) {
            notices.report(*shortage + ". The last settings that worked are kept.");
            go_back_to(*last_good_);
        }
        if (try_to_make_pictures()) playback_->playing = false;
    }
    captures.record(*pictures_, now);
    trace_counter(kDroppedCounter, double(playback_->dropped()));
}

std::optional<std::string> Viewer::try_to_make_pictures() {
    try {
        pictures_->make(request(), playback_->info(), truth_);
        failure_.clear();
        if (wanted_opening() == opened_) last_good_ = choices();
    } catch (const DeviceLost&) {
        throw;
    } catch (const OutOfMemory& failure) {
        return failure_ = failure.what();
    } catch (const std::bad_alloc&) {
        return failure_ = "out of host memory; use a smaller picture or --range";
    } catch (const std::exception& failure) {
        failure_ = failure.what();
    }
    return std::nullopt;
}

void Viewer::go_back_to(Choices earlier) {
    settings = std::move(earlier.settings);
    held = std::move(earlier.held);
    if (cut_box_ != earlier.cut_box) cut_box_.reset();  // The earlier one may be of another frame.
    options.layer = earlier.layer;
    measure = earlier.measure;
    mark_changes();
}

void Viewer::mark_changes() {
    if (settings == marked_) return;
    const DeclaredSettings before(std::exchange(marked_, settings));
    for (const Parameter& parameter : parameters_.all()) {
        const std::string text = parameter.text();
        if (text != before.parameters.find(parameter.name)->text()) trace_mark(parameter.name + " = " + text);
    }
}

float Viewer::viewpoint() const {
    const Playback::Frame& frame = playback_->frame();
    return drawn_position(settings.render, playback_->info().still ? still_seconds_ : frame ? frame->time : 0);
}

void Viewer::move_viewpoint(float position) {
    const Limits limits = parameters_.find("position")->limits;
    settings.render.position = std::clamp(std::round(position * 1000) / 1000, float(limits.min), float(limits.max));
    settings.render.sweep = false;
}

void Viewer::converge_on(float disparity) {
    pictures_->pipeline().renderer().converge_on(disparity, settings.render.display);
    notices.tell(fmt::format("converged on a disparity of {:.1f} px; C undoes it", disparity));
}

void Viewer::await_box() {
    playback_->playing = false;
    awaits_box_ = true;
    cut_box_.reset();
}

void Viewer::cut_out(Rect part) {
    const std::optional<ViewBox> box = pictures_->box_in_scene(part);
    if (!box) return notices.tell("the middle of that box is not on the picture");
    cut_box_ = box;
    awaits_box_ = false;
    if (!is_an_eye(options.layer)) options.layer = Layer::picture;
}

void Viewer::clear_cut_out() {
    awaits_box_ = false;
    cut_box_.reset();
}

void Viewer::converge_on_cut_out() {
    const std::optional<float> disparity = pictures_->set().cut_out_disparity;
    disparity ? converge_on(*disparity) : notices.tell(kNoCutOut);
}

void Viewer::set(std::string_view name, std::string_view value) {
    notices.attempt([&] { parameters_.find(name)->assign(value); });
}

void Viewer::open(const std::vector<std::string>& files) {
    if (files.size() == 1 && extension_of(files.front()) == ".toml") return load_settings(files.front());
    if (files.size() == 1 && extension_of(files.front()) == ".json") return load_panel(files.front());
    if (files.size() > 2) return notices.report("open one stereo file, or two: the left eye and the right");
    start_opening(files);
}

void Viewer::load_panel(const std::string& path) {
    notices.attempt([&] {
        DisplaySettings display = settings.render.display;
        display.kind = Display::lenticular;
        display.panel = path;
        find_panel(display);
        settings.render.display = display;
        notices.tell("loaded " + path);
    });
}

void Viewer::load_settings(const std::string& path) {
    notices.attempt([&] {
        const DeclaredSettings loaded(settings);
        midview::load_settings(path, loaded.parameters);
        settings = loaded.settings;
        notices.tell("loaded " + path);
    });
}

void Viewer::save_settings(const std::string& path) {
    notices.attempt([&] {
        std::vector<std::string> read = files_named_by(settings);
        read.insert(read.end(), playback_->info().files.begin(), playback_->info().files.end());
        check_output(path, read);
        write_whole_file(path, settings_as_toml(parameters_));
        notices.tell("saved " + path);
    });
}

std::string Viewer::command_line() const {
    std::vector<std::string> words = {"midview", "play"};
    for (const std::string& input : inputs_) {
        words.push_back(without_password(input.starts_with('-') ? "./" + input : input));
    }
    return settings_as_command_line(std::move(words), parameters_, DeclaredSettings().parameters);
}

}  // namespace midview
