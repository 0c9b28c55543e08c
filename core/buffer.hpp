// Owned bytes on the host or the GPU, and the count of GPU memory in use.
#pragma once

#include <cstddef>
#include <memory>

namespace midview {

enum class Memory {
    host,
    pinned,  ///< On the host, and copied to or from the GPU without blocking.
    gpu,
};

/// Counts bytes of GPU memory for as long as it lives. Whatever allocates CUDA or GL storage holds one.
class GpuMemoryClaim {
public:
    GpuMemoryClaim() = default;
    explicit GpuMemoryClaim(std::size_t bytes);
    GpuMemoryClaim(GpuMemoryClaim&& other) noexcept;
    GpuMemoryClaim& operator=(GpuMemoryClaim&& other) noexcept;
    ~GpuMemoryClaim();

    static std::size_t total();
    /// The highest total since reset_peak().
    static std::size_t peak();
    static void reset_peak();

private:
    std::size_t bytes_ = 0;
};

/// Storage that only grows, so that steady frames allocate nothing. Aligned to 64 bytes or more.
class Buffer {
public:
    /// Makes room for `bytes`. If that takes a new allocation the contents are lost; if that fails, it throws
    /// OutOfMemory.
    void reserve(Memory memory, std::size_t bytes);

    std::byte* data() const { return data_.get(); }
    std::size_t capacity() const { return data_ ? capacity_ : 0; }

private:
    struct Release {
        Memory memory;
        void operator()(std::byte* data) const;
    };

    std::unique_ptr<std::byte, Release> data_{nullptr, Release{Memory::host}};
    std::size_t capacity_ = 0;
    GpuMemoryClaim claim_;
};

inline double to_mib(std::size_t bytes) {
    return double(bytes) / (1 << 20);
}

}  // namespace midview
