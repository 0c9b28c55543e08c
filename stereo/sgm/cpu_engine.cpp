// SGM on the CPU. Paths that cross rows are aggregated into a volume of sums, with a group of neighbouring lines in
// each task. The two paths along a row go last, and winner-take-all runs while the row is still in the cache.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/device.hpp"
#include "stereo/cost/simd_targets.hpp"
#include "stereo/sgm/engines.hpp"

#ifndef MIDVIEW_SGM_CPU_JOB
#define MIDVIEW_SGM_CPU_JOB
namespace midview::sgm {

constexpr int kCodeBytes = sizeof(CensusCode);

struct CpuJob {
    ImageView<const Grey> grey;
    Config config;
    Winners winners;
    SumVolume sums;
    CostVolume stored_costs;  ///< The cells are null for census, whose costs are not stored.
    ImageView<const CensusCode> left_codes;
    /// The right eye's codes, with one row for each of their bytes. The rows run backwards, so the labels of the left
    /// pixel x are consecutive from column width - 1 - x.
    ImageView<const std::uint8_t> right_planes;
    std::array<std::uint8_t, 256> jump_penalties;
};

}  // namespace midview::sgm
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/sgm/cpu_engine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace midview::sgm::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::uint8_t, 32> kBytes;
constexpr hn::CappedTag<std::uint16_t, 16> kWords;
constexpr hn::Rebind<std::uint8_t, decltype(kWords)> kNarrowWords;
constexpr int kTaskLines = 32;

/// Returns a pixel's matching costs. They come from the cost volume if there is one, and are otherwise computed into
/// `scratch`.
HWY_INLINE const std::uint8_t* costs_at(const CpuJob& job, int x, int y, std::uint8_t* HWY_RESTRICT scratch) {
    if (job.stored_costs.cells) return job.stored_costs.at(x, y);
    const int width = job.grey.width;
    const int pitch = job.sums.pitch;
    const CensusCode left = job.left_codes(x, y);
    const std::uint8_t* right = job.right_planes.row(kCodeBytes * y) + width - 1 - x;
    const std::ptrdiff_t plane = job.right_planes.stride;
    for (int label = 0; label < pitch; label += int(hn::Lanes(kBytes))) {
        const auto bits = [&](int byte) HWY_ATTR {
            const auto own = hn::Set(kBytes, std::uint8_t(left >> 8 * byte));
            return hn::PopulationCount(own ^ hn::LoadU(kBytes, right + byte * plane + label));
        };
        hn::StoreU(bits(0) + bits(1) + bits(2) + bits(3), kBytes, scratch + label);
    }
    const int count = job.config.range.count();
    const int first_right_x = x - job.config.range.min;
    std::fill(scratch, scratch + std::clamp(first_right_x - width + 1, 0, count), kNeutralCensusCost);
    std::fill(scratch + std::clamp(first_right_x + 1, 0, count), scratch + count, kNeutralCensusCost);
    std::fill(scratch + count, scratch + pitch, kMaxVolumeCost);
    return scratch;
}

/// One path's costs at the pixel that it last reached. All costs start equal, which is the same as having no
/// predecessor.
class Path {
public:
    explicit Path(int pitch) : pitch_(pitch), storage_(2 * pitch + 3 * kGuard, 255) { restart(); }

    void restart() {
        std::fill_n(costs(side_), pitch_, 0);
        least_ = 0;
    }

