// Recycles large objects between threads, so that steady frames allocate no pixels.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace midview {

template <class T>
class Pool {
public:
    /// A used object if there is one. It comes back when its last owner, on any thread, lets go; it may outlive the
    /// pool.
    std::shared_ptr<T> take() {
        std::unique_lock lock(shelf_->mutex);
        if (shelf_->items.empty()) shelf_->items.push_back(std::make_unique<T>());
        T* const item = shelf_->items.back().release();
        shelf_->items.pop_back();
        lock.unlock();  // A shared_ptr that cannot be made gives the object back at once.
        return {item, [shelf = shelf_](T* used) {
                    const std::lock_guard return_lock(shelf->mutex);
                    shelf->items.emplace_back(used);
                }};
    }

private:
    struct Shelf {
        std::mutex mutex;
        std::vector<std::unique_ptr<T>> items;
    };
    std::shared_ptr<Shelf> shelf_ = std::make_shared<Shelf>();
};

}  // namespace midview
