// Belief propagation on the CPU. Vectors run along a pixel's labels. Each thread sweeps down a band of a level and runs
// all iterations at once, each one row behind the previous, so it holds only a few rows of messages.
#include <algorithm>
#include <vector>

#include "core/device.hpp"
#include "stereo/bp/problem.hpp"
#include "stereo/cost/simd_targets.hpp"
#include "stereo/subpixel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stereo/bp/solve_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace midview::bp::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::uint8_t, CostRows::kOverrun> kBytes;
constexpr hn::CappedTag<std::int16_t, CostRows::kOverrun> kWords;
constexpr hn::Rebind<std::uint8_t, std::remove_const_t<decltype(kWords)>> kNarrowWords;
using Words = hn::Vec<decltype(kWords)>;

constexpr std::uint8_t kZeros[kMaxDisparityCount] = {};

Words widen(const std::uint8_t* costs) {
    return hn::PromoteTo(kWords, hn::LoadU(kNarrowWords, costs));
}

/// Stores `cost(label)` for every label, and returns their minimum in every lane.
template <class LabelCost>
HWY_INLINE Words tabulate(int labels, std::int16_t* costs, LabelCost cost) {
    Words lowest = hn::Set(kWords, INT16_MAX);
    for (int label = 0; label < labels; label += hn::Lanes(kWords)) {
        const Words value = cost(label);
        hn::Store(value, kWords, costs + label);
        lowest = hn::Min(lowest, value);
    }
    return hn::MinOfLanes(kWords, lowest);
}

/// Stores `cost(label)` minus the minimum over all labels, truncated at kMaxCost.
template <class LabelCost>
HWY_INLINE void normalise(int labels, std::uint8_t* result, LabelCost cost) {
    HWY_ALIGN std::int16_t costs[kMaxDisparityCount];
    const Words lowest = tabulate(labels, costs, cost);
    for (int label = 0; label < labels; label += hn::Lanes(kWords)) {
        hn::StoreU(hn::DemoteTo(kNarrowWords, hn::Sub(hn::Load(kWords, costs + label), lowest)), kNarrowWords,
                   result + label);
    }
}

/// Computes one row of the finest level's data costs.
void compute_costs(const Problem& problem, const CostRows& rows, int y, int labels, std::uint8_t* result) {
    constexpr int kRun = 256;
    constexpr int kBatch = 16;
    std::int16_t costs[kBatch][kRun + CostRows::kOverrun];
    for (int x = 0; x < problem.map.width; x += kRun) {
        const int count = std::min(kRun, problem.map.width - x);
        for (int first = 0; first < labels; first += kBatch) {
            for (int i = 0; i < kBatch; ++i) {
                const int disparity = problem.range.min + first + i;
                if (disparity <= problem.range.max) {
                    rows.compute(y, x, x - disparity, count, costs[i]);
                } else {
                    std::fill_n(costs[i], count, problem.images.limit);
                }
            }
            for (int column = 0; column < count; ++column) {
                for (int i = 0; i < kBatch; ++i) result[(x + column) * labels + first + i] = costs[i][column];
            }
        }
    }
}

/// Computes one row of a level's data costs from the one or two rows of its children.
void coarsen(const Volume& children, const Volume& coarse, int y) {
    for (int x = 0; x < coarse.size.width; ++x) {
        const auto child = [&](int column, int row) {
            const bool exists = 2 * x + column < children.size.width && row < children.size.height;
            return exists ? children.at(2 * x + column, row) : kZeros;
        };
        const std::uint8_t* const four[] = {child(0, 0), child(1, 0), child(0, 1), child(1, 1)};
        normalise(coarse.pixel_bytes, coarse.at(x, y), [&](int label) HWY_ATTR {
            return hn::Add(hn::Add(widen(four[0] + label), widen(four[1] + label)),
                           hn::Add(widen(four[2] + label), widen(four[3] + label)));
        });
    }
}

class BandSweep {
public:
    BandSweep(const Problem& problem, const VolumePyramid& pyramid, int level)
        : problem_(problem),
          data_(pyramid.data[level]),
          parent_(pyramid.messages[level + 1]),
          result_(pyramid.messages[level]),
          labels_(data_.pixel_bytes) {
        thread_local std::vector<std::uint8_t> storage;
        ring_ = {nullptr,
                 {data_.size.width, std::min(problem.settings.iterations + 3, data_.size.height)},
                 kDirections * labels_};
        if (storage.size() < ring_.total_bytes()) storage.resize(ring_.total_bytes());
        ring_.bytes = storage.data();
        std::fill_n(&padded_[0][0][0], sizeof(padded_), kMaxCost);
    }

