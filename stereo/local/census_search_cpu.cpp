// The local matcher's usual case on the CPU: census costs in a box, for an eye's own map. Vectors run along a pixel's
// labels, so each cost is computed once, and the window slides along a row with one addition and one subtraction. Each
// thread sweeps down a tile whose last few rows of costs stay in its cache.
#include <algorithm>

#include "core/device.hpp"
#include "stereo/cost/simd_targets.hpp"
#include "stereo/local/search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/local/census_search_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stereo/cost/label_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace midview::local::HWY_NAMESPACE {
namespace {

using namespace labels::HWY_NAMESPACE;

void search_census_tile(const Search& search, Rect tile) {
    const DisparityRange range = search.range;
    const ImageView<Disparity> map = search.map;
    const int radius_x = search.window.radius_x, radius_y = search.window.radius_y;
    const int pitch = volume_pitch(range.count()), window_width = 2 * radius_x + 1;
    // The costs of the window's rows, and of the row that has just left it, lie in a ring. Those of pixels outside the
    // picture stay zero, as do the sums of a window's width of columns before the first.
    const int ring_rows = 2 * radius_y + 2, first_x = tile.x - radius_x, columns = tile.width + 2 * radius_x;
    const std::size_t ring_bytes = std::size_t(ring_rows) * columns * pitch;
    const std::size_t bytes = ring_bytes + sizeof(std::uint16_t) * (1 + window_width + columns) * pitch;
    std::uint8_t* memory = scratch_memory(bytes);
    std::fill_n(memory, bytes, 0);
    const CostVolume ring{memory, columns, pitch};
    auto* const window_sums = reinterpret_cast<std::uint16_t*>(memory + ring_bytes);
    const SumVolume column_sums{window_sums + std::ptrdiff_t(1 + window_width) * pitch, columns, pitch};

    CensusRun costs(search.images.census, range);
    for (int row = std::max(tile.y - radius_y, 0); row < tile.y + tile.height + radius_y; ++row) {
        const int y = row - radius_y, newest = row % ring_rows, oldest = (row + 1) % ring_rows;
        if (row < map.height) {
            const int end = std::min(first_x + columns, map.width);
            costs.start(row, end);
            for (int x = std::max(first_x, 0); x < end; ++x) costs.compute(x, ring.at(x - first_x, newest));
        } else {
            std::fill_n(ring.at(0, newest), columns * pitch, 0);
        }
        std::fill_n(window_sums, pitch, 0);
        for (int column = 0; column < columns; ++column) {
            const std::uint8_t *entering = ring.at(column, newest), *leaving = ring.at(column, oldest);
            std::uint16_t* sums = column_sums.at(column, 0);
            const std::uint16_t* passed = column_sums.at(column - window_width, 0);
            WinnerTakeAll winner;
            for (std::size_t label = 0; label < std::size_t(pitch); label += hn::Lanes(kWords)) {
                const Words sum = load_words(sums + label) + load_words(entering + label) - load_words(leaving + label);
                const Words window = load_words(window_sums + label) + (sum - load_words(passed + label));
                hn::Store(sum, kWords, sums + label);
                hn::Store(window, kWords, window_sums + label);
                winner.add(window);
            }
            const int x = first_x + column - radius_x;
            if (y < tile.y || x < tile.x) continue;
            const int label = winner.label();
            int disparity = (range.min + label) * kSubpixels;
            if (search.subpixel && label > 0 && label < range.count() - 1) {
                disparity +=
                    subpixel_offset_of_sums(window_sums[label - 1], window_sums[label], window_sums[label + 1]);
            }
            map(x, y) = Disparity(disparity);
        }
    }
}

}  // namespace
}  // namespace midview::local::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace midview::local {

HWY_EXPORT(search_census_tile);

void search_census_on_cpu(const Search& search) {
    constexpr int kRingBytes = 400'000;  // This fits most second-level caches.
    constexpr int kMinSide = 64;         // In a smaller tile, the margins would take too much of the time.
    const Size size = search.map.size();
    const int column_bytes = (2 * search.window.radius_y + 2) * volume_pitch(search.range.count());
    const int strips = ceil_div(size.width, std::max(kRingBytes / column_bytes, kMinSide));
    const int bands = std::clamp(size.height / kMinSide, 1, thread_count());
    parallel_for(strips * bands, [&](int begin, int end) {
        for (int i = begin; i < end; ++i) {
            const int strip = i % strips, band = i / strips;
            const int x = size.width * strip / strips, y = size.height * band / bands;
            const Rect tile{x, y, size.width * (strip + 1) / strips - x, size.height * (band + 1) / bands - y};
            HWY_DYNAMIC_DISPATCH(search_census_tile)(search, tile);
        }
    });
}

}  // namespace midview::local
#endif
