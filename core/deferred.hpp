// Small results that the device computes now and the host reads later.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/pool.hpp"

namespace midview {

/// A result that is on its way from the device. A stage uses it on a frame that is fixed in advance, not when it
/// happens to arrive, so that results never depend on timing. Copies share the result and keep it alive.
template <class T>
class Deferred {
public:
    Deferred() = default;
    explicit Deferred(std::function<T()> receive) : receive_(std::move(receive)) {}

    bool pending() const { return receive_ != nullptr; }
    /// Returns the result, and blocks the calling thread if the device has not finished it.
    T wait() const { return receive_(); }

    /// Returns the deferred result of `function(wait())`.
    template <class Function>
    auto then(Function function) const {
        return Deferred<decltype(function(wait()))>([receive = receive_, function] { return function(receive()); });
    }

    /// Returns a copy that take_if_due() delivers on that frame.
    Deferred due_at(std::int64_t frame) const {
        Deferred scheduled = *this;
        scheduled.due_ = frame;
        return scheduled;
    }
    /// Returns the result once, when its frame has come.
    std::optional<T> take_if_due(std::int64_t frame) {
        if (!pending() || frame < due_) return std::nullopt;
        return std::exchange(*this, {}).wait();
    }

private:
    std::function<T()> receive_;
    std::int64_t due_ = 0;
};

/// Copies an array from a device to the host. Each send() has host memory of its own, so several may be under way.
template <class T>
class Readback {
public:
    /// Returns `count` elements in the device's memory, for a stage to write.
    T* prepare(const Device& device, int count = 1) { return on_device_.resize(device, {count, 1}).data; }
    /// Like prepare(), and sets the elements to zero bytes.
    T* prepare_cleared(const Device& device, int count = 1) {
        T* data = prepare(device, count);
        fill_bytes(device, on_device_, 0);
        return data;
    }

    /// Queues the copy of the prepared elements.
    Deferred<std::vector<T>> send(const Device& device) {
        const std::shared_ptr<HostCopy> host = host_copies_.take();
        copy(device, on_device_, host->elements.resize(device.staging_memory(), on_device_.size()));
        host->arrived.place(device);
        return Deferred<std::vector<T>>([host] {
            host->arrived.wait();
            return std::vector<T>(host->elements.data(), host->elements.data() + host->elements.width());
        });
    }

private:
    struct HostCopy {
        Image<T> elements;
        Fence arrived;
    };

    Image<T> on_device_;
    Pool<HostCopy> host_copies_;
};

}  // namespace midview
