#include "app/evaluate/scores.hpp"

#include <opencv2/imgproc.hpp>

#include <cmath>
#include <span>

#include "app/evaluate/truth.hpp"
#include "core/clock.hpp"
#include "core/interrupt.hpp"
#include "core/trace/trace.hpp"
#include "media/formats/still.hpp"
#include "media/uploader.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {
namespace {

/// An endless source, such as the demo or a camera, is scored on this many frames.
constexpr int kFramesOfEndlessSource = 30;
/// A pixel flickers if its error changes by more than this many levels from one frame to the next.
constexpr int kFlickerLevels = 24;
/// A shot's first frames are left out of the flicker, because the stabiliser has no history yet.
constexpr int kSettlingFrames = 3;
/// JSON has no infinity, so a perfect picture gets this PSNR.
constexpr double kPerfectPsnr = 100;

cv::Mat as_mat(ImageView<const Rgb> picture) {
    return {picture.height, picture.width, CV_8UC3, const_cast<Rgb*>(picture.data), picture.stride * sizeof(Rgb)};
}

cv::Mat difference_of(const cv::Mat& picture, const cv::Mat& truth) {
    cv::Mat difference;
    cv::subtract(picture, truth, difference, cv::noArray(), CV_16S);
    return difference;
}

/// Returns an eye's map in pixels at the frame's whole size. It is NaN where the map is unknown, and on black bars.
cv::Mat_<float> map_in_pixels(const Device& device, const Frame& frame, Side side) {
    const Image<Disparity> map = to_host(device, frame.eye(side).disparity);
    cv::Mat_<float> pixels(frame.size.height, frame.size.width, NAN);
    for (int y = 0; y < map.height(); ++y) {
        for (int x = 0; x < map.width(); ++x) {
            if (map(x, y) != kUnknownDisparity)
                pixels(frame.content.y + y, frame.content.x + x) = float(map(x, y)) / kSubpixels;
        }
    }
    return pixels;
}

/// An unknown disparity counts as bad, and is left out of the mean error.
void add_disparity_errors(const cv::Mat_<float>& map, const TrueDisparity& truth, bool visible_only, Scores& scores) {
    std::vector<float> errors;
    for (std::size_t n = 0; n < map.total(); ++n) {
        const float wanted = truth.pixels.data()[n];
        if (std::isfinite(wanted) && (truth.visible.data()[n] || !visible_only))
            errors.push_back(std::abs(map(int(n)) - wanted));
    }
    if (errors.empty()) return;
    const std::string prefix = visible_only ? "visible_" : "";
    for (const float limit : {0.5f, 1.0f, 2.0f, 4.0f}) {
        const auto good = std::ranges::count_if(errors, [&](float error) { return error <= limit; });
        scores[fmt::format("{}bad{}_percent", prefix, limit)] = 100 * (1 - double(good) / double(errors.size()));
    }
    std::erase_if(errors, [](float error) { return std::isnan(error); });
    if (!errors.empty()) scores[prefix + "mean_error_px"] = cv::mean(errors)[0];
}

/// Draws errors from black at 0 to white at 4 pixels. Unknown truth is dark blue.
Image<Rgb> disparity_error_map(const cv::Mat_<float>& map, const Image<float>& truth) {
    constexpr float kLevelsPerPixel = 64;
    Image<Rgb> picture(truth.size());
    for (std::size_t n = 0; n < map.total(); ++n) {
        const float level = std::fmin(kLevelsPerPixel * std::abs(map(int(n)) - truth.data()[n]), 255.0f);
        picture.data()[n] = std::isfinite(truth.data()[n]) ? without_alpha(error_palette()[int(level)]) : Rgb{0, 0, 80};
    }
    return picture;
}

/// Returns the difference between each eye and its redrawing from the other, the left above the right. Pixels whose
/// match lies outside the other eye have none, and `count` gets the number of the rest.
cv::Mat redrawing_difference(const Device& device, const Frame& frame, double& count) {
    const Size size = frame.content.size();
    std::array<Image<Rgb>, 2> eyes{Image<Rgb>(size), Image<Rgb>(size)};
    for (const Side side : kSides) drop_alpha(to_host(device, frame.eye(side).colour), eyes[int(side)]);
    cv::Mat both;
    count = 0;
    for (const Side side : kSides) {
        const cv::Mat_<float> map =
            map_in_pixels(device, frame, side)(cv::Rect(frame.content.x, frame.content.y, size.width, size.height));
        cv::Mat_<cv::Point2f> places(map.size());
        places.forEach([&](cv::Point2f& place, const int* at) {
            place = {float(at[1]) + (side == Side::left ? -1.0f : 1.0f) * map(at[0], at[1]), float(at[0])};
        });
        cv::Mat redrawn, inside;
        cv::remap(as_mat(eyes[int(opposite(side))]), redrawn, places, cv::noArray(), cv::INTER_CUBIC,
                  cv::BORDER_REPLICATE);
        cv::inRange(places, cv::Scalar(0, 0), cv::Scalar(size.width - 1, size.height), inside);
        both.push_back(difference_of(redrawn, as_mat(eyes[int(side)])).setTo(0, ~inside));
        count += cv::countNonZero(inside);
    }
    return both;
}

double psnr_of(const cv::Mat& difference, double count) {
    return std::min(10 * std::log10(255.0 * 255 * 3 * count / cv::norm(difference, cv::NORM_L2SQR)), kPerfectPsnr);
}

class SceneScorer {
public:
    SceneScorer(const TestScene& scene, const Settings& settings, const Device& device, std::string map_stem)
        : scene_(scene),
          map_stem_(std::move(map_stem)),
          source_(open_input(scene.inputs, settings, device)),
          settings_(resolve(settings,
                            {.on_cuda = device.is_cuda(), .still = source_->info().still, .eye = source_->info().eye})),
          true_view_(true_view_of(scene, settings.render)),
          pipeline_(device) {}

