#include "app/head/face_follower.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "app/head/pose_source.hpp"
#include "media/read/source.hpp"
#include "media/uploader.hpp"

namespace midview {
namespace {

constexpr int kWorkingWidth = 320;
constexpr int kTemplateSide = 48;
constexpr int kSearchSide = 2 * kTemplateSide;
constexpr float kScaleStep = 1.06f;
/// Below the first correlation the face is lost. Below the second it has turned, and the template is taken again.
constexpr float kLostCorrelation = 0.5f, kStaleCorrelation = 0.85f;
/// The detector checks on the followed face after this many frames, and must confirm it within a few checks.
constexpr int kFramesBetweenChecks = 15, kMostUnconfirmedFrames = 6 * kFramesBetweenChecks;
/// The detector's square is about this many centimetres wide on an adult.
constexpr float kFaceWidth = 15;

/// Returns where the parabola through three samples peaks, from -1 to 1.
float peak_of(float before, float middle, float after) {
    const float bend = before - 2 * middle + after;
    return bend < 0 ? std::clamp((before - after) / (2 * bend), -1.0f, 1.0f) : after > before ? 1 : -1;
}

class FaceCamera : public PoseSource {
public:
    explicit FaceCamera(const std::string& input) {
        SourceSettings settings;
        settings.allow_flat = settings.as_stored = true;
        source_ = open_source({input}, settings, Device::cpu());
        noise = {0.15f, 0.15f, 1};
    }

    /// The first call starts the thread, so that a video does not play before the window shows.
    std::optional<HeadPose> poll() override {
        if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
        const std::lock_guard lock(mutex_);
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
        return std::exchange(newest_, std::nullopt);
    }

private:
    using Clock = std::chrono::steady_clock;

    void run(const std::stop_token& stop) {
        constexpr std::chrono::milliseconds kPollPeriod{2};
        const Clock::time_point start = Clock::now();
        try {
            while (!stop.stop_requested() && !source_->ended()) {
                const std::shared_ptr<const DecodedFrame> frame = source_->poll();
                if (!frame) {
                    sleep_until(Clock::now() + kPollPeriod, stop);
                    continue;
                }
                const auto played =
                    std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(frame->time));
                const Clock::time_point due = source_->info().live ? frame->captured : start + played;
                sleep_until(due, stop);
                if (const auto place = follower_.follow(to_rgb(Device::cpu(), frame->left))) publish(*place, due);
            }
        } catch (...) {
            const std::lock_guard lock(mutex_);
            failure_ = std::current_exception();
        }
    }

    void sleep_until(Clock::time_point time, const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        std::condition_variable_any().wait_until(lock, stop, time, [] { return false; });
    }

    void publish(const Camera& place, Clock::time_point measured) {
        if (!first_) first_ = place;
        const std::lock_guard lock(mutex_);
        newest_ = {{place.x - first_->x, place.y - first_->y, place.z - first_->z}, measured};
    }

    FaceFollower follower_;
    std::unique_ptr<Source> source_;
    std::optional<Camera> first_;  ///< Poses count from where the face was first seen.
    std::mutex mutex_;
    std::optional<HeadPose> newest_;
    std::exception_ptr failure_;
    std::jthread thread_;
};

}  // namespace

FaceFollower::FaceFollower() {
    if (std::error_code missing;
        !std::filesystem::exists(MIDVIEW_FACE_CASCADE, missing) || !cascade_.load(MIDVIEW_FACE_CASCADE)) {
        throw Error("following a face needs OpenCV's detector {}; install the package opencv-data",
                    MIDVIEW_FACE_CASCADE);
    }
}

