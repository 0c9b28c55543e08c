// Every setting of the way from an input to a picture.
#pragma once

#include "media/read/source_settings.hpp"
#include "pipeline/backend.hpp"
#include "render/settings.hpp"
#include "rig/rig.hpp"
#include "stereo/settings.hpp"

namespace midview {

enum class Preset { paper, fast, balanced, best };

struct Settings {
    /// The last one applied; other settings may have changed since.
    Preset preset = Preset::balanced;
    BackendSettings backend;
    SourceSettings source;
    RigSettings rig;
    StereoSettings stereo;
    RenderSettings render;

    /// Resets all that a preset governs, which is the stereo stage and the care of synthesis, to that preset's values.
    void apply(Preset chosen);

    /// Throws a UsageError for a combination that makes no sense.
    void check() const;

    /// `preset` comes first, so that the others adjust it.
    void declare(Parameters& parameters);
    bool operator==(const Settings&) const = default;
};

}  // namespace midview