    Scores run() {
        const SourceInfo& info = source_->info();
        const bool endless = !info.frame_count && !settings_.source.frames.end;
        std::map<std::string, std::vector<double>> samples;
        for (int count = 0; !endless || count < kFramesOfEndlessSource; ++count) {
            const Pipeline::Input frame = source_->next();
            if (!frame) break;
            if (count == 0) warm_up(frame);
            for (const auto& [key, value] : score(frame)) samples[key].push_back(value);
            map_stem_.clear();
            if (interrupted()) throw Interrupted();
        }
        Scores means;
        for (const auto& [key, values] : samples) means[key] = cv::mean(values)[0];
        return means;
    }

private:
    static std::string true_view_of(const TestScene& scene, const RenderSettings& render) {
        return !scene.true_view.empty() || !render.stays_on_baseline() || render.sweep ? scene.true_view
                                                                                       : scene.view_at(render.position);
    }

    /// On a card, the first frame mostly allocates and loads kernels.
    void warm_up(const Pipeline::Input& frame) {
        if (!pipeline_.device().is_cuda()) return;
        const TraceFrame traced(frame->index);
        pipeline_.process(frame, settings_);
        pipeline_.renderer().finish();
        Pipeline::Past none;
        pipeline_.exchange_past(none);
    }

    Scores score(const Pipeline::Input& frame) {
        const auto start = std::chrono::steady_clock::now();
        std::optional<TraceFrame> traced(frame->index);
        const std::shared_ptr<const Picture> picture = pipeline_.process(frame, settings_);
        pipeline_.renderer().finish();
        traced.reset();
        Scores scores{{"ms", milliseconds_since(start)}};

        const bool has_view = true_view_.has_file() || source_->info().demo;
        if (!scene_.true_disparity.empty()) score_disparity(pipeline_.analyse(frame, settings_), scores);
        cv::Mat difference;
        if (has_view) difference = score_view(*frame, *picture, scores);
        if (!has_view && scene_.true_disparity.empty())
            difference = score_redrawing(pipeline_.analyse(frame, settings_), scores);

        frames_in_shot_ = frame->starts_shot ? 0 : frames_in_shot_ + 1;
        if (frames_in_shot_ >= kSettlingFrames && !difference.empty() && difference.size() == last_difference_.size()) {
            cv::Mat steady;
            cv::inRange(difference - last_difference_, cv::Scalar::all(-kFlickerLevels),
                        cv::Scalar::all(kFlickerLevels), steady);
            scores["flicker_per_million"] = 1e6 * (1 - cv::mean(steady)[0] / 255);
        }
        last_difference_ = difference;
        return scores;
    }

    cv::Mat score_view(const DecodedFrame& frame, const Picture& picture, Scores& scores) {
        const TrueView truth = true_view_.find(frame, source_->info(), settings_.render, picture.size());
        if (!truth.absence.empty()) throw Error("{}", truth.absence);
        const PictureError error = meter_.measure(picture, truth.pixels);
        Image<Rgb> pixels(picture.size());
        picture.read(pixels);
        scores["psnr_db"] = std::min(error.psnr, kPerfectPsnr);
        scores["ssim"] = structural_similarity(pixels, truth.pixels);
        if (!map_stem_.empty()) write_map("-view.png", ImageView<const Rgba>(error.map));
        return difference_of(as_mat(pixels), as_mat(truth.pixels));
    }

