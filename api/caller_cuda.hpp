// Works with the caller's CUDA streams and pointers. These functions exist only in a build with the toolkit.
#pragma once

#include <memory>

#include "api/include/midview/midview.hpp"
#include "core/device.hpp"

namespace midview {

/// Orders a device's stream against a stream of the caller's with a CUDA event, without blocking the host.
class StreamLink {
public:
    /// Makes later work on the device wait for what the caller has queued so far.
    void follow(const Device& device, void* callers_stream);
    /// Makes the caller's later work wait for what the device has queued so far.
    void lead(const Device& device, void* callers_stream);

private:
    void order(CUstream_st* first, CUstream_st* second);

    std::shared_ptr<CUevent_st> event_;
};

/// Throws a UsageError if `data` is not in the memory that `location` names. A kernel that used such a pointer would
/// destroy the CUDA context of the whole process.
void require_pointer_at(Location location, const void* data, const Device& device);

}  // namespace midview
