// Working memory that the stages of one stream use in turn.
#pragma once

#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "core/image.hpp"

namespace midview {

/// All Scratch objects of one CUDA stream share a buffer, which is as large as the largest request. A stage may use its
/// part for the work that it queues until another stage asks. On the CPU each object has a buffer of its own.
class Scratch {
public:
    explicit Scratch(const Device& device);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    /// Frees the buffer, which may have been this large only for this object. The others allocate it again.
    ~Scratch() { *buffer_ = {}; }

    /// Returns memory with unspecified contents, aligned to 64 bytes or more.
    std::byte* bytes(std::size_t count) {
        buffer_->reserve(memory_, count);
        return buffer_->data();
    }

    /// Returns images of those pixel types and sizes, which do not overlap and have no gaps between their rows.
    template <class... T>
    std::tuple<ImageView<T>...> images(std::conditional_t<true, Size, T>... sizes) {
        constexpr std::size_t kAlignment = 256;
        const auto padded = [](std::size_t count) { return (count + kAlignment - 1) / kAlignment * kAlignment; };
        std::byte* next = bytes((padded(sizes.area() * sizeof(T)) + ...));
        const auto take = [&](std::size_t count) { return std::exchange(next, next + padded(count)); };
        return {ImageView<T>{reinterpret_cast<T*>(take(sizes.area() * sizeof(T))), sizes.width, sizes.height,
                             sizes.width}...};
    }

private:
    Memory memory_;
    std::shared_ptr<Buffer> buffer_;
};

}  // namespace midview