std::optional<Camera> FaceFollower::follow(ImageView<const Rgb> picture) {
    const cv::Mat colours(picture.height, picture.width, CV_8UC3, const_cast<Rgb*>(picture.data),
                          picture.stride * sizeof(Rgb));
    cv::cvtColor(colours, grey_, cv::COLOR_RGB2GRAY);
    const int width = std::min(picture.width, kWorkingWidth);
    cv::resize(grey_, grey_, {width, std::max(picture.height * width / picture.width, 1)}, 0, 0, cv::INTER_AREA);

    float correlation = 0;
    // A second round starts from nearly the right place, where the sub-pixel estimates have no bias.
    for (int round = 0; face_ && round < 2; ++round) correlation = track(*face_);
    if (correlation < kLostCorrelation || ++unconfirmed_frames_ > kMostUnconfirmedFrames) face_.reset();
    if (!face_ || unconfirmed_frames_ % kFramesBetweenChecks == 0) {
        if (const std::optional<Face> found = detect()) {
            unconfirmed_frames_ = 0;
            const bool drifted =
                !face_ ||
                cv::norm(found->centre - face_->centre) + std::abs(found->side - face_->side) > found->side / 3;
            if (drifted) std::tie(face_, correlation) = std::pair(found, 0.0f);
        }
    }
    if (!face_) return std::nullopt;
    if (correlation < kStaleCorrelation) template_ = patch(*face_, kTemplateSide);

    // The camera's focal length is taken to be the picture's width, and its left is the user's right.
    const float centimetres = kFaceWidth / face_->side;
    return Camera{(float(grey_.cols) / 2 - face_->centre.x) * centimetres,
                  (face_->centre.y - float(grey_.rows) / 2) * centimetres, -float(grey_.cols) * centimetres};
}

/// Returns the face that is nearest to the followed one, or else the largest.
std::optional<FaceFollower::Face> FaceFollower::detect() {
    constexpr double kPyramidStep = 1.15;
    constexpr int kNeighbours = 3, kSmallestSide = 24;
    std::vector<cv::Rect> boxes;
    cascade_.detectMultiScale(grey_, boxes, kPyramidStep, kNeighbours, 0, {kSmallestSide, kSmallestSide});
    if (boxes.empty()) return std::nullopt;
    const auto centre_of = [](const cv::Rect& box) { return cv::Point2f(box.tl() + box.br()) / 2; };
    const cv::Rect best = std::ranges::min(
        boxes, {}, [&](const cv::Rect& box) { return face_ ? cv::norm(centre_of(box) - face_->centre) : -box.width; });
    return Face{centre_of(best), float(best.width)};
}

float FaceFollower::track(Face& face) const {
    std::array<float, 3> best{};
    cv::Point2f shift;
    for (std::size_t step = 0; step < best.size(); ++step) {
        const float side = face.side * std::pow(kScaleStep, float(step) - 1);
        cv::Mat_<float> scores;
        cv::matchTemplate(patch({face.centre, side}, kSearchSide), template_, scores, cv::TM_CCOEFF_NORMED);
        cv::Point at;
        cv::minMaxLoc(scores(cv::Rect(1, 1, scores.cols - 2, scores.rows - 2)), nullptr, nullptr, nullptr, &at);
        at += cv::Point(1, 1);
        best[step] = scores(at);
        if (step != 1) continue;
        constexpr float kMiddle = (kSearchSide - kTemplateSide) / 2.0f;
        shift = {float(at.x) - kMiddle + peak_of(scores(at.y, at.x - 1), scores(at), scores(at.y, at.x + 1)),
                 float(at.y) - kMiddle + peak_of(scores(at.y - 1, at.x), scores(at), scores(at.y + 1, at.x))};
    }
    face.centre += shift * (face.side / kTemplateSide);
    face.side *= std::pow(kScaleStep, peak_of(best[0], best[1], best[2]));
    return std::ranges::max(best);
}

cv::Mat FaceFollower::patch(const Face& face, int pixels) const {
    const float step = face.side / kTemplateSide, reach = step * float(pixels - 1) / 2;
    const cv::Matx23f to_picture(step, 0, face.centre.x - reach, 0, step, face.centre.y - reach);
    cv::Mat result;
    cv::warpAffine(grey_, result, to_picture, {pixels, pixels}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                   cv::BORDER_REPLICATE);
    cv::GaussianBlur(result, result, {5, 5}, 1);
    return result;
}

std::unique_ptr<PoseSource> open_face_camera(const std::string& input) {
    return std::make_unique<FaceCamera>(input);
}

}  // namespace midview
