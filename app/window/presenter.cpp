#include "app/window/presenter.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "rig/sphere/flat_window.hpp"

namespace midview {
namespace {

/// A picture is at rest once it has not changed for this many seconds, which is longer than a key takes to repeat.
constexpr double kRestSeconds = 0.25;

/// Returns whether the settings can be drawn on a thread that has no OpenGL context and no card.
bool needs_only_cpu(const Settings& settings) {
    const RendererKind renderer = settings.render.renderer;
    return settings.backend.backend != Backend::gl &&
           (renderer == RendererKind::automatic || renderer == RendererKind::cpu);
}

}  // namespace

Presenter::Presenter(Choices& choices, Player& player, Captures& captures, Notices& notices, GroundTruth truth)
    : choices_(choices),
      player_(player),
      captures_(captures),
      notices_(notices),
      truth_(std::move(truth)),
      pictures_(std::make_unique<Pictures>(player.device())) {
    choices.measure = truth_.has_file();
    if (!choices.options.monitor.empty()) monitor_output_ = std::make_unique<MonitorOutput>(choices.options.monitor);
}

void Presenter::prepare_for(const Player::Switch& change) {
    captures_.stop_recording();
    card_ = {};
    if (change.new_device) {
        pictures_ = std::make_unique<Pictures>(*change.new_device);
        choices_.held.reset();
    }
    if (change.other_input) {
        truth_ = GroundTruth();
        last_good_.reset();
    }
}

/// Interleaved rows, columns and checkerboards work only on the very pixels that they were made for, so they get the
/// size and the parity of their place on the screen.
void Presenter::fit_to_screen(DisplaySettings& display) const {
    if (!is_interleaved(display.kind)) return;
    if (!monitor_output_) {
        display.screen_x = area.picture_x & 1;
        display.screen_y = area.picture_y & 1;
    }
    if (!display.size.empty()) return;
    const bool keep_size = captures_.recording() == Captures::Subject::shown;
    const Size screen = monitor_output_ ? monitor_output_->size() : area.size;
    display.size = keep_size ? pictures_->request().settings.render.display.size
                             : Size{std::min(screen.width, kMaxEyeSide), std::min(screen.height, kMaxEyeSide)};
}

Workload Presenter::export_workload() const {
    const SourceInfo& source = player_.playback().info();
    return {.on_cuda = player_.device().is_cuda(), .still = source.still, .eye = source.eye};
}

/// A paused video counts as a still, except where the frames before it matter: in a recording, on the motion layer,
/// and in an unattended run, which gives an export's pixels.
Workload Presenter::workload_at_rest() const {
    Workload workload = export_workload();
    workload.still |= attended() && !captures_.recording() && choices_.options.layer != Layer::motion;
    return workload;
}

PictureRequest Presenter::request_for(const Workload& workload) const {
    // The Tune page scores a picture unasked, but only once it has come to rest, so that sliders stay quick.
    const bool tunes = choices_.options.shows_previews() && !plays_video() && !choices_.settings.render.sweep;
    PictureRequest wanted{{player_.playback().frame(), choices_.settings, choices_.held, choices_.cut_box},
                          choices_.wipe,
                          choices_.difference,
                          choices_.options.layer,
                          choices_.options.shows_previews(),
                          choices_.asks_for_score() || (tunes && (at_rest_ || !attended())),
                          truths_loaded_};
    RenderSettings& render = wanted.settings.render;
    fit_to_screen(render.display);
    render.head = choices_.head;
    if (render.sweep && player_.playback().info().still) render.sweep_time = player_.sweep_time();
    if (wanted.held) {
        // Only pictures from one viewpoint and for one display can be compared.
        const RenderSettings own = std::exchange(wanted.held->render, render);
        wanted.held->render.synthesis = own.synthesis;
        wanted.held->render.occlusion_threshold = own.occlusion_threshold;
        wanted.held->render.renderer = own.renderer;
        wanted.held->rig.look = wanted.settings.rig.look;
        wanted.playing = plays_video();
    }
    const bool needs_stand_in = (wanted.measure || tunes) && wanted.frame &&
                                !truth_.obstacle(*wanted.frame, player_.playback().info(), render).empty();

    bool networks = false;
    bool cpu_alone = !workload.on_cuda;
    for (Settings* side : {&wanted.settings, wanted.held ? &*wanted.held : nullptr}) {
        if (!side) continue;
        side->backend = player_.backend();  // The chosen one takes effect only once the input has been reopened.
        if (side->backend.backend == Backend::gl && choices_.settings.backend.backend != Backend::gl)
            side->stereo.matcher = MatcherKind::local;
        *side = with_chosen_preset(std::move(*side), workload);
        wanted.needs_maps |= needs_stand_in && side->stereo.reference == Reference::view;
        networks |= uses_networks(*side);
        cpu_alone &= needs_only_cpu(*side);
    }
    wanted.in_background = networks && cpu_alone && attended();
    return wanted;
}

PictureRequest Presenter::full_request() const {
    return request_for(plays_video() ? export_workload() : workload_at_rest());
}

PictureRequest Presenter::request() const {
    PictureRequest full = full_request();
    const bool slow = !player_.device().is_cuda() || card_.slow();
    const bool captured = !attended() || captures_.recording() || !waiting_captures_.empty();
    const RenderRequest& shown = pictures_->request();
    if (!slow || captured || shown == full.rendered()) return full;

    Workload moving = export_workload();
    moving.draft = true;
    PictureRequest draft = request_for(moving);
    const bool rests = at_rest_ && watched_ == full.rendered() && shown == draft.rendered();
    return rests ? full : draft;
}

void Presenter::update(double now) {
    if (!player_.playback().frame()) return;
    announcer_.announce(choices_.settings, export_workload());
    const RenderRequest full = full_request().rendered();
    if (full.settings.render.display.kind != watched_.settings.render.display.kind) card_ = {};
    if (std::exchange(watched_, full) != full || plays_video()) changed_at_ = now;
    at_rest_ = now - changed_at_ >= kRestSeconds;
    pictures_->pursue(request());
    if (up_to_date()) run_waiting_captures();
}

void Presenter::note_duration(double seconds) {
    if (uses_networks(pictures_->request().settings)) card_.add_picture(seconds);
}

void Presenter::capture(std::function<void()> save) {
    waiting_captures_.push_back(std::move(save));
    if (up_to_date()) run_waiting_captures();
}

void Presenter::run_waiting_captures() {
    for (const std::function<void()>& save : std::exchange(waiting_captures_, {})) save();
}

std::string Presenter::preset_label() const {
    const Settings& settings = choices_.settings;
    if (settings.preset != Preset::automatic || !pictures_->request().frame) return name_of(settings.preset);
    const Preset shown = pictures_->request().settings.preset;
    const Preset at_rest = choose_preset(settings, workload_at_rest()).preset;
    return fmt::format("auto: {}{}", name_of(shown),
                       shown == at_rest ? "" : fmt::format(", {} at rest", name_of(at_rest)));
}

std::string Presenter::preset_reason() const {
    if (choices_.settings.preset != Preset::automatic) return "";
    const auto [preset, reason] = choose_preset(choices_.settings, workload_at_rest());
    return fmt::format("At rest, auto draws with {}, since {}. Best uses the networks, and balanced the rules.",
                       name_of(preset), reason);
}

void Presenter::make_pictures(double now) {
    choices_.trace_changes();
    const RenderRequest before = pictures_->request().rendered();
    const bool worked = failure_.empty();
    if (const std::optional<std::string> shortage = try_to_make_pictures()) {
        // Buffers only grow, so those that did grow might leave no room even for the choices that worked before.
        pictures_->release_buffers();
        if (last_good_ && *last_good_ != snapshot()) {
            notices_.error(*shortage + ". The last settings that worked are kept.");
            restore(*last_good_);
        }
        if (try_to_make_pictures()) player_.playback().playing = false;
    } else if (worked && !failure_.empty() && choices_.slid() && last_good_) {
        notices_.info(failure_ + ". The slider keeps its last value.");
        restore(*last_good_);
        try_to_make_pictures();
    }
    captures_.record(*pictures_, now);
    const RenderRequest& made = pictures_->request();
    if (choices_.settings.preset == Preset::automatic && before.frame &&
        made.settings.preset != before.settings.preset) {
        trace_mark(preset_label());
    }
    // A sweep has moved on by the time that the background has drawn it, so its pictures are never up to date.
    if (made != before || up_to_date()) run_waiting_captures();
}

std::optional<std::string> Presenter::try_to_make_pictures() {
    try {
        pictures_->make(request(), player_.playback().info(), truth_);
        failure_.clear();
        if (player_.matches_settings() && up_to_date()) last_good_ = snapshot();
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

Presenter::Snapshot Presenter::snapshot() const {
    return {choices_.settings, choices_.held, choices_.cut_box, choices_.options.layer, choices_.measure};
}

void Presenter::restore(Snapshot earlier) {
    choices_.fall_back_to(earlier.settings);
    choices_.held = std::move(earlier.held);
    if (choices_.cut_box != earlier.cut_box) choices_.cut_box.reset();  // The earlier box may belong to another frame.
    choices_.options.layer = earlier.layer;
    choices_.measure = earlier.measure;
    choices_.trace_changes();
}

void Presenter::load_truth(const std::string& path) {
    notices_.attempt([&] {
        GroundTruth loaded(path);
        const SourceInfo& source = player_.playback().info();
        const Size eye =
            choices_.settings.rig.calibration.empty() ? window_size(source.projection, source.eye) : source.eye;
        if (const Size size = loaded.has_file() ? loaded.file_info().eye : eye; size != eye) {
            throw Error("{} is {}x{}, but a true view must have the size of an eye, {}x{}", path, size.width,
                        size.height, eye.width, eye.height);
        }
        truth_ = std::move(loaded);
        ++truths_loaded_;
        choices_.measure |= truth_.has_file();
        if (truth_.has_file()) notices_.info("loaded " + path + "; set the viewpoint to where it was taken");
    });
}

std::string Presenter::screen_warning() const {
    if (monitor_output_) return monitor_output_->mismatch();
    if (knows_position || !is_interleaved(choices_.settings.render.display.kind)) return "";
    return "Wayland does not tell a window its position, so the eyes may be exchanged; use full screen (F11) or "
           "--monitor";
}

void Presenter::watch_monitor() {
    if (!monitor_output_ && !screen_warning().empty() && !std::exchange(warned_of_position_, true))
        warn("{}", screen_warning());
    if (!monitor_output_) return;
    if (monitor_output_->unplugged()) {
        notices_.error(fmt::format("the monitor {} was unplugged", monitor_output_->monitor_name()));
    }
    if (monitor_output_->unplugged() || monitor_output_->dismissed()) monitor_output_.reset();
}

void Presenter::send_to_monitor(const std::string& monitor) {
    monitor_output_.reset();
    if (!monitor.empty()) notices_.attempt([&] { monitor_output_ = std::make_unique<MonitorOutput>(monitor); });
}

void Presenter::show_on_monitor() {
    if (!monitor_output_) return;
    const PictureRequest& made = pictures_->request();
    // The monitor always gets the display's picture, with the wipe if the main window shows that layer too.
    monitor_output_->show(made.layer == Layer::picture ? pictures_->set().shown : pictures_->set().picture,
                          must_be_unscaled(made.settings.render.display.kind));
}

void Presenter::converge_on(float disparity) {
    if (!pictures_->picture()) return;
    pictures_->picture()->converge_on(disparity, choices_.settings.render.display);
    notices_.info(fmt::format("converged on a disparity of {:.1f} px; C undoes it", disparity));
}

void Presenter::await_box() {
    player_.playback().playing = false;
    choices_.awaits_box = true;
    choices_.cut_box.reset();
}

void Presenter::cut_out(Rect part) {
    const std::optional<ViewBox> box = pictures_->box_in_scene(part);
    if (!box) return notices_.info("the middle of that box is not on the picture");
    choices_.cut_box = box;
    choices_.awaits_box = false;
    if (!is_an_eye(choices_.options.layer)) choices_.options.layer = Layer::picture;
}

void Presenter::converge_on_cut_out() {
    const std::optional<float> disparity = pictures_->set().cut_out_disparity;
    disparity ? converge_on(*disparity) : notices_.info(kNoCutOut);
}

}  // namespace midview
