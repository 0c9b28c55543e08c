#include "app/window/presenter.hpp"

#include <algorithm>
#include <new>

namespace midview {

Presenter::Presenter(Choices& choices, Player& player, Captures& captures, Notices& notices, GroundTruth truth)
    : choices_(choices),
      player_(player),
      captures_(captures),
      notices_(notices),
      truth_(std::move(truth)),
      pictures_(std::make_unique<Pictures>(player.device(), choices.settings.backend)) {
    choices.measure = truth_.has_file();
    if (!choices.options.monitor.empty()) monitor_output_ = std::make_unique<MonitorOutput>(choices.options.monitor);
}

void Presenter::prepare_for(const Player::Switch& change) {
    captures_.stop_recording();
    if (change.new_device) {
        pictures_ = std::make_unique<Pictures>(*change.new_device, change.backend);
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
    if (!must_be_unscaled(display.kind) || display.kind == Display::lenticular) return;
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

PictureRequest Presenter::request() const {
    PictureRequest wanted{.frame = player_.playback().frame(),
                          .settings = choices_.settings,
                          .held = choices_.held,
                          .wipe = choices_.wipe,
                          .cut_box = choices_.cut_box,
                          .layer = choices_.options.layer,
                          .previews = choices_.options.shows_previews(),
                          .measure = choices_.measure || choices_.options.layer == Layer::error};
    RenderSettings& render = wanted.settings.render;
    fit_to_screen(render.display);
    if (player_.playback().info().still) {
        render.position = player_.viewpoint();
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

void Presenter::make_pictures(double now) {
    choices_.trace_changes();
    if (const std::optional<std::string> shortage = try_to_make_pictures()) {
        // Buffers only grow, so those that did grow might leave no room even for the choices that worked before.
        pictures_->release_buffers();
        if (last_good_ && *last_good_ != snapshot()) {
            notices_.error(*shortage + ". The last settings that worked are kept.");
            restore(*last_good_);
        }
        if (try_to_make_pictures()) player_.playback().playing = false;
    }
    captures_.record(*pictures_, now);
}

std::optional<std::string> Presenter::try_to_make_pictures() {
    try {
        pictures_->make(request(), player_.playback().info(), truth_);
        failure_.clear();
        if (player_.matches_settings()) last_good_ = snapshot();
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
    choices_.settings = std::move(earlier.settings);
    choices_.held = std::move(earlier.held);
    if (choices_.cut_box != earlier.cut_box) choices_.cut_box.reset();  // The earlier box may belong to another frame.
    choices_.options.layer = earlier.layer;
    choices_.measure = earlier.measure;
    choices_.trace_changes();
}

void Presenter::watch_monitor() {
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
