#include "media/read/sync.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <span>

#include "media/read/thumbnailer.hpp"
#include "vision/flow/tracker.hpp"

namespace midview {
namespace {

constexpr int kThumbnailSide = 192;
constexpr int kSamplesPerCellSide = 4;
constexpr int kBands = 6;
constexpr int kFewestFrames = 12;

/// A value for each frame and each horizontal band of an eye. Both eyes see about the same things in a band, whatever
/// their disparity.
using Bands = std::array<float, kBands>;
using Series = std::vector<Bands>;

/// Measures how one eye's picture changes from frame to frame.
class MotionRecorder {
public:
    explicit MotionRecorder(const Device& device) : thumbnailer_(device) {}

    void add(const Eye& eye) {
        const Size size = eye.lattice.size;
        const int factor = ceil_div(std::max(size.width, size.height), kThumbnailSide);
        const Size small{std::max(size.width / factor, kBands), std::max(size.height / factor, kBands)};
        std::swap(thumbnail_, previous_);
        thumbnailer_.shrink(eye, std::min(factor, kSamplesPerCellSide), thumbnail_.resize(Memory::host, small));
        tracks_ = tracker_.track(thumbnail_, tracks_);
        if (previous_.size() != small) return;

        const MotionField flow = tracks_.field();
        const auto tracked = [&](int x, int y) { return flow.age(x, y) > 0; };
        horizontal.push_back(
            band_means([&](int x, int y) { return float(flow.motion(x, y).x) / kMotionSteps; }, tracked));
        vertical.push_back(
            band_means([&](int x, int y) { return float(flow.motion(x, y).y) / kMotionSteps; }, tracked));
        change.push_back(band_means([&](int x, int y) { return float(std::abs(thumbnail_(x, y) - previous_(x, y))); },
                                    [](int, int) { return true; }));
    }

    Series horizontal;  ///< The optical flow, in thumbnail pixels.
    Series vertical;
    Series change;  ///< The absolute change of the grey level, which also shows what is too fast to track.

private:
    template <class Value, class Counts>
    Bands band_means(Value value, Counts counts) const {
        Bands sums = {}, pixels = {};
        for (int y = 0; y < thumbnail_.height(); ++y) {
            const int band = y * kBands / thumbnail_.height();
            for (int x = 0; x < thumbnail_.width(); ++x) {
                if (counts(x, y)) sums[band] += value(x, y), ++pixels[band];
            }
        }
        for (int band = 0; band < kBands; ++band) sums[band] /= std::max(pixels[band], 1.0f);
        return sums;
    }

