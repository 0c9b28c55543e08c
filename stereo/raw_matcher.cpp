#include "stereo/raw_matcher.hpp"

#include "core/error.hpp"
#include "stereo/resample.hpp"

namespace midview {
namespace {

template <class MatcherSettings>
MatcherSettings with_subpixel(MatcherSettings settings, bool subpixel) {
    settings.subpixel = subpixel;
    return settings;
}

/// In a mirror the right eye is the left one, and disparities keep their sign.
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
            local_on_gl_ ? run.operator()<GlMatcher>(settings.local, left)
                         : run.operator()<LocalMatcher>(settings.local, left);
            break;
        case MatcherKind::bp:
            run.operator()<BpMatcher>(settings.bp, left);
            break;
    }
    if (!right.empty()) projector_.project(device_, Side::left, left, right);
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
    if (settings.reference == Reference::left) return match_left(task, settings, maps[Side::left], maps[Side::right]);
    if (settings.reference == Reference::right) return match_right(task, settings, maps[Side::right], maps[Side::left]);
    match_left(task, settings, maps[Side::left], {});
    match_right(task, settings, maps[Side::right], {});
}

void RawMatcher::match_view(float position, const MatchTask& task, const StereoSettings& settings,
                            ImageView<Disparity> map) {
    const LocalSettings local = with_subpixel(settings.local, settings.subpixel);
    if (local_on_gl_) return prepare<GlMatcher>(task, local).match_view(task, local, position, map);
    prepare<LocalMatcher>(task, local).match_view(task, local, position, map);
}

}  // namespace midview
