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

/// The 16 bytes from 16 n on are the Hamming distances from the nibble n to each nibble.
alignas(16) inline constexpr auto kNibbleDistances = [] {
    std::array<std::uint8_t, 256> distances{};
    for (unsigned pair = 0; pair < 256; ++pair) distances[pair] = std::uint8_t(std::popcount(pair / 16 ^ pair % 16));
    return distances;
}();

/// The census costs along a row. For a run of pixels at a time, the right eye's codes are split into a plane for each
/// nibble, so a vector of costs takes eight table look-ups. The planes run backwards, so a pixel's labels are
/// consecutive.
class CensusRun {
public:
    CensusRun(EyePair<CensusCode> codes, DisparityRange range)
        : codes_(codes), range_(range), pitch_(volume_pitch(range.count())) {
        std::fill(padding_ + range.count(), padding_ + pitch_, kMaxVolumeCost);
    }

    /// Prepares for pixels of row `y` that lie before the column `end`.
    void start(int y, int end) {
        left_ = codes_.left.row(y);
        right_ = codes_.right.row(y);
        end_ = end;
        run_end_ = 0;
    }

    /// Writes a pixel's costs as a cost volume would hold them, padding included. Pixels must come from left to right.
    HWY_INLINE void compute(int x, std::uint8_t* costs) {
        if (x >= run_end_) split_run(x);
        const CensusCode left = left_[x];
        const std::uint8_t* right = planes_ + (run_end_ - 1 - x);
        const auto table = [&](int nibble) HWY_ATTR {
            const std::uint8_t* distances = &kNibbleDistances[std::rotr(left, 4 * nibble - 4) & 0xf0];
#if HWY_TARGET == HWY_SCALAR
            return [=](Bytes others) { return hn::Set(kBytes, distances[hn::GetLane(others)]); };
#else
            return [loaded = hn::LoadDup128(kBytes, distances)](Bytes others)
                       HWY_ATTR { return hn::TableLookupBytes(loaded, others); };
#endif
        };
        const std::array tables{table(0), table(1), table(2), table(3), table(4), table(5), table(6), table(7)};
        const std::size_t pitch = pitch_;
        for (std::size_t label = 0; label < pitch; label += hn::Lanes(kBytes)) {
            const auto distances = [&](int nibble) HWY_ATTR {
                return tables[nibble](hn::LoadU(kBytes, right + nibble * kStride + label));
            };
            const Bytes sum = (distances(0) + distances(1)) + (distances(2) + distances(3)) +
                              ((distances(4) + distances(5)) + (distances(6) + distances(7)));
            hn::StoreU(hn::Max(sum, hn::LoadU(kBytes, padding_ + label)), kBytes, costs + label);
        }
        const int count = range_.count(), width = codes_.right.width, first_right_x = x - range_.min;
        if (first_right_x >= count - 1 && first_right_x < width) return;
        std::fill(costs, costs + std::clamp(first_right_x - width + 1, 0, count), kNeutralCensusCost);
        std::fill(costs + std::clamp(first_right_x + 1, 0, count), costs + count, kNeutralCensusCost);
    }

private:
    static constexpr int kNibbles = kCensusBits / 4;
    static constexpr int kLongestRun = 416;
    static constexpr std::ptrdiff_t kStride = kLongestRun + volume_pitch(kMaxDisparityCount);

    HWY_NOINLINE void split_run(int begin) {
        run_end_ = std::min(begin + kLongestRun, end_);
        const int length = round_up(run_end_ - begin, 32) + pitch_;
        const int last = run_end_ - 1 - range_.min, stop = std::min(last + 1, length);
        const CensusCode* right = right_;
        for (int i = std::max(last + 1 - codes_.right.width, 0); i < stop; ++i) backward_codes_[i] = right[last - i];
        for (int i = 0; i < length; ++i) {
            for (int nibble = 0; nibble < kNibbles; ++nibble) {
                planes_[nibble * kStride + i] = backward_codes_[i] >> 4 * nibble & 15;
            }
        }
    }

    EyePair<CensusCode> codes_;
    DisparityRange range_;
    int pitch_;
    const CensusCode* left_ = nullptr;
    const CensusCode* right_ = nullptr;
    int end_ = 0;
    int run_end_ = 0;
    CensusCode backward_codes_[kStride] = {};
    std::uint8_t planes_[kNibbles * kStride] = {};
    /// 0 for each real label, and the highest cost for the others.
    std::uint8_t padding_[volume_pitch(kMaxDisparityCount)] = {};
};

}  // namespace midview::labels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
