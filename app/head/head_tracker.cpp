#include "app/head/head_tracker.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>

#include "core/error.hpp"
#include "core/log.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

constexpr std::array kAxes{&Camera::x, &Camera::y, &Camera::z};

constexpr double kSecondsUntilLost = 1;
constexpr double kRestingCutoff = 1.2;      ///< In hertz.
constexpr double kCutoffPerCentimetre = 4;  ///< In hertz for each centimetre that the filter trails.
constexpr double kCutoffOfLostHead = 0.5;
/// The filter arrives once it is this close, in centimetres, so that the picture comes to rest.
constexpr float kArrived = 0.01f;

constexpr float kEyeSeparation = 6.3f;
/// The pointer at the picture's edge stands for a head that is this many centimetres from the middle.
constexpr float kPointerReach = 2 * kEyeSeparation;

}  // namespace

void HeadFilter::add(const Camera& place, double now) {
    if (!held_) held_ = place;
    for (const auto axis : kAxes) {
        (*held_).*axis = std::clamp((*held_).*axis, place.*axis - noise_.*axis, place.*axis + noise_.*axis);
    }
    seen_at_ = now;
}

void HeadFilter::recentre() {
    centre_ = held_.value_or(centre_);
}

Camera HeadFilter::advance(double now) {
    const double elapsed = now - std::exchange(advanced_at_, now).value_or(now);
    if (now - seen_at_ > kSecondsUntilLost) held_.reset();
    for (const auto axis : kAxes) {
        const float target = held_ ? (*held_).*axis - centre_.*axis : 0;
        const float trail = std::abs(target - smoothed_.*axis);
        const double cutoff = held_ ? kRestingCutoff + kCutoffPerCentimetre * trail : kCutoffOfLostHead;
        const auto share = float(1 - std::exp(-2 * std::numbers::pi * cutoff * elapsed));
        smoothed_.*axis = trail < kArrived ? target : std::lerp(smoothed_.*axis, target, share);
    }
    return smoothed_;
}

HeadTracker::HeadTracker(const std::string& source) {
    constexpr std::string_view kOpentrack = "opentrack:";
    if (source == "off") return;
    if (source == "opentrack" || source.starts_with(kOpentrack)) {
        source_ = open_opentrack(std::string_view(source).substr(std::min(source.size(), kOpentrack.size())));
    } else if (source != "mouse") {
        std::error_code missing;
        if (!source.starts_with("camera:") && !is_url(source) && !NumberedName::parse(source) &&
            !std::filesystem::exists(source, missing)) {
            throw UsageError("--head {}: expected off, mouse, opentrack, camera:N or a video that exists", source);
        }
        source_ = open_face_camera(source);
    }
    filter_ = HeadFilter(source_ ? source_->noise : Camera{});
}

void HeadTracker::point_at(Point place, double now) {
    if (!filter_ || source_) return;
    filter_->add({place.x * kPointerReach, place.y * kPointerReach}, now);
    pose_time_ = std::chrono::steady_clock::now();
}

Camera HeadTracker::update(double now, float gain) {
    if (!filter_) return {};
    if (const std::optional<HeadPose> pose = source_ ? source_->poll() : std::nullopt) {
        filter_->add(pose->place, now);
        pose_time_ = pose->measured;
    }
    const bool saw_head = filter_->sees_head();
    const Camera place = filter_->advance(now);
    if (source_ && saw_head && !filter_->sees_head())
        notice("the head is lost, so the viewpoint returns to the middle");
    const float scale = gain / kEyeSeparation;
    return {place.x * scale, place.y * scale, place.z * scale};
}

}  // namespace midview
