// Head tracking: turns a head's noisy poses into a smooth offset of the camera.
#pragma once

#include <utility>

#include "app/head/pose_source.hpp"

namespace midview {

/// A dead band keeps a still head's noise out. Behind it is a low-pass filter whose cutoff rises with the distance that
/// it trails, as in the One Euro filter, so that it hardly lags in motion. Times are in seconds.
class HeadFilter {
public:
    explicit HeadFilter(Camera noise) : noise_(noise) {}

    void add(const Camera& place, double now);
    /// Makes the latest place the centre.
    void recentre();
    /// Returns the head's distance from the centre, in centimetres. A head that is lost eases back to 0.
    Camera advance(double now);
    bool sees_head() const { return held_.has_value(); }

private:
    Camera noise_;
    Camera centre_;
    std::optional<Camera> held_;  ///< The latest place after the dead band. It is empty while the head is lost.
    Camera smoothed_;
    double seen_at_ = 0;
    std::optional<double> advanced_at_;
};

class HeadTracker {
public:
    /// `source` is the value of --head. Throws if it cannot be opened.
    explicit HeadTracker(const std::string& source);

    bool active() const { return filter_.has_value(); }
    /// Takes the pointer's place over the picture, from -1 to 1 along each axis. It counts only for `--head mouse`.
    void point_at(Point place, double now);
    void recentre() {
        if (filter_) filter_->recentre();
    }
    /// Reads the newest pose, and returns how far the camera is moved, in baselines. At a `gain` of 1, that is one
    /// baseline for each distance between a person's eyes. Throws an Error once if the source fails.
    Camera update(double now, float gain);
    /// Returns when the newest pose was measured, unless an earlier call has returned that.
    std::optional<std::chrono::steady_clock::time_point> take_pose_time() {
        return std::exchange(pose_time_, std::nullopt);
    }

private:
    std::unique_ptr<PoseSource> source_;
    std::optional<HeadFilter> filter_;
    std::optional<std::chrono::steady_clock::time_point> pose_time_;
};

}  // namespace midview
