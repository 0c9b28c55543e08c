// Every setting from an input to a picture, the presets, and what settings imply for each other.
#pragma once

#include "media/read/source_settings.hpp"
#include "pipeline/backend.hpp"
#include "render/settings.hpp"
#include "rig/settings.hpp"
#include "stereo/settings.hpp"

namespace midview {

enum class Preset { paper, fast, balanced, best };

struct Settings {
    /// The preset that was applied last. Other settings may have changed since.
    Preset preset = Preset::balanced;
    BackendSettings backend;
    SourceSettings source;
    RigSettings rig;
    StereoSettings stereo;
    RenderSettings render;

    /// Sets everything that a preset governs, which is the stereo stage and the effort of synthesis, to that preset's
    /// values.
    void apply(Preset chosen);

    /// Declares `preset` first, so that `--preset` calls apply() before the other flags adjust its values.
    void declare(Parameters& parameters);
    bool operator==(const Settings&) const = default;
};

/// Where a picture goes, which decides what `--renderer auto` means.
enum class Destination { memory, window };

/// Settings that have passed through resolve(), which are the only ones that a Pipeline takes.
class ResolvedSettings : public Settings {
    explicit ResolvedSettings(Settings settings) : Settings(std::move(settings)) {}
    friend ResolvedSettings resolve(Settings settings, Destination destination);
};

/// Works out what the settings imply for each stage. The commands, the window and the library all call this function.
/// It throws a UsageError for settings that contradict each other.
ResolvedSettings resolve(Settings settings, Destination destination = Destination::memory);

}  // namespace midview
