// SGM on the CPU. Moving a volume through memory takes longer than computing it, so little is stored:
//
//   1. The paths that cross rows, except the downward one, are summed into a volume, with a group of neighbouring lines
//      in each task. With four paths that leaves only the upward one, whose costs fit in bytes.
//   2. A checkpoint pass saves the downward path's costs at the top of each band of rows.
//   3. Each thread sweeps down a band. It runs the downward path and the two along each row, and winner-take-all while
//      the row is still in the cache.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/device.hpp"
#include "stereo/cost/simd_targets.hpp"
#include "stereo/sgm/engines.hpp"

#ifndef MIDVIEW_SGM_CPU_JOB
#define MIDVIEW_SGM_CPU_JOB
namespace midview::sgm {

/// The first paths' numbers, as path_step() takes them.
constexpr int kRightwards = 0, kLeftwards = 1, kDownwards = 2, kUpwards = 3;

/// A view of the states of several paths. A state is the costs at the pixel that the path last reached, followed by a
/// guard. The guard's first and last bytes are 255, and stand for the labels past the range's ends.
struct PathStates {
    static constexpr int kGuard = 32;
    /// The place in the guard that holds the least of the costs.
    static constexpr int kLeast = kGuard / 2;

    static std::size_t bytes_needed(int count, int pitch) { return std::size_t(count) * (pitch + kGuard) + kGuard; }

    std::uint8_t* operator[](int index) const { return bytes + bytes_needed(index, pitch); }

    /// Makes all costs of some states equal, which is the same as having no predecessor.
    void restart(int begin, int end) const {
        if (begin == 0) bytes[kGuard - 1] = 255;
        for (int index = begin; index < end; ++index) {
            std::uint8_t* guard = std::fill_n((*this)[index], pitch, 0);
            std::fill_n(guard, kGuard, 255);
            guard[kLeast] = 0;
        }
    }

    std::uint8_t* bytes;
    int pitch;
};

struct CpuJob {
    ImageView<const Grey> grey;
    Config config;
    Winners winners;
    int pitch = 0;
    int bands = 0;
    std::byte* sums = nullptr;  ///< The volume of the paths from kUpwards on.
    PathStates downward{};      ///< One state for each band and column.
    CostVolume stored_costs{};  ///< The cells are null for census, whose costs are not stored.
    EyePair<CensusCode> codes{};
    std::array<std::uint8_t, 256> jump_penalties{};

