// Dense optical flow by the method of Garrigues and Manzanera: every pixel's local jet is tracked from frame to frame.
#pragma once

#include <span>
#include <vector>

#include "core/frame.hpp"
#include "core/parameters.hpp"
#include "vision/flow/motion.hpp"

namespace midview {

struct TrackerSettings {
    float jet_forgetting = 0.6f;    ///< The new frame's weight in a tracker's descriptor.
    float speed_forgetting = 0.6f;  ///< The new frame's weight in a tracker's speed.
    int tolerance = 80;             ///< The jet distance, beyond half the contrast, at which a tracker is dropped.

    void declare(Parameters& parameters);
    bool operator==(const TrackerSettings&) const = default;
};

/// The tracker's result for one frame of each clip: the optical flow, and the state from which the next frame is
/// tracked. It owns its images, and copies share them.
class Tracks {
public:
    /// Returns a clip's flow, which is valid while these tracks live. It is empty if there is no such clip.
    MotionField field(int clip = 0) const;
    /// Returns whether the frame was matched with one before it. If not, its flow and ages are zero.
    bool has_previous() const { return has_previous_; }

private:
    friend class Tracker;
    struct Clip;

    std::vector<std::shared_ptr<const Clip>> clips_;
    int reduction_ = 1;
    bool has_previous_ = false;
};

/// Tracks one clip, or two of one size in the same launches. It gives the same bits on the CPU and on CUDA.
class Tracker {
public:
    static constexpr int kMaxClips = 2;

    explicit Tracker(Device device);
    ~Tracker();

    /// Tracks a frame of each clip from `previous`. Empty tracks start a shot, and so do those of another size or
    /// number of clips. The frames are a pyramid level, and `reduction` is its factor, which the flow then states.
    Tracks track(std::span<const ImageView<const Shade>> frames, int reduction, const Tracks& previous,
                 const TrackerSettings& settings);
    /// Tracks one clip at its full size.
    Tracks track(ImageView<const Grey> frame, const Tracks& previous, const TrackerSettings& settings = {});

private:
    struct Clip;

    template <class MakeStage>
    void for_each_clip(Size size, MakeStage make_stage);
    void describe();
    void match();
    void update_trackers(const TrackerSettings& settings);
    void start_trackers();

    Device device_;
    Pool<Tracks::Clip> results_;
    Image<Shade> widened_;
    std::vector<Clip> clips_;
    std::vector<Size> levels_;  ///< The sizes of the scale space, from the finest.
};

}  // namespace midview
