// Every setting from an input to a picture, the presets, and what settings imply for each other.
#pragma once

#include "media/read/source_settings.hpp"
#include "pipeline/backend.hpp"
#include "render/settings.hpp"
#include "rig/settings.hpp"
#include "stereo/settings.hpp"

namespace midview {

enum class Preset { paper, fast, balanced, best, automatic };

const char* name_of(Preset preset);

struct Settings {
    /// The preset that was applied last. Other settings may have changed since.
    Preset preset = Preset::balanced;
    BackendSettings backend;
    SourceSettings source;
    RigSettings rig;
    StereoSettings stereo;
    RenderSettings render;

    /// Sets everything that a preset governs, which is the stereo stage and the effort of synthesis, to that preset's
    /// values. `automatic` leaves the refinement and the synthesis open until resolve(), and is `balanced` in the rest.
    void apply(Preset chosen);

    /// Declares `preset` first, so that `--preset` calls apply() before the other flags adjust its values.
    void declare(Parameters& parameters);
    bool operator==(const Settings&) const = default;
};

/// Where a picture goes, which decides what `--renderer auto` means.
enum class Destination { memory, window };

/// What `auto` needs to know of a run.
struct Workload {
    bool on_cuda = false;
    bool still = false;  ///< Whether one picture is made of one frame.
    Size eye{};
    Destination destination = Destination::memory;
    bool draft = false;  ///< Whether the picture is a quick stand-in, while something moves on a slow device.
};

struct PresetChoice {
    Preset preset;
    const char* reason = "";
};

/// Returns the preset that `auto` stands for, or any other preset as it is.
PresetChoice choose_preset(const Settings& settings, const Workload& workload);
/// Returns the settings with the chosen preset, and with its refinement and synthesis where those were left open.
Settings with_chosen_preset(Settings settings, const Workload& workload);

/// Returns whether a network runs. The settings must have their chosen preset.
bool uses_networks(const Settings& settings);

/// Says what `auto` has chosen, on stderr and in the trace, whenever that differs from the last time.
class PresetAnnouncer {
public:
    void announce(const Settings& settings, const Workload& workload);

private:
    std::string last_line_;
};

/// Settings that have passed through resolve(), which are the only ones that a Pipeline takes.
class ResolvedSettings : public Settings {
    explicit ResolvedSettings(Settings settings) : Settings(std::move(settings)) {}
    friend ResolvedSettings resolve(Settings settings, const Workload& workload);
};

/// Chooses the preset, and works out what the settings imply for each stage. The commands, the window and the library
/// all call this function. It throws a UsageError for settings that contradict each other.
ResolvedSettings resolve(Settings settings, const Workload& workload = {});

}  // namespace midview
