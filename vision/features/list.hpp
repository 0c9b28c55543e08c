// Variable-length lists in the device's memory. Only the device knows their length, so one stage can feed the next
// without the host waiting.
#pragma once

#include <cstdint>
#include <vector>

#include "core/pool.hpp"

namespace midview {

/// A view of a list in the device's memory. Stages are launched for `capacity` items, and the threads past `size()`
/// return at once.
template <class T>
struct ListView {
    T* items = nullptr;
    const int* count = nullptr;
    int capacity = 0;

    MIDVIEW_HD int size() const { return *count; }
    MIDVIEW_HD T& operator[](int index) const { return items[index]; }

    template <std::same_as<const T> Const>
    operator ListView<Const>() const {
        return {items, count, capacity};
    }
};

/// A list that keeps its items alive. Copies share the items.
template <class T>
struct SharedList : ListView<T> {
    std::shared_ptr<const void> owner;
};

/// Returns the list's length. It waits for the device, so steady frames must not call it.
template <class T>
int size_of(const Device& device, ListView<T> list) {
    return to_host(device, ImageView<const int>{list.count, 1, 1, 1})(0, 0);
}

/// Returns a copy of the items. It waits for the device too.
template <class T>
std::vector<std::remove_const_t<T>> to_host(const Device& device, ListView<T> list) {
    const int count = size_of(device, list);
    const auto items = to_host(device, ImageView<T>{list.items, count, 1, count});
    return {items.data(), items.data() + count};
}

/// The input of a compaction: one slot for each candidate, which a stage either keeps or drops.
template <class T>
struct Slots {
    T* items;
    std::uint8_t* kept;

    MIDVIEW_HD void keep(int index, const T& item) const {
        items[index] = item;
        kept[index] = 1;
    }
    MIDVIEW_HD void drop(int index) const { kept[index] = 0; }
};

namespace detail {

struct Compaction {
    const std::uint32_t* from;
    const std::uint8_t* kept;
    int slots;
    int words_per_item;
    std::uint32_t* to;
    int* count;
};

void compact(const Device& device, const Compaction& job);
void compact_cuda(const Device& device, const Compaction& job);

}  // namespace detail

/// Builds lists by stream compaction. The kept candidates stay in order, so a list is the same on every run and back
/// end.
template <class T>
class ListBuilder {
    static_assert(alignof(T) % sizeof(std::uint32_t) == 0);

public:
    /// Returns `count` slots. A stage must keep or drop every one of them before compact() is called.
    Slots<T> slots(const Device& device, int count) {
        return {candidates_.resize(device, {count, 1}).data, kept_.resize(device, {count, 1}).data};
    }

    /// Queues the compaction of the slots and returns the list of kept items.
    SharedList<T> compact(const Device& device) {
        const std::shared_ptr<Storage> storage = storage_.take();
        const int slots = candidates_.width();
        T* items = storage->items.resize(device, {slots, 1}).data;
        int* count = storage->count.resize(device, {1, 1}).data;
        detail::compact(device, {reinterpret_cast<const std::uint32_t*>(candidates_.data()), kept_.data(), slots,
                                 sizeof(T) / sizeof(std::uint32_t), reinterpret_cast<std::uint32_t*>(items), count});
        return {{items, count, slots}, storage};
    }

private:
    struct Storage {
        Image<T> items;
        Image<int> count;
    };

    Image<T> candidates_;
    Image<std::uint8_t> kept_;
    Pool<Storage> storage_;
};

}  // namespace midview
