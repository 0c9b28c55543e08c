// Lists whose length only the device knows, so that one stage can feed the next without the host waiting.
#pragma once

#include <cstdint>
#include <vector>

#include "core/image.hpp"

namespace midview {

/// In the device's memory. Stages are launched for `capacity` items, and those past `size()` return at once.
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

/// These two wait for the device, so they are not for steady frames.
template <class T>
int size_of(const Device& device, ListView<T> list) {
    return to_host(device, ImageView<const int>{list.count, 1, 1, 1})(0, 0);
}

template <class T>
std::vector<std::remove_const_t<T>> to_host(const Device& device, ListView<T> list) {
    const int count = size_of(device, list);
    const auto items = to_host(device, ImageView<T>{list.items, count, 1, count});
    return {items.data(), items.data() + count};
}

/// A stage's verdict on one candidate for a list.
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

/// Gathers the kept candidates in their order, so that a list is the same on every run and back end.
template <class T>
class ListBuilder {
    static_assert(alignof(T) % sizeof(std::uint32_t) == 0);

public:
    /// A stage must keep or drop each of them.
    Slots<T> slots(const Device& device, int count) {
        return {candidates_.resize(device, {count, 1}).data, kept_.resize(device, {count, 1}).data};
    }

    /// The list lasts until the next call.
    ListView<T> compact(const Device& device) {
        const int slots = candidates_.width();
        T* items = items_.resize(device, {slots, 1}).data;
        int* count = count_.resize(device, {1, 1}).data;
        detail::compact(device, {reinterpret_cast<const std::uint32_t*>(candidates_.data()), kept_.data(), slots,
                                 sizeof(T) / sizeof(std::uint32_t), reinterpret_cast<std::uint32_t*>(items), count});
        return {items, count, slots};
    }

private:
    Image<T> candidates_;
    Image<std::uint8_t> kept_;
    Image<T> items_;
    Image<int> count_;
};

}  // namespace midview
