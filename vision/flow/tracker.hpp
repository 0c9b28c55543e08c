// Dense tracking after Garrigues and Manzanera: every pixel's local jet is followed from frame to frame.
#pragma once

#include <span>
#include <vector>

#include "core/colour.hpp"
#include "core/parameters.hpp"
#include "vision/flow/motion.hpp"

namespace midview {

struct TrackerSettings {
    float jet_forgetting = 0.6f;
    float speed_forgetting = 0.6f;
    int tolerance = 80;

    void declare(Parameters& parameters);
    bool operator==(const TrackerSettings&) const = default;
};

/// How a frame stands to the one given last.
enum class Succession {
    starts_shot,  ///< Nothing earlier applies to it.
    follows,
    replaces,  ///< It is the same moment again: the last call is undone.
};

/// Follows one clip, or two of one size in the same launches. It gives the same bits on the CPU and on CUDA.
class Tracker {
public:
    static constexpr int kMaxClips = 2;

    explicit Tracker(Device device);
    ~Tracker();

    /// Takes a frame of each clip, and works on it at 1 / `reduction` of its size. A change of size, reduction or
    /// count starts a shot, whose first field is still and of age 0.
    void track(std::span<const ImageView<const Grey>> frames, int reduction, Succession succession,
               const TrackerSettings& settings);
    MotionField track(ImageView<const Grey> frame, Succession succession, const TrackerSettings& settings = {});

    /// Lasts until the next frame. Empty before the first.
    MotionField field(int clip = 0) const;
    /// Whether the last frame had one before it to be matched with.
    bool has_past() const { return has_past_; }

private:
    struct Clip;

    template <class MakeStage>
    void for_each_clip(Size size, MakeStage make_stage);
    void describe();
    void match();
    void hand_on_trackers(const TrackerSettings& settings);
    void start_trackers();

    Device device_;
    std::vector<Clip> clips_;
    std::vector<Size> levels_;  ///< From the finest.
    Size frame_;
    int reduction_ = 1;
    bool has_past_ = false;
};

}  // namespace midview
