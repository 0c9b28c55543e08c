// Owned bytes on the host or the GPU, and the count of memory in use.
#pragma once

#include <cstddef>
#include <memory>

namespace midview {

enum class Memory {
    host,
    pinned,  ///< Host memory that the GPU copies to or from without blocking.
    gpu,
};

/// Counts bytes as in use for as long as it lives. Every Buffer holds a claim, and so does every OpenGL texture and
/// buffer, whose storage counts as Memory::gpu.
class MemoryClaim {
public:
    MemoryClaim() = default;
    MemoryClaim(Memory memory, std::size_t bytes);
    MemoryClaim(MemoryClaim&& other) noexcept;
    MemoryClaim& operator=(MemoryClaim&& other) noexcept;
    ~MemoryClaim();

    /// Returns the bytes of all living claims on `memory`, on any thread.
    static std::size_t total(Memory memory);
    /// Returns the highest total since reset_peak().
    static std::size_t peak(Memory memory);
    static void reset_peak(Memory memory);

private:
    Memory memory_ = Memory::host;
    std::size_t bytes_ = 0;
};

/// A buffer only grows, so that steady frames allocate nothing. Its data is aligned to 64 bytes or more.
class Buffer {
public:
    /// Makes room for `bytes`. A new allocation loses the contents, and a failed one throws OutOfMemory.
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
    MemoryClaim claim_;
};

inline double to_mib(std::size_t bytes) {
    return double(bytes) / (1 << 20);
}

}  // namespace midview
