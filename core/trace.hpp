// Marks the stages of a frame for the timing panel, trace files and profilers.
#pragma once

#include "core/device.hpp"

namespace midview {

/// Spans a stage. Scopes nest, never wait for the GPU, and may be opened on any thread. The name must be a literal.
class TraceScope {
public:
    /// Work on the calling thread.
    explicit TraceScope(const char* name);
    /// Also the work that is queued on the device while the scope lasts.
    TraceScope(const Device& device, const char* name);
    TraceScope(const TraceScope&) = delete;
    TraceScope& operator=(const TraceScope&) = delete;
    ~TraceScope();
};

}  // namespace midview
