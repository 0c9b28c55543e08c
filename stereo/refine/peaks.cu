// Connected components by lock-free union-find. The nodes are runs within a row, which makes them few and the trees
// shallow. Threads may join in any order: the patches, and so the result, are the same.
#include "stereo/refine/peaks.hpp"

#include <cstdlib>

#include "core/atomic.hpp"
#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// Runs are cut at multiples of this, so that finding a pixel's run takes a bounded search.
constexpr int kLongestRun = 16;

/// A word that other threads are changing.
MIDVIEW_HD int load_latest(const int& word) {
#ifdef __CUDA_ARCH__
    return static_cast<const volatile int&>(word);
#else
    return __atomic_load_n(&word, __ATOMIC_RELAXED);
#endif
}

struct Forest {
    ImageView<Disparity> map;
    int* parents;  ///< By pixel number. A run's first pixel stands for it, and a parent never has a higher number.
    int* areas;

    MIDVIEW_HD int node(int x, int y) const { return y * map.width + x; }

    MIDVIEW_HD static bool joined(int a, int b) { return a != kUnknownDisparity && std::abs(a - b) <= kSubpixels; }
    MIDVIEW_HD bool joins_west(int x, int y) const { return x > 0 && joined(map(x, y), map(x - 1, y)); }
    MIDVIEW_HD bool joins_north(int x, int y) const { return y > 0 && joined(map(x, y), map(x, y - 1)); }

    MIDVIEW_HD int run_start(int x, int y) const {
        while (x % kLongestRun != 0 && joins_west(x, y)) --x;
        return x;
    }

    /// Halves the path on the way.
    MIDVIEW_HD int root(int at) const {
        for (int parent = load_latest(parents[at]); parent != at;) {
            const int grandparent = load_latest(parents[parent]);
            if (grandparent != parent) atomic_min(parents[at], grandparent);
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
            if (was == high) return;
            a = root(was);  // Another thread got there first, so its tree must be joined too.
            b = root(low);
        }
    }
};

struct FindRuns : Forest {
    MIDVIEW_HD void operator()(int x, int y) const {
        parents[node(x, y)] = node(run_start(x, y), y);
        areas[node(x, y)] = 0;
    }
};

struct JoinRuns : Forest {
    MIDVIEW_HD void operator()(int x, int y) const {
        const bool west = joins_west(x, y);
        const bool north = joins_north(x, y);
        // Around a square whose other three sides are joined, the fourth says nothing new.
        const bool implied = west && north && joins_north(x - 1, y) && joins_west(x, y - 1);
        if (north && !(implied && x % kLongestRun != 0)) unite(node(x, y), node(x, y - 1));
        if (west && x % kLongestRun == 0 && !implied) unite(node(x, y), node(x - 1, y));
    }
};

/// The last pixel of each run adds the run to its patch, until the patch is known to be large enough.
struct MeasurePatches : Forest {
    int min_area;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (map(x, y) == kUnknownDisparity) return;
        if (x + 1 < map.width && (x + 1) % kLongestRun != 0 && joins_west(x + 1, y)) return;
        const int start = run_start(x, y);
        int& area = areas[root(node(start, y))];
        if (load_latest(area) < min_area) atomic_add(area, x - start + 1);
    }
};

struct DropSmallPatches : Forest {
    int min_area;

    MIDVIEW_HD void operator()(int x, int y) const {
        int at = node(x, y);
        while (parents[at] != at) at = parents[at];
        if (areas[at] < min_area) map(x, y) = kUnknownDisparity;
    }
};

}  // namespace

void PeakRemover::remove(const Device& device, int min_area, ImageView<Disparity> map) {
    if (min_area <= 1) return;
    const Size size = map.size();
    const Forest forest{map, parents_.resize(device, size).data, areas_.resize(device, size).data};
    for_each_pixel(device, size, FindRuns{forest});
    for_each_pixel(device, size, JoinRuns{forest});
    for_each_pixel(device, size, MeasurePatches{forest, min_area});
    for_each_pixel(device, size, DropSmallPatches{forest, min_area});
}

}  // namespace midview
