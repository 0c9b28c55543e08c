#include "app/window/viewer.hpp"

#include <algorithm>
#include <cmath>

#include "app/run_options.hpp"
#include "app/sound/sound_player.hpp"
#include "app/window/source_opener.hpp"
#include "core/trace.hpp"
#include "media/file_names.hpp"
#include "media/output_file.hpp"
#include "pipeline/settings_file.hpp"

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

}  // namespace

Viewer::Viewer(ViewerStart start, const WindowOptions& window_options)
    : settings(std::move(start.settings)),
      options(window_options),
      captures(options.capture_folder, std::move(start.trace), notices),
      device_(start.device),
      backend_(settings.backend),
      source_settings_(settings.source),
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
}

Viewer::~Viewer() = default;

bool Viewer::update(double now, bool in_hand) {
    const bool was_opening = opening();
    const bool was_playing = playback_->playing;
    if (!in_hand) follow_backend_and_source();
    if (opener_ && opener_->done()) finish_opening();
    watch_monitor();
    captures.watch_trace();

    using Pace = Playback::Pace;
    const Pace pace = !options.pace ? Pace::flat_out : captures.recording() ? Pace::every_frame : Pace::real_time;
    playback_->loop = options.loop;
    try {
        playback_->update(now, pace);
    } catch (const std::exception& failure) {
        if (options.quit_after > 0) throw;
        notices.report(failure.what());
    }
    sound_->set_volume(options.volume);
    if (const Playback::Frame& frame = playback_->frame()) {
        sound_->follow(frame->time, playback_->playing && !playback_->seeking() && options.pace);
    }
    if (playback_->playing) still_seconds_ += std::min(now - last_update_, kLongestSweepStep);
    last_update_ = now;
    return notices.refresh() || opening() != was_opening || playback_->playing != was_playing;
}

double Viewer::seconds_until_due(double now) const {
    const bool sweeping_still = playback_->info().still && playback_->playing && settings.render.sweep;
    if (sweeping_still) return kSweepStep;
    const double until_due = playback_->seconds_until_due(now);
    return opener_ ? std::min(kOpenerPollPeriod, until_due) : until_due;
}

void Viewer::follow_backend_and_source() {
    if (settings.backend == backend_ && settings.source == source_settings_) return;
    if (settings.backend != backend_) {
        captures.stop_recording();
        held.reset();
        if (settings.backend.backend == Backend::gl && settings.stereo.matcher != MatcherKind::local) {
            settings.apply(Preset::fast);
            notices.tell("OpenGL runs the local matcher only, so the preset is now fast");
        }
        const bool opened = notices.attempt([&] {
            const Device device = open_device(settings.backend);
            pictures_ = std::make_unique<Pictures>(device, settings);
            device_ = device;
        });
        if (!opened) settings.backend = backend_;
        backend_ = settings.backend;
    }
    source_settings_ = settings.source;
    opener_ = std::make_unique<SourceOpener>(opener_ ? opener_->inputs() : inputs_, settings, device_);
}

void Viewer::finish_opening() {
    const std::unique_ptr<SourceOpener> opener = std::move(opener_);
    notices.attempt([&] {
        auto opened = std::make_unique<Playback>(opener->take(), source_settings_.frames);
        captures.stop_recording();
        if (opener->inputs() == inputs_) {
            opened->playing = playback_->playing;
            opened->seek(playback_->index());
        } else {
            truth_ = Truth();
            inputs_ = opener->inputs();
            notices.dismiss_all();
        }
        sound_ = std::make_unique<SoundPlayer>(opened->info());
        playback_ = std::move(opened);
        trace_mark("opened " + playback_->info().name);
    });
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
    try {
        pictures_->make(request(), playback_->info(), truth_);
        failure_.clear();
    } catch (const std::exception& failure) {
        failure_ = failure.what();
    }
    captures.record(*pictures_, now);
    trace_counter(kDroppedCounter, double(playback_->dropped()));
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

void Viewer::set(std::string_view name, std::string_view value) {
    notices.attempt([&] { parameters_.find(name)->assign(value); });
}

void Viewer::open(const std::vector<std::string>& files) {
    if (files.size() == 1 && extension_of(files.front()) == ".toml") return load_settings(files.front());
    if (files.size() == 1 && extension_of(files.front()) == ".json") {
        settings.render.display.kind = Display::lenticular;
        return set("panel", files.front());
    }
    if (files.size() > 2) return notices.report("open one stereo file, or two: the left eye and the right");
    // These belong to the input that is open, not to the next.
    settings.source.frames = {};
    settings.source.disparity_files.clear();
    source_settings_ = settings.source;
    opener_ = std::make_unique<SourceOpener>(files, settings, device_);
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
    for (const std::string& input : inputs_)
        words.push_back(without_password(input.starts_with('-') ? "./" + input : input));
    return settings_as_command_line(std::move(words), parameters_, DeclaredSettings().parameters);
}

}  // namespace midview
