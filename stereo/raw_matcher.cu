#include "stereo/raw_matcher.hpp"

#include "core/error.hpp"
#include "core/for_each_pixel.hpp"
#include "core/portable.hpp"
#include "core/progress.hpp"
#include "vision/imgproc/imgproc.hpp"

namespace midview {
namespace {

/// The z-buffer holds disparities as offsets from kUnknownDisparity, so that cleared memory reads as unknown.
struct SplatToRightEye {
    ImageView<const Disparity> map;
    ImageView<int> nearest;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int other_x = other_column(Side::left, x, map(x, y));
        if (nearest.contains(other_x, y)) atomic_max(nearest(other_x, y), map(x, y) - kUnknownDisparity);
    }
};

struct ReadZBuffer {
    ImageView<const int> nearest;
    ImageView<Disparity> other;

    MIDVIEW_HD void operator()(int x, int y) const { other(x, y) = Disparity(nearest(x, y) + kUnknownDisparity); }
};

template <class MatcherSettings>
MatcherSettings with_subpixel(MatcherSettings settings, bool subpixel) {
    settings.subpixel = subpixel;
    return settings;
}

/// Mirrors both eyes and exchanges them. The right eye can then be matched as a left one, and disparities keep their
/// sign.
template <class T>
EyePair<T> mirror_and_exchange(const Device& device, EyePair<T> pair, EyeImages<T>& storage) {
    storage.resize(device, pair.size());
    for (Side side : kSides) mirror<T>(device, eye_of(pair, side), storage[opposite(side)]);
    return storage.pair();
}

}  // namespace

template <class Matcher, class MatcherSettings>
Matcher& RawMatcher::prepare(const MatchTask& task, const MatcherSettings& settings) {
    if (!std::holds_alternative<Matcher>(matcher_)) {
        matcher_.emplace<Matcher>(device_);
        granted_bytes_ = 0;
    }
    const Size size = task.size();
    const std::size_t needed = Matcher::bytes_needed(device_, size, task.range.count(), task.cost, settings);
    if (needed > granted_bytes_) {
        const std::size_t room = device_.free_memory() + (device_.is_cuda() ? granted_bytes_ : 0);
        if (needed > room) {
            const double cells = double(size.area()) * task.range.count();
            throw OutOfMemory(
                "matching {}x{} pixels at {} disparities needs {:.0f} MiB, and the {} has {:.0f} MiB free; "
                "--volume-limit {} would fit, as would --matcher local",
                size.width, size.height, task.range.count(), to_mib(needed), device_.info().name, to_mib(room),
                std::max(1, int(0.8e-6 * cells * double(room) / double(needed))));
        }
        granted_bytes_ = needed;
    }
    return std::get<Matcher>(matcher_);
}

void RawMatcher::match_left(const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> left,
                            ImageView<Disparity> right) {
    const auto run = [&]<class Matcher>(const auto& own_settings, auto... maps) {
        prepare<Matcher>(task, own_settings).match(task, with_subpixel(own_settings, settings.subpixel), maps...);
    };
    switch (settings.matcher) {
        case MatcherKind::sgm:
            return run.operator()<SgmMatcher>(settings.sgm, left, right);
        case MatcherKind::local:
            settings.local_on_gl ? run.operator()<GlMatcher>(settings.local, left)
                                 : run.operator()<LocalMatcher>(settings.local, left);
            break;
        case MatcherKind::bp:
            run.operator()<BpMatcher>(settings.bp, left);
            break;
    }
    if (!right.empty()) warp_to_right_eye(left, right);
}

void RawMatcher::match_right(const MatchTask& task, const StereoSettings& settings, ImageView<Disparity> right,
                             ImageView<Disparity> left) {
    MatchTask mirrored = task;
    mirrored.grey = mirror_and_exchange(device_, task.grey, mirrored_grey_);
    if (task.cost == Cost::colour) mirrored.colour = mirror_and_exchange(device_, task.colour, mirrored_colour_);
    match_left(mirrored, settings, mirrored_own_.resize(device_, right.size()),
               mirrored_other_.resize(device_, left.size()));
    mirror<Disparity>(device_, mirrored_own_, right);
    mirror<Disparity>(device_, mirrored_other_, left);
}

void RawMatcher::match_eyes(const MatchTask& task, const StereoSettings& settings, EyeImages<Disparity>& maps) {
    report_progress("matching", 0, 2);
    if (settings.reference == Reference::left) return match_left(task, settings, maps[Side::left], maps[Side::right]);
    if (settings.reference == Reference::right) return match_right(task, settings, maps[Side::right], maps[Side::left]);
    match_left(task, settings, maps[Side::left], {});
    report_progress("matching", 1, 2);
    match_right(task, settings, maps[Side::right], {});
}

void RawMatcher::warp_to_right_eye(ImageView<const Disparity> left, ImageView<Disparity> right) {
    z_buffer_.resize(device_, left.size());
    fill_bytes(device_, z_buffer_, 0);
    for_each_pixel(device_, left.size(), SplatToRightEye{left, z_buffer_});
    for_each_pixel(device_, left.size(), ReadZBuffer{z_buffer_, right});
}

void RawMatcher::match_view(float position, const MatchTask& task, const StereoSettings& settings,
                            ImageView<Disparity> map) {
    const LocalSettings local = with_subpixel(settings.local, settings.subpixel);
    if (settings.local_on_gl) return prepare<GlMatcher>(task, local).match_view(task, local, position, map);
    prepare<LocalMatcher>(task, local).match_view(task, local, position, map);
}

}  // namespace midview