    /// Advances to a pixel whose matching costs are `match`. It sets `sums` to the path's new costs, plus `earlier`
    /// unless that is null.
    HWY_INLINE void advance(const std::uint8_t* match, int p1, int p2, const std::uint16_t* earlier,
                            std::uint16_t* sums) {
        const std::uint8_t* previous = costs(side_);
        std::uint8_t* now = costs(side_ ^= 1);
        const int pitch = pitch_;
        const auto least = hn::Set(kBytes, least_);
        const auto step = hn::Set(kBytes, std::uint8_t(p1));
        const auto jump = hn::SaturatedAdd(least, hn::Set(kBytes, std::uint8_t(p2)));
        for (int label = 0; label < pitch; label += int(hn::Lanes(kBytes))) {
            const auto beside =
                hn::Min(hn::LoadU(kBytes, previous + label - 1), hn::LoadU(kBytes, previous + label + 1));
            const auto best =
                hn::Min(hn::Min(hn::LoadU(kBytes, previous + label), jump), hn::SaturatedAdd(beside, step));
            hn::StoreU(best - least + hn::LoadU(kBytes, match + label), kBytes, now + label);
        }
        auto lowest = hn::Set(kWords, 255);
        for (int label = 0; label < pitch; label += int(hn::Lanes(kWords))) {
            const auto own = hn::PromoteTo(kWords, hn::LoadU(kNarrowWords, now + label));
            lowest = hn::Min(lowest, own);
            hn::StoreU(earlier ? own + hn::LoadU(kWords, earlier + label) : own, kWords, sums + label);
        }
        least_ = std::uint8_t(hn::GetLane(hn::MinOfLanes(kWords, lowest)));
    }

private:
    /// The number of bytes of 255 around each of the two cost arrays. They stand for the labels past the range's ends.
    static constexpr int kGuard = 32;

    std::uint8_t* costs(int side) { return storage_.data() + kGuard + side * (pitch_ + kGuard); }

    int pitch_;
    std::vector<std::uint8_t> storage_;
    int side_ = 0;
    std::uint8_t least_ = 0;
};

HWY_INLINE int jump_penalty(const CpuJob& job, int x, int y, Step step) {
    return job.jump_penalties[std::abs(job.grey(x, y) - job.grey.clamped(x - step.x, y - step.y))];
}

/// Aggregates one path over kTaskLines neighbouring lines. Line n is at column n + step.x * (rows walked / |step.y|).
/// With a step of two rows, a line holds two interleaved paths.
void aggregate_lines(const CpuJob& job, Step step, bool adds, int first_line) {
    const int rows_per_step = std::abs(step.y);
    std::vector<Path> paths(std::size_t(kTaskLines) * rows_per_step, Path(job.sums.pitch));
    std::vector<std::uint8_t> scratch(job.sums.pitch);
    for (int walked = 0; walked < job.grey.height; ++walked) {
        const int y = step.y > 0 ? walked : job.grey.height - 1 - walked;
        const int first_x = first_line + step.x * (walked / rows_per_step);
        for (int x = std::max(first_x, 0); x < std::min(first_x + kTaskLines, job.grey.width); ++x) {
            std::uint16_t* sums = job.sums.at(x, y);
            paths[(x - first_x) * rows_per_step + walked % rows_per_step].advance(
                costs_at(job, x, y, scratch.data()), job.config.p1, jump_penalty(job, x, y, step),
                adds ? sums : nullptr, sums);
        }
    }
}

HWY_INLINE Key least_key(const std::uint16_t* sums, int begin, int end) {
    Key least = kNoKey;
    for (int label = begin; label < end; ++label) least = std::min(least, make_key(sums[label], label));
    return least;
}

/// Writes one row of winners. `backward_keys` is scratch memory, indexed like the right planes.
void winner_take_all(const CpuJob& job, SumVolume row_sums, int y, std::vector<Key>& backward_keys) {
    const Config& config = job.config;
    const int width = job.grey.width;
    const int count = config.range.count();
    for (int x = 0; x < width; ++x) {
        const std::uint16_t* sums = row_sums.at(x, 0);
        const Key winner = least_key(sums, 0, count);
        const int label = label_of(winner);
        const bool unique =
            config.uniqueness == 0 ||
            config.is_unique(winner,
                             sum_of(std::min(least_key(sums, 0, label - 1), least_key(sums, label + 2, count))));
        job.winners.left(x, y) =
            unique ? config.disparity_of(winner, [&](int at) { return sums[at]; }) : kUnknownDisparity;
    }
    if (job.winners.right_keys.empty()) return;
    backward_keys.assign(width + count, kNoKey);
    for (int x = 0; x < width; ++x) {
        const std::uint16_t* sums = row_sums.at(x, 0);
        Key* keys = &backward_keys[width - 1 - x];
        for (int label = 0; label < count; ++label) keys[label] = std::min(keys[label], make_key(sums[label], label));
    }
    for (int x = 0; x < width; ++x) {
        const int index = width - 1 - x - config.range.min;
        if (index >= 0 && index < width + count) job.winners.right_keys(x, y) = backward_keys[index];
    }
}

