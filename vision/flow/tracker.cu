#include "vision/flow/tracker.hpp"

#include <cmath>
#include <utility>

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "vision/flow/lifetime.hpp"
#include "vision/flow/vote.hpp"

namespace midview {

using namespace tracking;

namespace {

constexpr int kMaxLevels = 9;
/// Halving stops at this longer side, where the search is exhaustive.
constexpr int kTopLevelSide = 64;

/// The clips' pictures stand one above the other in a launch, because most levels are too small to fill a GPU.
template <class Stage>
struct Stacked {
    Stage stages[Tracker::kMaxClips];
    int height;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int clip = y < height ? 0 : 1;
        stages[clip](x, y - clip * height);
    }
};

int in_32nds(float share) {
    return int(std::lround(share * kMotionSteps));
}

}  // namespace

struct Tracks::Clip {
    Image<Jet> jets[kMaxLevels];  ///< Those of level 0 are the trackers' descriptors.
    Image<Motion> motion;
    Image<Motion> speeds;
    Image<Age> ages;
};

/// One clip's images during a call of track().
struct Tracker::Clip {
    ImageView<const Shade> frame;
    Tracks::Clip* now = nullptr;
    const Tracks::Clip* before = nullptr;
    Image<Shade> coarse_shades[kMaxLevels + 1];  ///< The one after the top level is empty, as is its motion.
    Image<Motion> coarse_motion[kMaxLevels + 1];
    Image<Shade> blurred;
    Image<PixelMatch> matches;
    Image<PixelMatch> agreed;
    Image<Claim> claims;

    ImageView<const Shade> shades(std::size_t level) const { return level == 0 ? frame : coarse_shades[level].view(); }
    Image<Motion>& motion(std::size_t level) { return level == 0 ? now->motion : coarse_motion[level]; }

    void resize(const Device& device, std::span<const Size> levels) {
        for (std::size_t level = 0; level < kMaxLevels; ++level) {
            const Size size = level < levels.size() ? levels[level] : Size{};
            now->jets[level].resize(device, size);
            if (level > 0) coarse_shades[level].resize(device, size);
            motion(level).resize(device, size);
        }
        now->speeds.resize(device, levels[0]);
        now->ages.resize(device, levels[0]);
    }
};

MotionField Tracks::field(int clip) const {
    if (clip >= int(clips_.size())) return {};
    return {clips_[clip]->motion, clips_[clip]->ages, reduction_};
}

void TrackerSettings::declare(Parameters& parameters) {
    parameters.number("descriptor-forgetting", jet_forgetting, {0.1, 1}, "",
                      "The new frame's share in a tracker's descriptor");
    parameters.number("speed-forgetting", speed_forgetting, {0.1, 1}, "", "The new frame's share in a tracker's speed");
    parameters.number("track-tolerance", tolerance, {0, 1000}, "",
                      "How far a match may differ from its tracker before the tracker is dropped");
}

Tracker::Tracker(Device device) : device_(std::move(device)) {}
Tracker::~Tracker() = default;

Tracks Tracker::track(ImageView<const Grey> frame, const Tracks& previous, const TrackerSettings& settings) {
    for_each_pixel(device_, frame.size(), ToShades{frame, widened_.resize(device_, frame.size())});
    const ImageView<const Shade> shades = widened_;
    return track({&shades, 1}, 1, previous, settings);
}

Tracks Tracker::track(std::span<const ImageView<const Shade>> frames, int reduction, const Tracks& previous,
                      const TrackerSettings& settings) {
    const TraceScope scope(device_, "track");
    levels_ = {frames[0].size()};
    while (std::max(levels_.back().width, levels_.back().height) > kTopLevelSide && levels_.size() < kMaxLevels) {
        levels_.push_back({ceil_div(levels_.back().width, 2), ceil_div(levels_.back().height, 2)});
    }

    Tracks tracks;
    tracks.reduction_ = reduction;
    tracks.has_previous_ = previous.clips_.size() == frames.size() && previous.field().motion.size() == levels_[0];
    clips_.resize(frames.size());
    for (std::size_t index = 0; index < clips_.size(); ++index) {
        const std::shared_ptr<Tracks::Clip> result = results_.take();
        tracks.clips_.push_back(result);
        Clip& clip = clips_[index];
        clip.frame = frames[index];
        clip.now = result.get();
        clip.before = tracks.has_previous_ ? previous.clips_[index].get() : nullptr;
        clip.resize(device_, levels_);
    }

    describe();
    if (tracks.has_previous_) {
        match();
        hand_on_trackers(settings);
    } else {
        start_trackers();
    }
    return tracks;
}

template <class MakeStage>
void Tracker::for_each_clip(Size size, MakeStage make_stage) {
    const int count = int(clips_.size());
    using Stage = decltype(make_stage(clips_[0]));
    for_each_pixel(device_, {size.width, count * size.height},
                   Stacked<Stage>{{make_stage(clips_.front()), make_stage(clips_.back())}, size.height});
}

void Tracker::describe() {
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        const Size size = levels_[level];
        for_each_clip(size, [&](Clip& clip) {
            return BlurLevel{clip.shades(level), clip.blurred.resize(device_, size), clip.coarse_shades[level + 1]};
        });
        for_each_clip(size, [&](Clip& clip) {
            return DescribePixels{clip.shades(level), clip.blurred, clip.now->jets[level]};
        });
    }
}

void Tracker::match() {
    for (Clip& clip : clips_) {
        clip.matches.resize(device_, levels_[0]);
        clip.agreed.resize(device_, levels_[0]);
    }
    for (int level = int(levels_.size()) - 1; level >= 0; --level) {
        const Size size = levels_[level];
        for_each_clip(size, [&](Clip& clip) {
            return SearchLevel{clip.now->jets[level],
                               clip.before->jets[level],
                               clip.shades(level),
                               clip.motion(level + 1),
                               clip.before->speeds,
                               level,
                               clip.matches.resize(device_, size)};
        });
        for_each_clip(size, [&](Clip& clip) {
            return AgreeAlongRows{clip.matches, clip.agreed.resize(device_, size)};
        });
        for_each_clip(size, [&](Clip& clip) { return AgreeAlongColumns{clip.agreed, clip.motion(level)}; });
    }
}

void Tracker::hand_on_trackers(const TrackerSettings& settings) {
    for (Clip& clip : clips_) {
        clip.claims.resize(device_, levels_[0]);
        fill_bytes(device_, clip.claims, 0xff);
    }
    for_each_clip(levels_[0], [](Clip& clip) {
        return ClaimTrackers{clip.now->jets[0], clip.before->jets[0], clip.motion(0), clip.claims};
    });
    for_each_clip(levels_[0], [&](Clip& clip) {
        return InheritTrackers{clip.motion(0),
                               clip.claims,
                               {clip.before->jets[0], clip.before->speeds, clip.before->ages},
                               {clip.now->jets[0], clip.now->speeds, clip.now->ages},
                               settings.tolerance,
                               in_32nds(settings.jet_forgetting),
                               in_32nds(settings.speed_forgetting)};
    });
}

void Tracker::start_trackers() {
    for (Clip& clip : clips_) {
        fill_bytes(device_, clip.motion(0), 0);
        fill_bytes(device_, clip.now->speeds, 0);
        fill_bytes(device_, clip.now->ages, 0);
    }
}

}  // namespace midview
