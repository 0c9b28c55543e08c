// Speckle removal, which finds connected components by lock-free union-find. Each thread takes a strip of 16 pixels as
// bit masks, and the nodes are the runs of connected pixels within a strip. Most strips are certainly part of a large
// component, and start under one common root. Large components, which would make deep and contended trees, thus cost
// almost nothing. No thread waits for another, and the result does not depend on their order.
#include <cstdlib>

#include "core/for_each_pixel.hpp"
#include "core/integers.hpp"
#include "stereo/refine/filters.hpp"

namespace midview {
namespace {

/// The connections of sixteen pixels of a row, as masks with one bit for each pixel.
struct alignas(8) Strip {
    std::uint16_t starts;  ///< The pixel is the first of a run of connected pixels within the strip.
    std::uint16_t west;    ///< The pixel is connected to the one on its left.
    std::uint16_t north;   ///< The pixel is connected to the one above it.
};

constexpr int kStripWidth = 16;
constexpr unsigned kWholeStrip = (1u << kStripWidth) - 1;
/// The common root of all components that are known to be large.
constexpr int kLarge = 0;
/// In place of a parent, a root holds this plus its component's area. It is above every node's number.
constexpr int kRoot = 1 << 30;

/// Reads a word that other threads may be changing.
MIDVIEW_HD int load_latest(const int& word) {
#ifdef __CUDA_ARCH__
    return static_cast<const volatile int&>(word);
#else
    return __atomic_load_n(&word, __ATOMIC_RELAXED);
#endif
}

struct FindConnections {
    ImageView<const Disparity> map;
    ImageView<Strip> strips;

    MIDVIEW_HD static unsigned connected(int own, int neighbour) {
        return unsigned(own != kUnknownDisparity) & unsigned(neighbour != kUnknownDisparity) &
               unsigned(std::abs(own - neighbour) <= kSubpixels);
    }

    MIDVIEW_HD void operator()(int column, int y) const {
        if (column > 0 && y > 0 && (column + 1) * kStripWidth <= map.width) {
            return connect(column, y, [&](int u, int v) -> int { return map(u, v); });
        }
        // Loads that no branch guards can all be under way at once.
        connect(column, y, [&](int u, int v) -> int {
            const Disparity nearest = map.clamped(u, v);
            return map.contains(u, v) ? nearest : kUnknownDisparity;
        });
    }

    template <class At>
    MIDVIEW_HD void connect(int column, int y, At at) const {
        unsigned known = 0;
        unsigned west = 0;
        unsigned north = 0;
        MIDVIEW_UNROLL
        for (int bit = 0; bit < kStripWidth; ++bit) {
            const int x = column * kStripWidth + bit;
            known |= unsigned(at(x, y) != kUnknownDisparity) << bit;
            west |= connected(at(x, y), at(x - 1, y)) << bit;
            north |= connected(at(x, y), at(x, y - 1)) << bit;
        }
        strips(column, y) = {std::uint16_t(known & (~west | 1)), std::uint16_t(west), std::uint16_t(north)};
    }
};

struct UnionFind {
    ImageView<const Strip> strips;
    int* parents;  ///< A parent has a lower number than its child.
    int min_area;

    /// Returns the node of the run that holds a known pixel. The runs that start at bit 0 have consecutive numbers,
    /// because most strips have no other run.
    MIDVIEW_HD int node(int column, int y, int bit) const {
        const int start = highest_bit(strips(column, y).starts & ((2u << bit) - 1));
        return 1 + (start * strips.height + y) * strips.width + column;
    }

    /// Calls `visit(node, first bit, length)` for each run of a strip.
    template <class Visit>
    MIDVIEW_HD void for_each_run(int column, int y, Visit visit) const {
        const Strip strip = strips(column, y);
        for (unsigned starts = strip.starts; starts != 0; starts &= starts - 1) {
            const int first = lowest_bit(starts);
            visit(node(column, y, first), first, 1 + lowest_bit(~unsigned(strip.west >> (first + 1))));
        }
    }