void finish_rows(const CpuJob& job, int begin, int end) {
    const int width = job.grey.width;
    const int pitch = job.sums.pitch;
    // Each thread keeps these buffers, because allocating a megabyte for every task would take longer than its rows.
    thread_local std::vector<std::uint8_t> scratch;
    thread_local std::vector<std::uint16_t> sums;
    thread_local std::vector<Key> backward_keys;
    scratch.resize(std::size_t(width) * pitch);
    sums.resize(scratch.size());
    const SumVolume row_sums{sums.data(), width, pitch};
    Path path(pitch);
    for (int y = begin; y < end; ++y) {
        path.restart();
        for (int x = 0; x < width; ++x) {
            path.advance(costs_at(job, x, y, &scratch[std::size_t(x) * pitch]), job.config.p1,
                         jump_penalty(job, x, y, path_step(0)), job.config.paths > 2 ? job.sums.at(x, y) : nullptr,
                         row_sums.at(x, 0));
        }
        const std::uint8_t* row_costs = job.stored_costs.cells ? job.stored_costs.at(0, y) : scratch.data();
        path.restart();
        for (int x = width - 1; x >= 0 && job.config.paths > 1; --x) {
            path.advance(row_costs + std::ptrdiff_t(x) * pitch, job.config.p1, jump_penalty(job, x, y, path_step(1)),
                         row_sums.at(x, 0), row_sums.at(x, 0));
        }
        winner_take_all(job, row_sums, y, backward_keys);
    }
}

void run_job(const CpuJob& job) {
    for (int path = 2; path < job.config.paths; ++path) {
        const Step step = path_step(path);
        const int drift = step.x * ((job.grey.height - 1) / std::abs(step.y));
        parallel_for(ceil_div(job.grey.width + std::abs(drift), kTaskLines), [&](int begin, int end) {
            for (int task = begin; task < end; ++task) {
                aggregate_lines(job, step, path > 2, task * kTaskLines - std::max(drift, 0));
            }
        });
    }
    parallel_for(job.grey.height, [&](int begin, int end) { finish_rows(job, begin, end); });
}

}  // namespace midview::sgm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace midview::sgm {
namespace {

void split_into_planes(ImageView<const CensusCode> codes, int min_disparity, ImageView<std::uint8_t> planes) {
    parallel_for(codes.height, [&](int begin, int end) {
        for (int y = begin; y < end; ++y) {
            for (int column = 0; column < planes.width; ++column) {
                const CensusCode code = codes.clamped(codes.width - 1 - column - min_disparity, y);
                for (int byte = 0; byte < kCodeBytes; ++byte) planes(column, kCodeBytes * y + byte) = code >> 8 * byte;
            }
        }
    });
}

}  // namespace

HWY_EXPORT(run_job);

void CpuEngine::match(const MatchTask& task, const Config& config, const Winners& winners) {
    const Device cpu = Device::cpu();
    const Size size = task.grey.size();
    const int count = task.range.count();
    CpuJob job{task.grey.left, config, winners, make_volume<std::uint16_t>(cpu, sums_, size, count), {}, {}, {}, {}};
    for (int step = 0; step < 256; ++step) job.jump_penalties[step] = std::uint8_t(config.jump_penalty(step));
    if (task.cost == Cost::census) {
        const EyePair<CensusCode> codes = prepare_cost_images(cpu, task, kNoTruncation, census_).census;
        split_into_planes(codes.right, task.range.min,
                          right_planes_.resize(cpu, {size.width + job.sums.pitch, kCodeBytes * size.height}));
        job.left_codes = codes.left;
        job.right_planes = right_planes_;
    } else {
        job.stored_costs = make_volume<std::uint8_t>(cpu, costs_, size, count);
        compute_sad_costs(cpu, task, config.sad_window, job.sums, job.stored_costs);
    }
    HWY_DYNAMIC_DISPATCH(run_job)(job);
}

std::size_t CpuEngine::bytes_needed(Size size, int disparities, Cost cost) {
    return volume_cells(size, disparities) * (cost == Cost::census ? 2 : 3) + 3 * sizeof(CensusCode) * size.area();
}

}  // namespace midview::sgm
#endif