    void score_disparity(const Frame& frame, Scores& scores) {
        const TrueDisparity truth = read_true_disparity(scene_);
        if (truth.pixels.size() != frame.size) {
            throw Error("{} is {}x{}, but an eye is {}x{}", scene_.true_disparity, truth.pixels.width(),
                        truth.pixels.height(), frame.size.width, frame.size.height);
        }
        const cv::Mat_<float> map = map_in_pixels(pipeline_.device(), frame, Side::left);
        for (const bool visible_only : {false, true}) add_disparity_errors(map, truth, visible_only, scores);
        if (!map_stem_.empty())
            write_map("-disparity.png", ImageView<const Rgb>(disparity_error_map(map, truth.pixels)));
    }

    cv::Mat score_redrawing(const Frame& frame, Scores& scores) {
        if (!frame.has_two_cameras()) throw Error("one picture with a depth map can be scored only against a --truth");
        double count = 0;
        cv::Mat difference = redrawing_difference(pipeline_.device(), frame, count);
        if (count > 0) scores["redrawn_psnr_db"] = psnr_of(difference, count);
        if (map_stem_.empty()) return difference;
        Image<Rgb> map({difference.cols, difference.rows});
        std::transform(
            difference.begin<cv::Vec3s>(), difference.end<cv::Vec3s>(), map.data(), [](const cv::Vec3s& error) {
                return without_alpha(
                    error_palette()[std::min(int(cv::norm(error, cv::NORM_L1)) * 255 / (3 * kFullErrorLevels), 255)]);
            });
        write_map("-redrawn.png", std::as_const(map).view());
        return difference;
    }

    template <class Pixel>
    void write_map(const char* ending, ImageView<const Pixel> map) const {
        check_output(map_stem_ + ending, scene_.files());
        write_still(map_stem_ + ending, map);
    }

    const TestScene& scene_;
    std::string map_stem_;
    std::unique_ptr<Source> source_;
    ResolvedSettings settings_;
    GroundTruth true_view_;
    Pipeline pipeline_;
    ErrorMeter meter_;
    cv::Mat last_difference_;
    int frames_in_shot_ = 0;
};

}  // namespace

Scores score_scene(const TestScene& scene, const Settings& settings, const Device& device,
                   const std::string& map_stem) {
    return SceneScorer(scene, settings, device, map_stem).run();
}

std::optional<double> stand_in_psnr(const Device& device, const Frame& frame) {
    double count = 0;
    const cv::Mat difference = redrawing_difference(device, frame, count);
    return count > 0 ? std::optional(psnr_of(difference, count)) : std::nullopt;
}

double structural_similarity(ImageView<const Rgb> first, ImageView<const Rgb> second) {
    constexpr int kWindow = 7, kSamples = kWindow * kWindow;
    constexpr double kLuminance = 0.01 * 255 * 0.01 * 255, kContrast = 0.03 * 255 * 0.03 * 255;
    if (std::min(first.width, first.height) < kWindow) throw Error("SSIM needs pictures of at least {0}x{0}", kWindow);
    const auto local_mean = [](const cv::Mat& values) {
        cv::Mat means;
        cv::blur(values, means, {kWindow, kWindow});
        return means(cv::Rect(kWindow / 2, kWindow / 2, values.cols - kWindow + 1, values.rows - kWindow + 1));
    };
    double sum = 0;
    for (int channel = 0; channel < 3; ++channel) {
        cv::Mat x, y;
        cv::extractChannel(as_mat(first), x, channel);
        cv::extractChannel(as_mat(second), y, channel);
        x.convertTo(x, CV_64F);
        y.convertTo(y, CV_64F);
        const cv::Mat mean_x = local_mean(x), mean_y = local_mean(y);
        const cv::Mat product = mean_x.mul(mean_y), squares = mean_x.mul(mean_x) + mean_y.mul(mean_y);
        constexpr double kUnbiased = kSamples / (kSamples - 1.0);
        const cv::Mat covariance = kUnbiased * (local_mean(x.mul(y)) - product);
        const cv::Mat variances = kUnbiased * (local_mean(x.mul(x) + y.mul(y)) - squares);
        sum += cv::mean((2 * product + kLuminance).mul(2 * covariance + kContrast) /
                        (squares + kLuminance).mul(variances + kContrast))[0];
    }
    return sum / 3;
}

}  // namespace midview
