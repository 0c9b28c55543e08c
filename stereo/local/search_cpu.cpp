// The local matcher on the CPU. Each thread sweeps down a tile whose column sums stay in its cache. Vectors run along
// the row at one disparity, so every view position takes the same time and winner-take-all needs no reduction across
// lanes.
#include <algorithm>
#include <limits>
#include <vector>

#include "core/device.hpp"
#include "stereo/cost/simd_targets.hpp"
#include "stereo/local/search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/local/search_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace midview::local::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Sum, WindowShape kShape>
class TileSweep {
public:
    TileSweep(const Search& search, const CostRows& costs, Rect tile)
        : search_(search),
          costs_(costs),
          tile_(tile),
          first_row_(std::max(tile.y - search.window.radius_y, 0)),
          first_column_(std::max(tile.x - search.window.radius_x, 0)),
          column_count_(std::min(tile.x + tile.width + search.window.radius_x, search.map.width) - first_column_),
          pitch_(round_up(tile.width + 2 * search.window.radius_x, kMaxLanes) + kMaxLanes) {
        thread_local std::vector<Sum> storage;
        const int plane = search.range.count() * pitch_;
        storage.assign(std::size_t(kShape == WindowShape::box ? 2 : 3) * plane, 0);
        window_sums_ = storage.data();
        column_sums_ = window_sums_ + plane;
        column_slopes_ = column_sums_ + plane;
    }

    void run() {
        for (int y = first_row_ - search_.window.radius_y; y < tile_.y + tile_.height; ++y) {
            std::fill_n(lowest_, round_up(tile_.width, kMaxLanes), std::numeric_limits<Sum>::max());
            for (int index = 0; index < search_.range.count(); ++index) {
                step_down(y, index);
                if (y >= tile_.y) sum_across(index);
            }
            if (y >= tile_.y) write_winners(y);
        }
    }

private:
    static constexpr int kMaxLanes = 16;
    static constexpr int kTaps = Window::tap_count(kShape);
    using Sums = hn::CappedTag<Sum, kMaxLanes>;
    static constexpr Sums kSums{};

    static hn::Vec<Sums> widen(const std::int16_t* costs) {
        const auto loaded = hn::LoadU(hn::Rebind<std::int16_t, Sums>(), costs);
        if constexpr (std::is_same_v<Sum, std::int16_t>) {
            return loaded;
        } else {
            return hn::PromoteTo(kSums, loaded);
        }
    }

    static hn::Vec<Sums> add_to(Sum* sums, hn::Vec<Sums> change) {
        const auto sum = hn::Add(hn::LoadU(kSums, sums), change);
        hn::StoreU(sum, kSums, sums);
        return sum;
    }

    /// Moves one disparity's column sums down to the centre row `y`. The sums of columns outside the picture stay zero.
    void step_down(int y, int index) {
        const int disparity = search_.range.min + index;
        const int count = column_count_;
        HWY_ALIGN std::int16_t costs[kTaps][CostRows::kMaxRun];
        for (int tap = 0; tap < kTaps; ++tap) {
            const int row = y + search_.window.template tap<kShape>(tap).offset;
            if (row < first_row_ || row >= search_.map.height) {
                std::fill_n(costs[tap], round_up(count, kMaxLanes), 0);
            } else {
                costs_.compute(row, first_column_ + search_.view.to_left(disparity),
                               first_column_ + search_.view.to_right(disparity), count, costs[tap]);
            }
        }
        const int start = index * pitch_ + first_column_ - (tile_.x - search_.window.radius_x);
        Sum* const sums = column_sums_ + start;
        for (int i = 0; i < count; i += hn::Lanes(kSums)) {
            const auto middle = widen(costs[1] + i);
            auto change = hn::Sub(widen(costs[0] + i), middle);
            if constexpr (kShape == WindowShape::weighted) {
                change = add_to(column_slopes_ + start + i, hn::Add(change, hn::Sub(widen(costs[2] + i), middle)));
            }
            add_to(sums + i, change);
        }
        hn::StoreU(hn::Zero(kSums), kSums, sums + count);  // Clears what the last vector wrote past the end.
    }

