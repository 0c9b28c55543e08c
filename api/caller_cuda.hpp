// The caller's CUDA streams and pointers. Its functions exist only in a build with the toolkit.
#pragma once

#include <memory>

#include "api/include/midview/midview.hpp"
#include "core/device.hpp"

namespace midview {

/// Orders a device's stream against one of the caller's, without blocking the host.
class StreamLink {
public:
    /// Later work on the device waits for what the caller has queued so far.
    void follow(const Device& device, void* callers_stream);
    /// The caller's later work waits for what the device has queued so far.
    void lead(const Device& device, void* callers_stream);

private:
    void order(CUstream_st* first, CUstream_st* second);

    std::shared_ptr<CUevent_st> event_;
};

/// Throws a UsageError if the pointer is not where the caller says. A kernel that met it would end the whole
/// process's CUDA context.
void require_pointer_at(Location location, const void* data, const Device& device);

}  // namespace midview