    int first_row(int band) const { return grey.height * band / bands; }
    template <class Sum>
    Sum* sums_at(int x, int y) const {
        return CellVolume<Sum>{reinterpret_cast<Sum*>(sums), grey.width, pitch}.at(x, y);
    }
};

}  // namespace midview::sgm
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/sgm/cpu_engine.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stereo/cost/label_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace midview::sgm::HWY_NAMESPACE {
namespace {

using namespace labels::HWY_NAMESPACE;

constexpr int kTaskLines = 128;

/// The matching costs along a row: from the cost volume if there is one, and otherwise from the census codes.
class RowCosts {
public:
    explicit RowCosts(const CpuJob& job) : stored_(job.stored_costs), census_(job.codes, job.config.range) {}

    void start(int y, int end) {
        y_ = y;
        if (!stored_.cells) census_.start(y, end);
    }

    HWY_INLINE void compute(int x, std::uint8_t* costs) {
        if (!stored_.cells) return census_.compute(x, costs);
        std::copy_n(stored_.at(x, y_), stored_.pitch, costs);
    }

private:
    CostVolume stored_;
    int y_ = 0;
    CensusRun census_;
};

/// Advances paths of one direction to the pixels of one row.
class PathStep {
public:
    HWY_INLINE PathStep(const CpuJob& job, int path, int y)
        : p1_(hn::Set(kBytes, std::uint8_t(job.config.p1))),
          pitch_(job.pitch),
          grey_(job.grey.row(y)),
          previous_grey_(job.grey.row(clamp_index(y - path_step(path).y, job.grey.height))),
          step_x_(path_step(path).x),
          width_(job.grey.width),
          jump_penalties_(job.jump_penalties.data()) {}

    /// `match` holds the matching costs at column `x`. The two states may be the same.
    HWY_INLINE void advance(int x, const std::uint8_t* match, const std::uint8_t* from, std::uint8_t* to) const {
        const std::size_t pitch = pitch_, lanes = hn::Lanes(kBytes);
        // A path that has just entered the picture has equal costs, and any penalty will do.
        const int previous_x = unsigned(x - step_x_) < unsigned(width_) ? x - step_x_ : x;
        const Bytes p2 = hn::Set(kBytes, jump_penalties_[std::abs(grey_[x] - previous_grey_[previous_x])]);
        const Bytes least = hn::Set(kBytes, from[pitch + PathStates::kLeast]);
        Bytes below = hn::LoadU(kBytes, from - 1);
        Bytes lowest = hn::Set(kBytes, 255);
        for (std::size_t label = 0; label < pitch; label += lanes) {
            const Bytes beside = hn::SaturatedAdd(hn::Min(below, hn::LoadU(kBytes, from + label + 1)), p1_);
            const Bytes costs = hn::Min(hn::Min(hn::LoadU(kBytes, from + label), beside) - least, p2) +
                                hn::LoadU(kBytes, match + label);
            below = hn::LoadU(kBytes, from + label + lanes - 1);
            hn::StoreU(costs, kBytes, to + label);
            lowest = hn::Min(lowest, costs);
        }
        to[pitch + PathStates::kLeast] = std::uint8_t(least_lane(lowest));
    }

private:
    Bytes p1_;
    int pitch_;
    const Grey* grey_;
    const Grey* previous_grey_;
    int step_x_;
    int width_;
    const std::uint8_t* jump_penalties_;
};

/// Adds one path to the volume, over kTaskLines neighbouring lines. Line n is at column n + step.x * (rows walked /
/// |step.y|). With a step of two rows, a line holds two interleaved paths.
template <class Sum>
void aggregate_lines(const CpuJob& job, int path, int first_line) {
    const Step step = path_step(path);
    const int rows_per_step = std::abs(step.y), pitch = job.pitch;
    std::uint8_t* match = scratch_memory(pitch + PathStates::bytes_needed(kTaskLines * rows_per_step, pitch));
    const PathStates states{match + pitch, pitch};
    states.restart(0, kTaskLines * rows_per_step);
    RowCosts costs(job);
    for (int walked = 0; walked < job.grey.height; ++walked) {
        const int y = step.y > 0 ? walked : job.grey.height - 1 - walked;
        const int first_x = first_line + step.x * (walked / rows_per_step);
        const int begin = std::max(first_x, 0), end = std::min(first_x + kTaskLines, job.grey.width);
        costs.start(y, end);
        const PathStep onwards(job, path, y);
        for (int x = begin; x < end; ++x) {
            std::uint8_t* state = states[(x - first_x) * rows_per_step + (walked & (rows_per_step - 1))];
            costs.compute(x, match);
            onwards.advance(x, match, state, state);
            Sum* sums = job.sums_at<Sum>(x, y);
            if constexpr (sizeof(Sum) == 1) {
                for (int label = 0; label < pitch; label += int(hn::Lanes(kBytes))) {
                    hn::Stream(hn::Load(kBytes, state + label), kBytes, sums + label);
                }
            } else {
                for (int label = 0; label < pitch; label += int(hn::Lanes(kWords))) {
                    const Words own = load_words(state + label);
                    hn::Store(path == kUpwards ? own : own + load_words(sums + label), kWords, sums + label);
                }
            }
        }
    }
    hwy::FlushStream();
}

/// Runs the downward path over some columns as far as the last band, and leaves each band the states above it.
void save_checkpoints(const CpuJob& job, int begin, int end) {
    const int width = job.grey.width;
    const PathStates states = job.downward;
    std::uint8_t* match = scratch_memory(job.pitch);
    RowCosts costs(job);
    for (int band = 1; band < job.bands; ++band) {
        for (int y = job.first_row(band - 1); y < job.first_row(band); ++y) {
            costs.start(y, end);
            const PathStep down(job, kDownwards, y);
            const int from = (y == job.first_row(band - 1) ? band - 1 : band) * width;
            for (int x = begin; x < end; ++x) {
                costs.compute(x, match);
                down.advance(x, match, states[from + x], states[band * width + x]);
            }
        }
    }
}

HWY_INLINE Key least_key(const std::uint16_t* sums, int begin, int end) {
    Key least = kNoKey;
    for (int label = begin; label < end; ++label) least = std::min(least, make_key(sums[label], label));
    return least;
}

/// Adds up a pixel's paths into `sums`, and returns its disparity by winner-take-all.
template <class Sum>
HWY_INLINE Disparity select_winner(const CpuJob& job, const std::array<const std::uint8_t*, 3>& states,
                                   const Sum* stored, std::uint16_t* HWY_RESTRICT sums) {
    const Config& config = job.config;
    const int pitch = job.pitch, lanes = int(hn::Lanes(kWords));
    WinnerTakeAll least;
    for (int label = 0; label < pitch; label += lanes) {
        const Words sum = (load_words(states[0] + label) + load_words(states[1] + label)) +
                          (load_words(states[2] + label) + load_words(stored + label));
        hn::Store(sum, kWords, sums + label);
        least.add(sum);
    }
    const int label = least.label();
    const Key winner = make_key(sums[label], label);
    if (config.uniqueness > 0) {
        const Key runner_up = std::min(least_key(sums, 0, label - 1), least_key(sums, label + 2, config.range.count()));
        if (!config.is_unique(winner, sum_of(runner_up))) return kUnknownDisparity;
    }
    return config.disparity_of(winner, [&](int at) { return sums[at]; });
}

/// Lowers the keys of the right pixels that a left pixel's labels lead to.
HWY_INLINE void offer_to_right(const std::uint16_t* HWY_RESTRICT sums, int count, Key* HWY_RESTRICT keys) {
    for (int label = 0; label < count; ++label) keys[label] = std::min(keys[label], make_key(sums[label], label));
}

template <class T>
HWY_INLINE void prefetch(const T* values, int count) {
    constexpr int kCacheLine = 64;
    for (int i = 0; i < count; i += kCacheLine / sizeof(T)) __builtin_prefetch(values + i, 0, 2);
}

/// A path that the settings leave out keeps its first state, and so adds nothing.
template <class Sum>
void sweep_band(const CpuJob& job, int band) {
    const int width = job.grey.width, pitch = job.pitch, paths = job.config.paths, count = job.config.range.count();
    const std::size_t row_cells = std::size_t(width) * pitch;
    std::uint8_t* memory = scratch_memory(2 * pitch + row_cells + PathStates::bytes_needed(width + 2, pitch));
    auto* sums = reinterpret_cast<std::uint16_t*>(memory);
    const CostVolume match{memory + 2 * pitch, width, pitch};
    // State 0 stays as it starts. The rightward path's state at each pixel follows, and then the leftward path's.
    const PathStates states{match.cells + row_cells, pitch};
    states.restart(0, width + 2);
    const PathStates from_above{job.downward[band * width] - PathStates::kGuard, pitch};
    std::uint8_t* leftward = states[width + 1];
    RowCosts costs(job);
    std::vector<Key> backward_keys;

    for (int y = job.first_row(band); y < job.first_row(band + 1); ++y) {
        costs.start(y, width);
        const PathStep right(job, kRightwards, y), left(job, kLeftwards, y), down(job, kDownwards, y);
        for (int x = 0; x < width; ++x) {
            std::uint8_t* downward = from_above[x];
            costs.compute(x, match.at(x, 0));
            // The stored sums come from main memory, and have arrived by the time that the way back needs them.
            if (paths > kUpwards) prefetch(job.sums_at<Sum>(x, y), pitch);
            right.advance(x, match.at(x, 0), states[x], states[x + 1]);
            if (paths > kDownwards) down.advance(x, match.at(x, 0), downward, downward);
        }
        const bool wants_right = !job.winners.right_keys.empty();
        if (wants_right) backward_keys.assign(width + count, kNoKey);
        states.restart(width + 1, width + 2);
        for (int x = width - 1; x >= 0; --x) {
            if (paths > kLeftwards) left.advance(x, match.at(x, 0), leftward, leftward);
            const Sum* stored = paths > kUpwards ? job.sums_at<Sum>(x, y) : reinterpret_cast<const Sum*>(states[0]);
            job.winners.left(x, y) = select_winner(job, {states[x + 1], leftward, from_above[x]}, stored, sums);
            if (wants_right) offer_to_right(sums, count, &backward_keys[width - 1 - x]);
        }
        for (int x = 0; x < width && wants_right; ++x) {
            const int index = width - 1 - x - job.config.range.min;
            if (index >= 0 && index < width + count) job.winners.right_keys(x, y) = backward_keys[index];
        }
    }
}

template <class Sum>
void run_passes(const CpuJob& job) {
    const auto for_each_task = [](int count, const auto& run) {
        parallel_for(count, [&](int begin, int end) {
            for (int task = begin; task < end; ++task) run(task);
        });
    };
    const int width = job.grey.width;
    for (int path = kUpwards; path < job.config.paths; ++path) {
        const Step step = path_step(path);
        const int drift = step.x * ((job.grey.height - 1) / std::abs(step.y));
        for_each_task(ceil_div(width + std::abs(drift), kTaskLines),
                      [&](int task) { aggregate_lines<Sum>(job, path, task * kTaskLines - std::max(drift, 0)); });
    }
    job.downward.restart(0, job.bands * width);
    if (job.config.paths > kDownwards) {
        for_each_task(ceil_div(width, kTaskLines), [&](int task) {
            save_checkpoints(job, task * kTaskLines, std::min((task + 1) * kTaskLines, width));
        });
    }
    for_each_task(job.bands, [&](int band) { sweep_band<Sum>(job, band); });
}

void run_job(const CpuJob& job) {
    job.config.paths > kUpwards + 1 ? run_passes<std::uint16_t>(job) : run_passes<std::uint8_t>(job);
}

}  // namespace
}  // namespace midview::sgm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace midview::sgm {
namespace {

int band_count(Size size) {
    constexpr int kFewestRows = 4;
    return std::clamp(size.height / kFewestRows, 1, thread_count());
}

std::size_t checkpoint_bytes(Size size, int disparities) {
    return PathStates::bytes_needed(band_count(size) * size.width, volume_pitch(disparities));
}

}  // namespace