    /// Returns the root of a node, and halves the path to it on the way.
    MIDVIEW_HD int root(int at) const {
        for (int parent = load_latest(parents[at]); parent < kRoot;) {
            if (parent == kLarge) return kLarge;
            const int grandparent = load_latest(parents[parent]);
            if (grandparent < kRoot) atomic_min(parents[at], grandparent);
            at = parent;
            parent = grandparent;
        }
        return at;
    }

    MIDVIEW_HD void unite(int a, int b) const {
        for (a = root(a), b = root(b); a != b;) {
            const int low = a < b ? a : b;
            const int high = a < b ? b : a;
            const int was = atomic_min(parents[high], low);
            if (was >= kRoot) return;
            a = root(was);  // Another thread linked `high` first, so that tree must be united too.
            b = root(low);
        }
    }
};

struct InitialiseRuns : UnionFind {
    /// Returns whether this strip and the strips below it are single, connected runs that add up to the minimum area.
    MIDVIEW_HD bool certainly_large(int column, int y) const {
        const int end = y + ceil_div(min_area, kStripWidth);
        if (end > strips.height) return false;
        for (int row = y; row < end; ++row) {
            const Strip strip = strips(column, row);
            if ((strip.west | 1) != kWholeStrip || (row > y && strip.north == 0)) return false;
        }
        return true;
    }

    MIDVIEW_HD void operator()(int column, int y) const {
        if (column == 0 && y == 0) parents[kLarge] = kRoot;
        const bool large = certainly_large(column, y);
        for_each_run(column, y, [&](int run, int /*first*/, int /*length*/) { parents[run] = large ? kLarge : kRoot; });
    }
};

struct UniteRuns : UnionFind {
    MIDVIEW_HD void operator()(int column, int y) const {
        const Strip strip = strips(column, y);
        if (strip.west & 1) unite(node(column, y, 0), node(column - 1, y, kStripWidth - 1));
        if (strip.north == 0) return;
        // A connection is skipped if the one on its left already unites the same two runs.
        const unsigned repeated = (strip.north << 1) & strip.west & strips(column, y - 1).west;
        for (unsigned connections = strip.north & ~repeated; connections != 0; connections &= connections - 1) {
            unite(node(column, y, lowest_bit(connections)), node(column, y - 1, lowest_bit(connections)));
        }
    }
};

struct MeasureComponents : UnionFind {
    MIDVIEW_HD void operator()(int column, int y) const {
        for_each_run(column, y, [&](int run, int /*first*/, int length) {
            const int component = root(run);
            if (component != kLarge && load_latest(parents[component]) < kRoot + min_area)
                atomic_add(parents[component], length);
        });
    }
};

struct RemoveSpeckles : UnionFind {
    ImageView<Disparity> map;

    MIDVIEW_HD void operator()(int column, int y) const {
        for_each_run(column, y, [&](int run, int first, int length) {
            const int component = root(run);
            if (component == kLarge || parents[component] >= kRoot + min_area) return;
            for (int bit = first; bit < first + length; ++bit) map(column * kStripWidth + bit, y) = kUnknownDisparity;
        });
    }
};

}  // namespace

/// The workspace holds the strips, then the common root, and then a node for each pixel of each strip.
Size speckle_workspace(Size map) {
    return {ceil_div(map.width, kStripWidth) * int(kStripWidth + sizeof(Strip) / sizeof(int)) + 1, map.height};
}

void remove_speckles(const Device& device, int min_area, ImageView<Disparity> map, ImageView<int> workspace) {
    if (min_area <= 1) return;
    const Size size{ceil_div(map.width, kStripWidth), map.height};
    const ImageView<Strip> strips{reinterpret_cast<Strip*>(workspace.data), size.width, size.height, size.width};
    for_each_pixel(device, size, FindConnections{map, strips});
    const UnionFind sets{strips, reinterpret_cast<int*>(strips.data + size.area()), min_area};
    for_each_pixel(device, size, InitialiseRuns{sets});
    for_each_pixel(device, size, UniteRuns{sets});
    for_each_pixel(device, size, MeasureComponents{sets});
    for_each_pixel(device, size, RemoveSpeckles{sets, map});
}

}  // namespace midview
