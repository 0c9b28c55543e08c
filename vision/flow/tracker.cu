#include "vision/flow/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "vision/flow/search.hpp"

namespace midview::tracking {

/// A pixel's claim on a tracker of the previous frame. The match's distance is in the high word and its vector in the
/// low one, so the smallest claim is that of the closest match.
using Claim = unsigned long long;

MIDVIEW_HD Claim make_claim(int mismatch, Motion motion) {
    return Claim(mismatch) << 32 | Claim(std::uint16_t(motion.x)) << 16 | std::uint16_t(motion.y);
}

MIDVIEW_HD Motion claimed_motion(Claim claim) {
    return {std::int16_t(claim >> 16), std::int16_t(claim)};
}

/// Each pixel claims the tracker that it matched. A tracker that no pixel claims has been occluded, and ends.
struct ClaimTrackers {
    ImageView<const Jet> jets;
    ImageView<const Jet> trackers;
    ImageView<const Motion> motion;
    ImageView<Claim> claims;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Motion back = motion(x, y);
        const int from_x = x + nearest_pixel(back.x);
        const int from_y = y + nearest_pixel(back.y);
        if (!claims.contains(from_x, from_y)) return;
        atomic_min(claims(from_x, from_y), make_claim(distance(jets(x, y), trackers(from_x, from_y)), back));
    }
};

/// Views of a frame's trackers, of which there is one for each pixel.
template <class JetPixel, class MotionPixel, class AgePixel>
struct Trackers {
    ImageView<JetPixel> jets;
    ImageView<MotionPixel> speeds;
    ImageView<AgePixel> ages;
};

/// Gives each pixel the tracker that it matched, and blends the new jet and motion into it. A pixel starts a new
/// tracker, of age 0, if another surface won that tracker or if the jets differ too much.
struct InheritTrackers {
    /// Neighbours on an expanding surface share a tracker. Vectors that differ by more than this belong to two
    /// surfaces.
    static constexpr int kSameSurface = 3 * kMotionSteps / 2;

    ImageView<const Motion> motion;
    ImageView<const Claim> claims;
    Trackers<const Jet, const Motion, const Age> before;
    Trackers<Jet, Motion, Age> after;  ///< On entry, its jets are those of the new frame.
    int tolerance;
    int jet_forgetting;  ///< The new frame's weights are in 32nds.
    int speed_forgetting;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Motion back = motion(x, y);
        const int from_x = x + nearest_pixel(back.x);
        const int from_y = y + nearest_pixel(back.y);
        after.speeds(x, y) = back;
        after.ages(x, y) = 0;
        if (!claims.contains(from_x, from_y)) return;
        if (motion_distance(claimed_motion(claims(from_x, from_y)), back) > kSameSurface) return;

        const Jet seen = after.jets(x, y);
        const Jet remembered = sample(before.jets, x, y, back);
        if (distance(seen, remembered) > tolerance + jet_contrast(seen) / 2) return;

        const int age = before.ages(from_x, from_y);
        const Motion speed = age == 0 ? back : before.speeds(from_x, from_y);
        after.jets(x, y) = mix(remembered, seen, jet_forgetting);
        after.speeds(x, y) = make_motion(speed.x + (back.x - speed.x) * speed_forgetting / kMotionSteps,
                                         speed.y + (back.y - speed.y) * speed_forgetting / kMotionSteps);
        after.ages(x, y) = Age(std::min(age + 1, 255));
    }
};

}  // namespace midview::tracking

namespace midview {

using namespace tracking;

namespace {

constexpr int kMaxLevels = 9;
/// The pyramid ends at the first level whose longer side is at most this. That level is searched exhaustively.
constexpr int kTopLevelSide = 64;

/// Runs a stage for both clips in one launch, with their pictures stacked, because most levels are too small to fill a
/// GPU.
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
    Image<Jet> jets[kMaxLevels];  ///< The jets of level 0 are the trackers' descriptors.
    Image<Motion> motion;
    Image<Motion> speeds;
    Image<Age> ages;
};

/// One clip's images during a call of track().
struct Tracker::Clip {
    ImageView<const Shade> frame;
    Tracks::Clip* now = nullptr;
    const Tracks::Clip* before = nullptr;
    Image<Shade> coarse_shades[kMaxLevels + 1];  ///< The entry after the top level is empty, here and below.
    Image<Motion> coarse_motion[kMaxLevels + 1];
    Image<Shade> blurred;
    Image<PixelMatch> matches;
    Image<PixelMatch> filtered;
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
        update_trackers(settings);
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
        clip.filtered.resize(device_, levels_[0]);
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
        for_each_clip(size, [&](Clip& clip) { return FilterRows{clip.matches, clip.filtered.resize(device_, size)}; });
        for_each_clip(size, [&](Clip& clip) { return FilterColumns{clip.filtered, clip.motion(level)}; });
    }
}

void Tracker::update_trackers(const TrackerSettings& settings) {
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