    /// Runs the rows from `first_y` to before `end_y`. Bands do not communicate, so each repeats those updates of its
    /// neighbours that can affect it.
    void run(int first_y, int end_y) {
        const int iterations = problem_.settings.iterations;
        const int top = first_y - iterations;
        for (int step = top - 2; step < end_y + iterations; ++step) {
            if (has_row(step + 1)) copy_parent_messages(step + 1);
            for (int t = 0; t < iterations && step - t >= top + t; ++t) {
                if (has_row(step - t)) update_row(step - t, step & 1);
            }
            if (step - iterations >= first_y) finish_row(step - iterations);
        }
    }

private:
    /// The margin around a message is wider than the distance of any pass in write_messages().
    static constexpr int kMargin = 128;

    bool has_row(int y) const { return y >= 0 && y < data_.size.height; }
    std::uint8_t* messages_from(int x, int y) const { return ring_.at(x, y % ring_.size.height); }

    void copy_parent_messages(int y) const {
        std::uint8_t* sent = messages_from(0, y);
        for (int x = 0; x < data_.size.width; ++x, sent += ring_.pixel_bytes) {
            if (parent_.bytes) {
                std::copy_n(parent_.at(x / 2, y / 2), ring_.pixel_bytes, sent);
            } else {
                std::fill_n(sent, ring_.pixel_bytes, 0);
            }
        }
    }

    /// Leaves the pixel's incoming messages in `received_` and its beliefs in `beliefs_`. Returns the lowest belief.
    HWY_INLINE Words gather(int x, int y) {
        const std::uint8_t* in[kDirections];
        for (int direction = 0; direction < kDirections; ++direction) {
            const int from_x = x + step_x(direction);
            const int from_y = y + step_y(direction);
            const bool inside = from_x >= 0 && from_x < data_.size.width && has_row(from_y);
            received_[direction] = in[direction] =
                inside ? messages_from(from_x, from_y) + opposite(direction) * labels_ : kZeros;
        }
        return tabulate(labels_, beliefs_, [&, data = data_.at(x, y)](int label) HWY_ATTR {
            return hn::Add(hn::Add(widen(data + label), hn::Add(widen(in[0] + label), widen(in[1] + label))),
                           hn::Add(widen(in[2] + label), widen(in[3] + label)));
        });
    }

    void update_row(int y, int first_x) {
        for (int x = first_x; x < data_.size.width; x += 2) {
            gather(x, y);
            for (int direction = 0; direction < kDirections; ++direction) {
                normalise(labels_, padded_[0][direction] + kMargin, [&, in = received_[direction]](int label) HWY_ATTR {
                    return hn::Sub(hn::Load(kWords, beliefs_ + label), widen(in + label));
                });
            }
            write_messages(messages_from(x, y));
        }
    }

    /// Writes the lower envelope of each message in `padded_` (the min-convolution with the smoothness cost). Each pass
    /// doubles the distance in labels that the envelope covers.
    void write_messages(std::uint8_t* messages) {
        const int labels = labels_;
        const int farthest = reach(problem_.settings);
        const auto limit = hn::Set(kBytes, problem_.settings.smoothness_limit);
        for (int distance = 1, from = 0;; distance *= 2, from ^= 1) {
            const bool last = 2 * distance > farthest;
            const auto rise = hn::Set(kBytes, distance * problem_.settings.smoothness);
            for (int direction = 0; direction < kDirections; ++direction) {
                const std::uint8_t* in = padded_[from][direction] + kMargin;
                std::uint8_t* out = last ? messages + direction * labels : padded_[from ^ 1][direction] + kMargin;
                for (int i = 0; i < labels; i += hn::Lanes(kBytes)) {
                    const auto beside =
                        hn::Min(hn::LoadU(kBytes, in + i - distance), hn::LoadU(kBytes, in + i + distance));
                    hn::StoreU(hn::Min(hn::Min(hn::Load(kBytes, in + i), limit), hn::SaturatedAdd(beside, rise)),
                               kBytes, out + i);
                }
            }
            if (last) return;
        }
    }

