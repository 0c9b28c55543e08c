#include "app/window/player.hpp"

#include <algorithm>
#include <filesystem>
#include <future>
#include <thread>

#include "app/sound/sound_player.hpp"
#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {
namespace {

// All three are in seconds.
constexpr double kSweepStep = 1.0 / 120;
constexpr double kLongestSweepStep = 0.1;
constexpr double kOpenerPollPeriod = 0.02;

/// Clears the settings that make sense only for the input that they were given for, and suits them to `names`.
void drop_per_input_settings(SourceSettings& settings, const std::vector<std::string>& names) {
    std::error_code missing;
    settings.cameras = names.size() > 2 || std::filesystem::is_directory(names.front(), missing);
    settings.camera_grid = {};
    settings.depth_map.clear();
    settings.frames = {};
    settings.sync.reset();
    settings.disparity_files.clear();
}

}  // namespace

/// Opens an input on another thread, because a stream or a camera may take seconds to give its first frame. Destroying
/// the opener cancels the attempt.
class Player::Opener {
public:
    /// The thread uses a sibling of `device`, or without one opens the device that the settings ask for.
    Opener(std::vector<std::string> names, const Settings& settings, const std::optional<Device>& device)
        : names_(std::move(names)) {
        std::packaged_task<OpenInput(std::stop_token)> task([this, settings, device](const std::stop_token& cancel) {
            const Device own = device ? device->sibling() : open_device(settings.backend);
            return OpenInput{names_, own, open_input(names_, settings, own, cancel)};
        });
        result_ = task.get_future();
        thread_ = std::jthread(std::move(task));
    }

    const std::vector<std::string>& names() const { return names_; }
    bool done() const { return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
    /// Returns the input, once only, or throws why it could not be opened.
    OpenInput take() { return result_.get(); }

private:
    std::vector<std::string> names_;
    std::future<OpenInput> result_;
    std::jthread thread_;
};

Player::Player(OpenInput input, Choices& choices, Notices& notices, BeforeSwitch before_switch)
    : choices_(choices),
      notices_(notices),
      before_switch_(std::move(before_switch)),
      device_(input.device),
      opened_(chosen_settings()),
      tried_(opened_),
      names_(std::move(input.names)),
      playback_(std::move(input.source), opened_.source.frames),
      sound_(std::make_unique<SoundPlayer>(playback_.info())) {
    playback_.playing = !choices.options.paused;
    trace_mark(trace_name::kOpened + playback_.info().name);
}

Player::~Player() = default;

bool Player::update(double now, bool editing, bool recording) {
    const bool was_opening = opening();
    const bool was_playing = playback_.playing;
    const Playback::Frame frame_before = playback_.frame();
    if (!editing && chosen_settings() != tried_) open(opener_ ? opener_->names() : names_);
    if (opener_ && opener_->done()) finish_opening();
    advance(now, recording);
    for (const std::string& warning : playback_.take_warnings()) notices_.repeat_warning(warning);
    if (playback_.frame() != frame_before) choices_.cut_box.reset();
    return opening() != was_opening || playback_.playing != was_playing;
}

void Player::advance(double now, bool recording) {
    using Pace = Playback::Pace;
    const WindowOptions& options = choices_.options;
    const Pace pace = !options.pace ? Pace::unpaced : recording ? Pace::every_frame : Pace::real_time;
    playback_.loop = options.loop;
    if (options.quit_after > 0) {
        playback_.update(now, pace);
    } else {
        notices_.attempt([&] { playback_.update(now, pace); });
    }
    sound_->set_volume(options.volume);
    if (const Playback::Frame& frame = playback_.frame()) {
        sound_->follow(frame->time, playback_.playing && !playback_.seeking() && options.pace);
    }
    if (playback_.playing) still_seconds_ += std::min(now - last_update_, kLongestSweepStep);
    last_update_ = now;
}

double Player::seconds_until_due(double now) const {
    const bool sweeping_still = playback_.info().still && playback_.playing && choices_.settings.render.sweep;
    if (sweeping_still) return kSweepStep;
    const double until_due = playback_.seconds_until_due(now);
    return opener_ ? std::min(kOpenerPollPeriod, until_due) : until_due;
}

void Player::open(const std::vector<std::string>& names) {
    Settings& settings = choices_.settings;
    const bool same_device = settings.backend == opened_.backend;
    if (!same_device && settings.backend.backend == Backend::gl && settings.stereo.matcher != MatcherKind::local) {
        settings.apply(Preset::fast);
        notices_.info("OpenGL runs the local matcher only, so the preset is now fast");
    }
    tried_ = chosen_settings();
    Settings reading = settings;
    if (names != names_) drop_per_input_settings(reading.source, names);
    // A camera serves one reader at a time.
    if (names == names_ && names.front().starts_with("camera:")) playback_.close();
    opener_ = std::make_unique<Opener>(names, reading, same_device ? std::optional(device_) : std::nullopt);
}

void Player::finish_opening() {
    const std::unique_ptr<Opener> opener = std::move(opener_);
    if (notices_.attempt([&] { switch_to(opener->take()); })) return;
    Settings working = choices_.settings;
    working.backend = opened_.backend;
    working.source = opened_.source;
    // The old back end may be OpenGL, which runs the local matcher only.
    if (working.backend.backend == Backend::gl && working.stereo.matcher != MatcherKind::local)
        working.apply(Preset::fast);
    choices_.fall_back_to(working);
}

// The device changes only together with the source, whose frames may lie in its memory.
void Player::switch_to(OpenInput input) {
    Switch change{.new_device = {}, .other_input = input.names != names_};
    // The source decodes on the opener's stream, so this thread needs a sibling.
    if (tried_.backend != opened_.backend) change.new_device = input.device.sibling();
    before_switch_(change);
    if (change.new_device) device_ = *change.new_device;
    if (change.other_input) {
        drop_per_input_settings(choices_.settings.source, input.names);
        choices_.settings.rig.camera_positions.clear();
        choices_.forget_earlier_inputs();
        drop_per_input_settings(tried_.source, input.names);
        names_ = std::move(input.names);
        notices_.dismiss_all();
    }
    Playback playback(std::move(input.source), tried_.source.frames);
    if (!change.other_input) {
        playback.playing = playback_.playing;
        playback.seek(playback_.index());
    }
    sound_ = std::make_unique<SoundPlayer>(playback.info());
    playback_ = std::move(playback);
    opened_ = tried_;
    trace_mark(trace_name::kOpened + playback_.info().name);
}

double Player::sweep_time() const {
    const Playback::Frame& frame = playback_.frame();
    return playback_.info().still ? still_seconds_ : frame ? frame->time : 0;
}

}  // namespace midview
