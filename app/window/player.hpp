// The window's open input, with its playback and its sound.
#pragma once

#include <functional>

#include "app/window/choices.hpp"
#include "app/window/playback.hpp"

namespace midview {

class SoundPlayer;

/// An input that has been opened.
struct OpenInput {
    std::vector<std::string> names;  ///< One stereo input, or the left and the right eye's.
    Device device;                   ///< The source's frames may lie in this device's memory.
    std::unique_ptr<Source> source;
};

/// Plays one input at a time. It reopens the input at the same frame when the user changes an input or hardware
/// setting, and the old input plays on until the new one is open. A failure becomes an error notice, with two
/// exceptions that throw: a lost device, and a source that fails under --quit-after.
class Player {
public:
    /// What changes when a newly opened input takes over.
    struct Switch {
        std::optional<Device> new_device;  ///< Set if the hardware settings differ from the old input's.
        bool other_input = false;          ///< False if the same input was reopened.
    };
    /// Is called just before a switch. If it throws, the old input stays.
    using BeforeSwitch = std::function<void(const Switch&)>;

    Player(OpenInput input, Choices& choices, Notices& notices, BeforeSwitch before_switch);
    ~Player();

    /// Advances to the frame that is due at `now`, in seconds, and starts or finishes the opening of an input. While
    /// the user is `editing` a control, reopening is put off. While `recording`, no frame is dropped. Returns whether
    /// playing or opening has started or stopped.
    bool update(double now, bool editing, bool recording);
    /// Returns how long update() need not be called.
    double seconds_until_due(double now) const;
    /// Starts to open another input on a thread of its own.
    void open(const std::vector<std::string>& names);

    Playback& playback() { return playback_; }
    const Playback& playback() const { return playback_; }
    const std::vector<std::string>& input_names() const { return names_; }
    const Device& device() const { return device_; }
    /// Returns the hardware settings that the device was opened for.
    const BackendSettings& backend() const { return opened_.backend; }
    bool opening() const { return opener_ != nullptr; }
    /// Returns whether the input was opened with the input and hardware settings that are chosen now.
    bool matches_settings() const { return chosen_settings() == opened_; }
    /// Returns the time that a sweep has reached.
    double sweep_time() const;
    /// Returns the viewpoint as a sweep has moved it.
    Camera viewpoint() const { return drawn_viewpoint(choices_.settings.render, sweep_time()); }

private:
    class Opener;

    /// The settings that take effect only when an input is opened.
    struct OpenSettings {
        BackendSettings backend;
        SourceSettings source;
        bool operator==(const OpenSettings&) const = default;
    };

    OpenSettings chosen_settings() const { return {choices_.settings.backend, choices_.settings.source}; }
    void switch_to(OpenInput input);
    void finish_opening();
    void advance(double now, bool recording);

    Choices& choices_;
    Notices& notices_;
    BeforeSwitch before_switch_;
    Device device_;
    OpenSettings opened_;  ///< The settings of the input that is playing.
    OpenSettings tried_;   ///< The settings of the latest attempt to open one.
    std::vector<std::string> names_;
    Playback playback_;
    std::unique_ptr<SoundPlayer> sound_;
    std::unique_ptr<Opener> opener_;
    double still_seconds_ = 0;  ///< How long a still has been playing, which drives its sweep.
    double last_update_ = 0;
};

}  // namespace midview