    Thumbnailer thumbnailer_;
    Image<Grey> thumbnail_;
    Image<Grey> previous_;
    Tracker tracker_{Device::cpu()};
    Tracks tracks_;
};

float mean_magnitude(const Series& series) {
    float sum = 0;
    for (const Bands& frame : series) {
        for (const float value : frame) sum += std::abs(value);
    }
    return sum / float(series.size() * kBands);
}

/// How two series differ at one lag, once each band's mean is removed.
struct Mismatch {
    float difference;  ///< The mean absolute difference.
    float cost;        ///< That difference over the two series' variation: 0 if they are equal, and 0.7 if unrelated.
};

Mismatch mismatch(const Series& left, const Series& right, int lag) {
    const std::size_t overlap = left.size() - std::abs(lag);
    const auto a = std::span(left).subspan(std::max(lag, 0), overlap);
    const auto b = std::span(right).subspan(std::max(-lag, 0), overlap);
    float difference = 0, variation = 0;
    for (int band = 0; band < kBands; ++band) {
        float mean_a = 0, mean_b = 0;
        for (std::size_t frame = 0; frame < overlap; ++frame) {
            mean_a += a[frame][band] / float(overlap);
            mean_b += b[frame][band] / float(overlap);
        }
        for (std::size_t frame = 0; frame < overlap; ++frame) {
            const float from_a = a[frame][band] - mean_a, from_b = b[frame][band] - mean_b;
            difference += std::abs(from_a - from_b);
            variation += std::abs(from_a) + std::abs(from_b);
        }
    }
    return {difference / float(overlap * kBands), variation > 0 ? difference / variation : 1};
}

struct Lag {
    int frames;
    bool unique;  ///< If false, the motion repeats, and a larger lag fits about as well.
};

/// Returns the lag at which two series agree, or nothing if there is none. A lag other than 0 counts only if the series
/// differ by more than `noise` as they stand.
std::optional<Lag> find_lag(const Series& left, const Series& right, float noise) {
    constexpr float kMaxCost = 0.3f;
    constexpr float kMinGain = 1.8f;  // A lag counts only if it divides the cost of lag 0 by this much.
    const int reach = int(left.size()) / 2;
    std::vector<float> costs;
    for (int lag = -reach; lag <= reach; ++lag) costs.push_back(mismatch(left, right, lag).cost);
    const auto cost = [&](int lag) { return costs[lag + reach]; };

    const float as_good = 1.5f * std::ranges::min(costs) + 0.01f;
    std::vector<int> minima;
    for (int lag = 1 - reach; lag < reach; ++lag) {
        if (cost(lag) <= std::min({as_good, cost(lag - 1), cost(lag + 1)})) minima.push_back(lag);
    }
    if (minima.empty()) return std::nullopt;
    const int lag = std::ranges::min(minima, {}, [](int frames) { return std::abs(frames); });
    if (cost(lag) > kMaxCost) return std::nullopt;
    if (lag == 0) return Lag{0, minima.size() == 1};
    if (cost(0) < kMinGain * cost(lag) || mismatch(left, right, 0).difference <= noise) return std::nullopt;
    return Lag{lag, minima.size() == 1};
}

/// Only vertical motion is proof. A camera that moves sideways sees what its neighbour saw a moment before, so the
/// other measures may agree best at a lag although the clips are in step.
SyncEstimate judge(const MotionRecorder& left, const MotionRecorder& right) {
    if (std::ssize(left.vertical) < kFewestFrames || left.vertical.size() != right.vertical.size()) return {};
    // The flow has a little noise of its own, and errs by a share of the sideways motion.
    const float flow_noise = std::max(0.02f, 0.05f * mean_magnitude(left.horizontal));
    const float change_noise = std::max(0.1f, 0.1f * mean_magnitude(left.change));
    if (const auto lag = find_lag(left.vertical, right.vertical, flow_noise)) return {lag->frames, lag->unique};
    if (const auto lag = find_lag(left.horizontal, right.horizontal, flow_noise)) return {lag->frames, false};
    if (const auto lag = find_lag(left.change, right.change, change_noise)) return {lag->frames, false};
    return {};
}

constexpr int kFirstCheck = 24;

/// Returns how many frames may be read, so that large pictures do not delay the start for long. Stills decode far more
/// slowly than video.
int frame_budget(Size eye, bool video) {
    constexpr std::size_t kVideoPixels = 400'000'000, kStillPixels = 50'000'000, kMostFrames = 192;
    return int(std::clamp<std::size_t>((video ? kVideoPixels : kStillPixels) / eye.area(), kFirstCheck, kMostFrames));
}

}  // namespace

SyncEstimate estimate_sync(FrameReader& pair, const ReadContext& context) {
    if (pair.info.frame_count.value_or(INT_MAX) <= kFewestFrames) return {};
    MotionRecorder left(context.device), right(context.device);
    for (int count = 1;; ++count) {
        if (context.cancelled()) throw Interrupted();
        std::optional<DecodedFrame> frame;
        try {
            frame = pair.read();
        } catch (const Interrupted&) {
            throw;
        } catch (const DeviceLost&) {
            throw;
        } catch (const Error&) {
            // The failure is reported when its frame is wanted, which with --frames may be never.
        }
        if (!frame) break;
        left.add(frame->left);
        right.add(frame->right);
        if (count >= frame_budget(frame->size, pair.info.video)) break;
        if (count % kFirstCheck != 0) continue;
        // A shift must hold over all the frames, because a few may fit by chance.
        if (const SyncEstimate found = judge(left, right); found.clear && found.frames == 0) return found;
    }
    return judge(left, right);
}

}  // namespace midview
