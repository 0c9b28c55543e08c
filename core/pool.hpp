// Pools that recycle large buffers, and the shared images that stages hand to each other in them.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "core/image.hpp"

namespace midview {

/// Recycles objects of one purpose, so that steady frames allocate no pixels. Safe from any thread.
template <class T>
class Pool {
public:
    /// Returns the most recently released object, or a new one. The object returns to the pool when its last owner
    /// releases it, and may outlive the pool.
    std::shared_ptr<T> take() {
        return take([](const T&) { return 0; });
    }

    /// Returns the released object of the lowest cost, and of equal ones the most recently released.
    template <class Cost>
    std::shared_ptr<T> take(Cost cost) {
        std::unique_lock lock(idle_->mutex);
        std::vector<std::unique_ptr<T>>& items = idle_->items;
        if (items.empty()) items.push_back(std::make_unique<T>());
        const auto best = std::min_element(items.rbegin(), items.rend(),
                                           [&](const auto& a, const auto& b) { return cost(*a) < cost(*b); });
        T* const item = best->release();
        items.erase(std::next(best).base());
        lock.unlock();  // If the shared_ptr cannot be constructed, it calls the deleter at once.
        return {item, [idle = idle_](T* used) {
                    const std::lock_guard return_lock(idle->mutex);
                    idle->items.emplace_back(used);
                }};
    }

private:
    struct FreeList {
        std::mutex mutex;
        std::vector<std::unique_ptr<T>> items;
    };

    std::shared_ptr<FreeList> idle_ = std::make_shared<FreeList>();
};

/// A pool of images serves one device's stream. An image may be released while queued work still reads it, because
/// the work that overwrites it is queued later on the same stream.
template <class T>
using ImagePool = Pool<Image<T>>;

/// Identifies the contents of a SharedImage within the process. An empty image has revision 0.
using Revision = std::uint64_t;

inline Revision new_revision() {
    static std::atomic<Revision> last = 0;
    return ++last;
}

/// A read-only image that keeps its pixels alive. Copies share the pixels, so a result that is made of shared images
/// lasts as long as any copy of it does.
template <class T>
class SharedImage : public ImageView<const T> {
public:
    SharedImage() = default;
    explicit SharedImage(Image<T> image) : SharedImage(std::make_shared<const Image<T>>(std::move(image))) {}
    /// Shares `pixels`, which lie in storage that `owner` keeps alive.
    SharedImage(std::shared_ptr<const void> owner, ImageView<const T> pixels)
        : ImageView<const T>(pixels), owner_(std::move(owner)), revision_(new_revision()) {}

    /// Releases the present pixels and takes new ones from `pool`. Returns the view through which the calling stage
    /// writes them, before it hands the image on.
    ImageView<T> allocate(ImagePool<T>& pool, const Device& device, Size size) {
        *this = {};
        // The best fit is taken, or else the largest image grows. Taking the most recent one would, where sizes differ,
        // slowly grow every image of the pool to the largest size.
        const std::shared_ptr<Image<T>> image = pool.take([needed = size.area()](const Image<T>& idle) {
            const std::size_t held = idle.capacity();
            return held >= needed ? std::pair(0, held - needed) : std::pair(1, needed - held);
        });
        const ImageView<T> pixels = image->resize(device, size);
        *this = {image, pixels};
        return pixels;
    }

    SharedImage crop(Rect part) const { return {owner_, ImageView<const T>::crop(part)}; }
    Revision revision() const { return revision_; }

private:
    explicit SharedImage(const std::shared_ptr<const Image<T>>& image) : SharedImage(image, image->view()) {}

    std::shared_ptr<const void> owner_;
    Revision revision_ = 0;
};

}  // namespace midview
