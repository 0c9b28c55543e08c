// A small result that the device computes now and the host reads some frames later, when it has long arrived.
#pragma once

#include <span>

#include "core/image.hpp"

namespace midview {

template <class T>
class Readback {
public:
    /// Room in the device's memory for a stage to write to.
    T* prepare(const Device& device, int count = 1) {
        on_host_.resize(device.staging_memory(), {count, 1});
        return on_device_.resize(device, {count, 1}).data;
    }
    /// The same, set to zero bytes.
    T* prepare_cleared(const Device& device, int count = 1) {
        T* data = prepare(device, count);
        fill_bytes(device, on_device_, 0);
        return data;
    }

    /// Queues the copy to the host.
    void send(const Device& device) {
        copy(device, on_device_, on_host_.view());
        arrived_.place(device);
    }

    /// What was last sent. Waits if it has not arrived.
    std::span<const T> receive() const {
        arrived_.wait();
        return {on_host_.data(), on_host_.size().area()};
    }

private:
    Image<T> on_device_;
    Image<T> on_host_;
    Fence arrived_;
};

}  // namespace midview