HWY_EXPORT(run_job);

void CpuEngine::match(const MatchTask& task, const Config& config, const Winners& winners) {
    const Device cpu = Device::cpu();
    const Size size = task.grey.size();
    const int count = task.range.count();
    CpuJob job{task.grey.left, config, winners, volume_pitch(count), band_count(size)};
    for (int step = 0; step < 256; ++step) job.jump_penalties[step] = std::uint8_t(config.jump_penalty(step));
    if (task.cost == Cost::census) {
        job.codes = prepare_cost_images(cpu, task, kNoTruncation, census_).census;
    } else {
        job.stored_costs = make_volume<std::uint8_t>(cpu, costs_, size, count);
        compute_sad_costs(cpu, task, config.sad_window, make_volume<std::uint16_t>(cpu, sums_, size, count),
                          job.stored_costs);
    }
    const std::size_t cell_bytes = std::clamp(config.paths - kUpwards, 0, 2);
    sums_.reserve(Memory::host, volume_cells(size, count) * cell_bytes);
    checkpoints_.reserve(Memory::host, checkpoint_bytes(size, count));
    job.sums = sums_.data();
    job.downward = {reinterpret_cast<std::uint8_t*>(checkpoints_.data()), job.pitch};
    HWY_DYNAMIC_DISPATCH(run_job)(job);
}

std::size_t CpuEngine::bytes_needed(Size size, int disparities, Cost cost) {
    return volume_cells(size, disparities) * (cost == Cost::census ? 2 : 3) + checkpoint_bytes(size, disparities) +
           census_bytes(size, cost);
}

}  // namespace midview::sgm
#endif