    void finish_row(int y) {
        if (result_.bytes)
            return void(std::copy_n(messages_from(0, y), data_.size.width * ring_.pixel_bytes, result_.at(0, y)));
        for (int x = 0; x < data_.size.width; ++x) {
            const Words lowest = gather(x, y);
            int label = 0;
            while (hn::AllFalse(kWords, hn::Eq(hn::Load(kWords, beliefs_ + label), lowest))) label += hn::Lanes(kWords);
            label += hn::FindFirstTrue(kWords, hn::Eq(hn::Load(kWords, beliefs_ + label), lowest));
            int disparity = (problem_.range.min + label) * kSubpixels;
            if (problem_.settings.subpixel && label > 0 && label < problem_.range.count() - 1) {
                disparity += subpixel_offset(beliefs_[label - 1], beliefs_[label], beliefs_[label + 1]);
            }
            problem_.map(x, y) = Disparity(disparity);
        }
    }

    const Problem& problem_;
    const Volume data_;
    const Volume parent_;
    const Volume result_;  ///< The finest level has null bytes here, because its result is the map.
    const int labels_;
    Volume ring_;  ///< A ring buffer of the messages that the rows in progress have sent.
    const std::uint8_t* received_[kDirections] = {};
    HWY_ALIGN std::int16_t beliefs_[kMaxDisparityCount];
    HWY_ALIGN std::uint8_t padded_[2][kDirections][kMargin + kMaxDisparityCount + kMargin];
};

void sweep_band(const Problem& problem, const VolumePyramid& pyramid, int level, int first_y, int end_y) {
    BandSweep(problem, pyramid, level).run(first_y, end_y);
}

}  // namespace
}  // namespace midview::bp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace midview::bp {
namespace {

HWY_EXPORT(compute_costs);
HWY_EXPORT(coarsen);
HWY_EXPORT(sweep_band);

VolumePyramid lay_out(std::byte* storage, Size size, int disparities, const BpSettings& settings) {
    return {storage, size, round_up(disparities, CostRows::kOverrun), settings.levels, false};
}

/// Computes a level's data costs. Those of level 0 are not stored yet when level 1 needs them, so level 1 computes its
/// children's rows as it goes.
void compute_data_term(const Problem& problem, const CostRows& costs, const VolumePyramid& pyramid, int level) {
    const Volume& data = pyramid.data[level];
    const auto compute_row = [&](int y, std::uint8_t* row) {
        HWY_DYNAMIC_DISPATCH(compute_costs)(problem, costs, y, data.pixel_bytes, row);
    };
    parallel_for(data.size.height, [&](int begin, int end) {
        for (int y = begin; y < end; ++y) {
            if (level == 0) {
                compute_row(y, data.at(0, y));
                continue;
            }
            const Volume& finer = pyramid.data[level - 1];
            Volume children{
                finer.at(0, 2 * y), {finer.size.width, std::min(2, finer.size.height - 2 * y)}, data.pixel_bytes};
            if (level == 1) {
                thread_local std::vector<std::uint8_t> storage;
                storage.resize(children.total_bytes());
                children.bytes = storage.data();
                for (int row = 0; row < children.size.height; ++row) compute_row(2 * y + row, children.at(0, row));
            }
            HWY_DYNAMIC_DISPATCH(coarsen)(children, data, y);
        }
    });
}

void sweep(const Problem& problem, const VolumePyramid& pyramid, int level) {
    const int height = pyramid.data[level].size.height;
    const int bands = std::clamp(height / (2 * problem.settings.iterations), 1, thread_count());
    parallel_for(bands, [&](int begin, int end) {
        HWY_DYNAMIC_DISPATCH(sweep_band)(problem, pyramid, level, begin * height / bands, end * height / bands);
    });
}

}  // namespace

std::size_t bytes_on_cpu(Size size, int disparities, const BpSettings& settings) {
    return lay_out(nullptr, size, disparities, settings).total_bytes;
}

void solve_on_cpu(const Problem& problem, const CostRows& costs, std::byte* storage) {
    const VolumePyramid pyramid = lay_out(storage, problem.map.size(), problem.range.count(), problem.settings);
    const int levels = problem.settings.levels;
    for (int level = 1; level < levels; ++level) compute_data_term(problem, costs, pyramid, level);
    for (int level = levels - 1; level > 0; --level) sweep(problem, pyramid, level);
    compute_data_term(problem, costs, pyramid, 0);
    sweep(problem, pyramid, 0);
}

}  // namespace midview::bp
#endif
