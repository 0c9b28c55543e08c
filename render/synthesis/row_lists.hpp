// Stream compaction by rows: one stage lists the pixels that need more work, and the next gives each a thread, so that
// warps stay full however thinly those pixels are scattered. A counter for each row keeps the atomics from queueing.
#pragma once

#include <cstdint>

#include "core/image.hpp"

namespace midview {

struct RowListsView {
    ImageView<std::uint16_t> columns;
    int* lengths;

    /// The order within a row is left to chance, so no result may depend on it.
    MIDVIEW_HD void add(int x, int y) const {
#ifdef __CUDA_ARCH__
        const int place = atomicAdd(&lengths[y], 1);
#else
        const int place = __atomic_fetch_add(&lengths[y], 1, __ATOMIC_RELAXED);
#endif
        columns(place, y) = std::uint16_t(x);
    }
};

/// Runs a pixel stage on the listed pixels only, when launched over the whole image.
template <class Stage>
struct OnListedPixels {
    RowListsView lists;
    Stage stage;

    MIDVIEW_HD void operator()(int place, int y) const {
        if (place < lists.lengths[y]) stage(lists.columns(place, y), y);
    }
};

class RowLists {
public:
    /// Empty lists for an image of that size.
    RowListsView reset(const Device& device, Size size) {
        lengths_.resize(device, {size.height, 1});
        fill_bytes(device, lengths_, 0);
        return {columns_.resize(device, size), lengths_.data()};
    }

private:
    Image<std::uint16_t> columns_;
    Image<int> lengths_;
};

}  // namespace midview
