// Where work runs: the CPU's threads, or one stream of a CUDA card.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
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
    int multiprocessors = 0;                  ///< For the CPU, its threads.
    std::size_t shared_memory_per_block = 0;  ///< The most bytes that a kernel can opt in to.
    std::size_t memory = 0;
};

/// A Device is a cheap handle, and its copies share one stream. Work given to a device runs in order. On the CPU the
/// work is complete when the call returns. On CUDA it is only queued, so its inputs must stay unchanged until a Fence
/// or synchronize() has passed.
class Device {
public:
    static Device cpu();
    /// Opens a new stream on the card and makes that card current for this thread. Throws if it cannot be used.
    static Device cuda(int index = 0);

    /// Returns the same processor with a stream of its own, for concurrent work. A thread that will use the stream must
    /// make this call itself.
    Device sibling() const;

    bool is_cuda() const { return stream_ != nullptr; }
    CUstream_st* stream() const { return stream_.get(); }
    const DeviceInfo& info() const { return *info_; }

    /// Returns the memory that holds this device's images.
    Memory memory() const { return is_cuda() ? Memory::gpu : Memory::host; }
    /// Returns the host memory that is fastest for uploads to this device and downloads from it.
    Memory staging_memory() const { return is_cuda() ? Memory::pinned : Memory::host; }
    std::size_t free_memory() const;

    /// Queues a copy. Source and destination may lie in any memory that the device reaches. Pitches are in bytes.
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

/// A point in a device's stream that others can wait for: a CUDA event. Until it is placed, and on the CPU, it counts
/// as passed.
class Fence {
public:
    void place(const Device& device);
    bool passed() const;
    /// Blocks the calling thread until the fence has passed.
    void wait() const;
    /// Makes later work on `device` wait for the fence, without blocking the calling thread.
    void hold(const Device& device) const;

private:
    struct Release {
        void operator()(CUevent_st* event) const;
    };
    std::unique_ptr<CUevent_st, Release> event_;
};

int thread_count();

/// Returns whether the CPU has AVX2, BMI2 and POPCNT, for which pixel stages are compiled a second time.
bool has_avx2();

/// Calls `body(begin, end)` on the CPU's threads, for disjoint ranges that cover 0 to count - 1, and returns when all
/// calls are done.
void parallel_for(int count, const std::function<void(int begin, int end)>& body);

}  // namespace midview
