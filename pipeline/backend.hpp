// Chooses the processor that a command computes on.
#pragma once

#include "core/device.hpp"
#include "core/parameters.hpp"

namespace midview {

enum class Backend {
    automatic,
    cuda,
    gl,  ///< The local matcher in fragment shaders, and the other stages on the CPU.
    cpu,
};

struct BackendSettings {
    Backend backend = Backend::automatic;
    int device = 0;

    void declare(Parameters& parameters);
    /// Declares the flags for a command that has no use for `gl`, and would otherwise run on the CPU in its name.
    void declare_without_gl(Parameters& parameters);
    bool operator==(const BackendSettings&) const = default;
};

/// Opens the back end's device. `automatic` takes CUDA where it works, and says which it took. A back end that is asked
/// for by name never falls back.
Device open_device(const BackendSettings& settings);

}  // namespace midview
