// Typed images in host or GPU memory, and the views that stages read and write them through.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "core/device.hpp"
#include "core/geometry.hpp"

namespace midview {

/// A view of pixels that another object owns, in rows from the top down. Only the processor whose memory holds the
/// pixels may access them.
template <class T>
struct ImageView {
    T* data = nullptr;
    int width = 0;
    int height = 0;
    int stride = 0;  ///< Pixels from one row to the next.

    MIDVIEW_HD Size size() const { return {width, height}; }
    MIDVIEW_HD bool empty() const { return size().empty(); }
    MIDVIEW_HD bool contains(int x, int y) const {
        return unsigned(x) < unsigned(width) && unsigned(y) < unsigned(height);
    }

    MIDVIEW_HD T* row(int y) const { return data + std::ptrdiff_t(y) * stride; }
    MIDVIEW_HD T& operator()(int x, int y) const { return row(y)[x]; }
    /// Returns the nearest pixel inside the image, which replicates the border.
    MIDVIEW_HD T& clamped(int x, int y) const { return (*this)(clamp_index(x, width), clamp_index(y, height)); }

    MIDVIEW_HD ImageView crop(Rect part) const { return {row(part.y) + part.x, part.width, part.height, stride}; }

    template <std::same_as<const T> Const>
    MIDVIEW_HD operator ImageView<Const>() const {
        return {data, width, height, stride};
    }
};

/// An image that owns its pixels, with no padding between rows. New pixels are not initialised.
template <class T>
class Image {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Image() = default;
    explicit Image(Size size, Memory memory = Memory::host) { resize(memory, size); }
    Image(const Device& device, Size size) { resize(device, size); }

    /// Sets the size and returns the view. It allocates only if the image must grow, and the pixels are then lost.
    ImageView<T> resize(Memory memory, Size size) {
        size_ = {};
        buffer_.reserve(memory, size.area() * sizeof(T));
        size_ = size;
        return view();
    }
    ImageView<T> resize(const Device& device, Size size) { return resize(device.memory(), size); }

    Size size() const { return buffer_.data() ? size_ : Size{}; }
    int width() const { return size().width; }
    int height() const { return size().height; }
    bool empty() const { return size().empty(); }
    /// Returns how many pixels the image can hold without allocating.
    std::size_t capacity() const { return buffer_.capacity() / sizeof(T); }

    T* data() { return reinterpret_cast<T*>(buffer_.data()); }
    const T* data() const { return reinterpret_cast<const T*>(buffer_.data()); }
    ImageView<T> view() { return {data(), width(), height(), width()}; }
    ImageView<const T> view() const { return {data(), width(), height(), width()}; }
    operator ImageView<T>() { return view(); }
    operator ImageView<const T>() const { return view(); }

    /// Accesses a pixel of an image in host memory.
    T& operator()(int x, int y) { return data()[std::ptrdiff_t(y) * size_.width + x]; }
    const T& operator()(int x, int y) const { return data()[std::ptrdiff_t(y) * size_.width + x]; }

private:
    Buffer buffer_;
    Size size_;
};

/// Queues a copy between views of one size, in any memories that the device reaches.
template <class T>
void copy(const Device& device, std::type_identity_t<ImageView<const T>> from, ImageView<T> to) {
    device.copy_rows(to.data, to.stride * sizeof(T), from.data, from.stride * sizeof(T), from.width * sizeof(T),
                     from.height);
}

/// Queues setting every byte of the image.
template <class T>
void fill_bytes(const Device& device, Image<T>& image, std::uint8_t value) {
    device.fill_bytes(image.data(), value, image.size().area() * sizeof(T));
}

/// Returns a complete copy in `memory`. It allocates and waits for the device, so steady frames must not call it.
template <class T>
Image<std::remove_const_t<T>> clone(const Device& device, ImageView<T> from, Memory memory) {
    Image<std::remove_const_t<T>> result(from.size(), memory);
    copy(device, from, result.view());
    device.synchronize();
    return result;
}

template <class T>
Image<std::remove_const_t<T>> to_device(const Device& device, ImageView<T> on_host) {
    return clone(device, on_host, device.memory());
}

template <class T>
Image<std::remove_const_t<T>> to_host(const Device& device, ImageView<T> on_device) {
    return clone(device, on_device, Memory::host);
}

}  // namespace midview