    /// Sums one disparity's windows along the row, and keeps each sum that is its pixel's lowest so far. A weighted
    /// window is the sum of all the boxes around its centre.
    void sum_across(int index) {
        const int radius = search_.window.radius_x;
        const int width = tile_.width;
        const Sum* const centres = column_sums_ + index * pitch_ + radius;
        Sum* const sums = window_sums_ + index * pitch_;
        for (int x = 0; x < width; x += hn::Lanes(kSums)) {
            auto box = hn::LoadU(kSums, centres + x);
            auto sum = box;
            for (int i = 1; i <= radius; ++i) {
                box = hn::Add(box, hn::Add(hn::LoadU(kSums, centres + x - i), hn::LoadU(kSums, centres + x + i)));
                sum = kShape == WindowShape::box ? box : hn::Add(sum, box);
            }
            hn::StoreU(sum, kSums, sums + x);
            const auto lowest = hn::Load(kSums, lowest_ + x);
            hn::Store(hn::Min(sum, lowest), kSums, lowest_ + x);
            hn::Store(hn::IfThenElse(hn::Lt(sum, lowest), hn::Set(kSums, index), hn::Load(kSums, winners_ + x)), kSums,
                      winners_ + x);
        }
    }

    void write_winners(int y) const {
        for (int x = 0; x < tile_.width; ++x) {
            const int index = winners_[x];
            int disparity = (search_.range.min + index) * kSubpixels;
            if (search_.subpixel && index > 0 && index < search_.range.count() - 1) {
                const Sum* sum = window_sums_ + index * pitch_ + x;
                disparity += subpixel_offset_of_sums(sum[-pitch_], *sum, sum[pitch_]);
            }
            search_.map(tile_.x + x, y) = Disparity(disparity);
        }
    }

    const Search& search_;
    const CostRows& costs_;
    const Rect tile_;
    /// These three bound the part of the picture that the tile's windows cover.
    const int first_row_;
    const int first_column_;
    const int column_count_;
    /// The three arrays below each hold a row of `pitch_` sums for each disparity.
    const int pitch_;
    Sum* window_sums_;
    Sum* column_sums_;
    Sum* column_slopes_;
    HWY_ALIGN Sum lowest_[CostRows::kMaxRun];
    HWY_ALIGN Sum winners_[CostRows::kMaxRun] = {};
};

void search_tile(const Search& search, const CostRows& costs, Rect tile) {
    if (search.has_16_bit_sums()) {
        TileSweep<std::int16_t, WindowShape::box>(search, costs, tile).run();
    } else if (search.window.shape == WindowShape::box) {
        TileSweep<std::int32_t, WindowShape::box>(search, costs, tile).run();
    } else {
        TileSweep<std::int32_t, WindowShape::weighted>(search, costs, tile).run();
    }
}

}  // namespace
}  // namespace midview::local::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace midview::local {

HWY_EXPORT(search_tile);

void search_on_cpu(const Search& search, const CostRows& costs) {
    constexpr int kMinRows = 64;  // In a shorter band, filling the first window would take too much of the time.
    const Size size = search.map.size();
    const int strips = ceil_div(size.width, search.has_16_bit_sums() ? 384 : 192);
    const int bands = std::clamp(size.height / kMinRows, 1, thread_count());
    const Size tile{ceil_div(size.width, strips), ceil_div(size.height, bands)};
    parallel_for(strips * bands, [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
            const int x = i % strips * tile.width;
            const int y = i / strips * tile.height;
            const Rect part{x, y, std::min(tile.width, size.width - x), std::min(tile.height, size.height - y)};
            HWY_DYNAMIC_DISPATCH(search_tile)(search, costs, part);
        }
    });
}

}  // namespace midview::local
#endif
