// What the CPU's matchers share when their vectors run along a pixel's labels: census costs and winner-take-all.
//
// Highway compiles this header once for each instruction set, so it must be included after hwy/highway.h.
#if defined(MIDVIEW_LABEL_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef MIDVIEW_LABEL_VECTORS
#undef MIDVIEW_LABEL_VECTORS
#else
#define MIDVIEW_LABEL_VECTORS
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "stereo/cost/cost_volume.hpp"

HWY_BEFORE_NAMESPACE();
namespace midview::labels::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// A cost volume's pitch is a whole number of these vectors.
inline constexpr hn::CappedTag<std::uint8_t, 32> kBytes;
inline constexpr hn::CappedTag<std::uint16_t, 16> kWords;

using Bytes = hn::Vec<decltype(kBytes)>;
using Words = hn::Vec<decltype(kWords)>;

HWY_INLINE Words load_words(const std::uint8_t* bytes) {
    return hn::PromoteTo(kWords, hn::LoadU(hn::Rebind<std::uint8_t, decltype(kWords)>(), bytes));
}

HWY_INLINE Words load_words(const std::uint16_t* words) {
    return hn::LoadU(kWords, words);
}

HWY_INLINE int least_lane(Words words) {
#if HWY_TARGET == HWY_AVX2  // There is one instruction for it, but only for half a vector.
    const hn::Half<decltype(kWords)> half;
    return hn::GetLane(hn::MinOfLanes(half, hn::Min(hn::LowerHalf(words), hn::UpperHalf(half, words))));
#else
    return hn::GetLane(hn::MinOfLanes(kWords, words));
#endif
}

HWY_INLINE int least_lane(Bytes bytes) {
#if HWY_TARGET == HWY_SCALAR
    return hn::GetLane(bytes);
#else
    const Words high_bytes = hn::ShiftRight<8>(hn::BitCast(kWords, bytes));
    return least_lane(hn::BitCast(kWords, hn::Min(bytes, hn::BitCast(kBytes, high_bytes))));
#endif
}

/// Returns aligned memory that belongs to this thread until its next call. Allocating a megabyte for every task would
/// take longer than the task's work.
inline std::uint8_t* scratch_memory(std::size_t bytes) {
    constexpr std::size_t kAlignment = 64;
    thread_local std::vector<std::uint8_t> memory;
    memory.resize(std::max(memory.size(), bytes + kAlignment));
    return memory.data() + (-std::uintptr_t(memory.data()) & (kAlignment - 1));
}

/// Finds the label with the least sum. Ties go to the lowest label.
class WinnerTakeAll {
public:
    HWY_INLINE WinnerTakeAll() : least_(hn::Set(kWords, kNone)), winners_(least_), labels_(hn::Iota(kWords, 0)) {}

    /// Takes the sums of the next labels.
    HWY_INLINE void add(Words sums) {
        const Words least = hn::Min(least_, sums);
        winners_ = hn::IfThenElse(least == least_, winners_, labels_);
        least_ = least;
        labels_ += hn::Set(kWords, std::uint16_t(hn::Lanes(kWords)));
    }

    HWY_INLINE int label() const {
        const auto is_least = least_ == hn::Set(kWords, std::uint16_t(least_lane(least_)));
        return least_lane(hn::IfThenElse(is_least, winners_, hn::Set(kWords, kNone)));
    }

private:
    static constexpr std::uint16_t kNone = 0xffff;

    Words least_;
    Words winners_;
    Words labels_;
};

/// Row n holds the Hamming distances from the nibble n to each nibble.
alignas(16) inline constexpr auto kNibbleDistances = [] {
    std::array<std::array<std::uint8_t, 16>, 16> distances{};
    for (unsigned a = 0; a < 16; ++a) {
        for (unsigned b = 0; b < 16; ++b) distances[a][b] = std::uint8_t(std::popcount(a ^ b));
    }
    return distances;
}();

/// The census costs of a run of pixels in a row. The right eye's codes are split into a plane for each nibble, so a
/// vector of costs takes eight table look-ups. The planes run backwards, so a pixel's labels are consecutive.
class CensusRun {
public:
    CensusRun(EyePair<CensusCode> codes, DisparityRange range, int longest_run)
        : codes_(codes),
          range_(range),
          pitch_(volume_pitch(range.count())),
          stride_(round_up(longest_run, 32) + pitch_),
          backward_codes_(stride_),
          planes_(std::size_t(kNibbles) * stride_),
          padding_(pitch_) {
        std::fill(padding_.begin() + range.count(), padding_.end(), kMaxVolumeCost);
    }

    /// Prepares for the run of row `y` that ends before the column `end`.
    void load(int y, int end) {
        left_ = codes_.left.row(y);
        end_ = end;
        const int last = end - 1 - range_.min, stride = stride_, stop = std::min(last + 1, stride);
        const CensusCode* row = codes_.right.row(y);
        CensusCode* HWY_RESTRICT codes = backward_codes_.data();
        for (int i = std::max(last + 1 - codes_.right.width, 0); i < stop; ++i) codes[i] = row[last - i];
        for (int nibble = 0; nibble < kNibbles; ++nibble) {
            std::uint8_t* HWY_RESTRICT plane = &planes_[std::size_t(nibble) * stride];
            for (int i = 0; i < stride; ++i) plane[i] = codes[i] >> 4 * nibble & 15;
        }
    }

    /// Writes a pixel's costs as a cost volume would hold them, padding included.
    HWY_INLINE void compute(int x, std::uint8_t* costs) const {
        const CensusCode left = left_[x];
        const std::uint8_t *right = &planes_[end_ - 1 - x], *padding = padding_.data();
        const std::ptrdiff_t stride = stride_, pitch = pitch_;
        for (std::ptrdiff_t label = 0; label < pitch; label += std::ptrdiff_t(hn::Lanes(kBytes))) {
            const auto distances = [&](int nibble) HWY_ATTR {
                const std::uint8_t* table = kNibbleDistances[left >> 4 * nibble & 15].data();
                const Bytes others = hn::LoadU(kBytes, right + nibble * stride + label);
#if HWY_TARGET == HWY_SCALAR
                return hn::Set(kBytes, table[hn::GetLane(others)]);
#else
                return hn::TableLookupBytes(hn::LoadDup128(kBytes, table), others);
#endif
            };
            const Bytes sum = (distances(0) + distances(1)) + (distances(2) + distances(3)) +
                              ((distances(4) + distances(5)) + (distances(6) + distances(7)));
            hn::StoreU(hn::Max(sum, hn::LoadU(kBytes, padding + label)), kBytes, costs + label);
        }
        const int count = range_.count(), width = codes_.right.width, first_right_x = x - range_.min;
        if (first_right_x >= count - 1 && first_right_x < width) return;
        std::fill(costs, costs + std::clamp(first_right_x - width + 1, 0, count), kNeutralCensusCost);
        std::fill(costs + std::clamp(first_right_x + 1, 0, count), costs + count, kNeutralCensusCost);
    }

private:
    static constexpr int kNibbles = kCensusBits / 4;

    EyePair<CensusCode> codes_;
    DisparityRange range_;
    int pitch_;
    int stride_;
    std::vector<CensusCode> backward_codes_;
    std::vector<std::uint8_t> planes_;
    std::vector<std::uint8_t> padding_;  ///< 0 for each real label, and the highest cost for the others.
    const CensusCode* left_ = nullptr;
    int end_ = 0;
};

}  // namespace midview::labels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
