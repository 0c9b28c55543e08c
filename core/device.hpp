// Where work runs: the CPU's threads, or one stream of a CUDA card.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "core/buffer.hpp"

struct CUstream_st;
struct CUevent_st;

namespace midview {

struct DeviceInfo {
    std::string name;
    int index = -1;                           ///< CUDA's number for the card; -1 for the CPU.
    int compute_capability = 0;               ///< 90 for sm_90.
    int multiprocessors = 0;                  ///< Or CPU threads.
    std::size_t shared_memory_per_block = 0;  ///< The most that a kernel can opt in to.
    std::size_t memory = 0;
};

/// A cheap handle: copies share one stream. Work given to a device runs in order. On the CPU it is complete when the
/// call returns; on CUDA it is only queued, so its inputs must stay as they are until a Fence or synchronize() passes.
class Device {
public:
    static Device cpu();
    /// Opens a new stream on the card and makes that card current for this thread. Throws if it cannot be used.
    static Device cuda(int index = 0);

    /// The same processor with a stream of its own, for concurrent work or another thread, which must make this call.
    Device sibling() const;

    bool is_cuda() const { return stream_ != nullptr; }
    CUstream_st* stream() const { return stream_.get(); }
    const DeviceInfo& info() const { return *info_; }

    /// Where this device's images live.
    Memory memory() const { return is_cuda() ? Memory::gpu : Memory::host; }
    /// Where the host should keep what it exchanges with this device.
    Memory staging_memory() const { return is_cuda() ? Memory::pinned : Memory::host; }
    std::size_t free_memory() const;

    /// Either side may be in any memory that the device reaches. Pitches are in bytes.
    void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                   std::size_t rows) const;
    void copy_bytes(void* to, const void* from, std::size_t bytes) const;
    void fill_bytes(void* to, std::uint8_t value, std::size_t bytes) const;
    void synchronize() const;

private:
    Device(DeviceInfo info, std::shared_ptr<CUstream_st> stream);

    std::shared_ptr<const DeviceInfo> info_;
    std::shared_ptr<CUstream_st> stream_;
};

/// A point in a device's stream that others can wait for. Until it is placed, and on the CPU, it counts as passed.
class Fence {
public:
    void place(const Device& device);
    bool passed() const;
    /// Blocks the calling thread.
    void wait() const;
    /// Holds back later work on `device`, without blocking the calling thread.
    void hold(const Device& device) const;

private:
    struct Release {
        void operator()(CUevent_st* event) const;
    };
    std::unique_ptr<CUevent_st, Release> event_;
};

}  // namespace midview
