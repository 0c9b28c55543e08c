// The FrameReader for one ordinary picture or film with a depth map, in a file of its own or beside the picture.
#include <opencv2/core/mat.hpp>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/map_files.hpp"
#include "media/formats/still.hpp"
#include "media/read/follower.hpp"
#include "media/uploader.hpp"

namespace midview {
namespace {

/// The stored values of the scene's two ends.
struct Levels {
    float dark = 0;
    float bright = 255;
};

/// Returns the ends of a map's values, without a few outliers. A map of one value is put in the middle.
Levels levels_of(const Image<float>& map) {
    constexpr std::size_t kMostSamples = 1 << 16, kSamplesPerOutlier = 200;
    std::vector<float> samples;
    const std::size_t area = map.size().area(), step = area / kMostSamples | 1;
    for (std::size_t index = 0; index < area; index += step) {
        if (std::isfinite(map.data()[index])) samples.push_back(map.data()[index]);
    }
    if (samples.empty()) return {};
    std::ranges::sort(samples);
    const std::size_t outliers = samples.size() / kSamplesPerOutlier;
    const Levels levels{samples[outliers], samples[samples.size() - 1 - outliers]};
    const float room = std::abs(levels.dark) + 1;
    return levels.dark < levels.bright ? levels : Levels{levels.dark - room, levels.dark + room};
}

Image<float> brightness_of(const Device& device, const Eye& eye, const std::string& name) {
    Image<Rgb> colours = to_rgb(device, eye);
    return depth_values_of(cv::Mat(colours.height(), colours.width(), CV_8UC3, colours.data()), name);
}

/// Depth sensors write distances in 16 bits, with 0 where they have measured nothing.
void mark_sensor_holes(Image<float>& map) {
    const std::span values(map.data(), map.size().area());
    if (std::ranges::any_of(values, [](float value) { return value > 255; })) std::ranges::replace(values, 0.0f, NAN);
}

/// A later frame may reach past the levels by half their range. A run of unknown values gets the farther of its two
/// neighbours in the row, since it is most often an occlusion.
Image<Nearness> nearness_of(const Image<float>& values, Levels levels, bool near_is_dark) {
    const auto convert = [&](float value) {
        const double share =
            std::clamp((double(value) - levels.dark) / (double(levels.bright) - levels.dark), -0.5, 1.5);
        return Nearness(std::lround((near_is_dark ? 1 - share : share) * kNearest));
    };
    Image<Nearness> map(values.size());
    for (int y = 0; y < map.height(); ++y) {
        int known = -1;
        for (int x = 0; x < map.width(); ++x) {
            if (!std::isfinite(values(x, y))) continue;
            map(x, y) = convert(values(x, y));
            std::fill(&map(known + 1, y), &map(x, y), std::min(map(x, y), map(known < 0 ? x : known, y)));
            known = x;
        }
        std::fill_n(&map(0, y) + known + 1, map.width() - known - 1, known < 0 ? Nearness(0) : map(known, y));
    }
    return map;
}

/// The maps of a still or a sequence are stretched to the levels of the first. Those of a video span black to white,
/// because its first frame need not be typical.
class DepthReader : public FrameReader {
public:
    DepthReader(std::unique_ptr<PictureReader> pictures, ReadContext& context)
        : pictures_(std::move(pictures)), context_(context) {
        info = pictures_->info;
        info.layout = "rgbd";
        const std::string& path = context.settings.depth_map;
        if (path.empty()) return;
        if (extension_of(path) == ".pfm" || is_still_file(path)) {
            files_.emplace(path);
            const std::vector<std::string> files = files_->existing_files();
            info.files.insert(info.files.end(), files.begin(), files.end());
            if (info.frame_count && !info.video && files_->numbered && files_->count() < *info.frame_count)
                throw too_short();
        } else {
            add_input(info, film_.emplace(open_video(path, kOneEye, context)).reader().info);
        }
    }

    std::optional<DecodedFrame> read() override {
        std::optional<DecodedPicture> picture = pictures_->read();
        if (!picture) return std::nullopt;
        const Image<float> values = read_map(*picture);
        if (!levels_) warn_if_turned(values.size(), picture->upright.size);
        if (!levels_)
            levels_ = files_ && next_ > 0    ? levels_of(read_file_map(0))
                      : files_ || info.still ? levels_of(values)
                                             : Levels{};
        ++next_;
        DecodedFrame frame = pair_up(*picture, *picture);
        frame.depth_map =
            std::make_shared<const Image<Nearness>>(nearness_of(values, *levels_, context_.settings.near_is_dark));
        return frame;
    }

    void seek(std::int64_t index) override {
        pictures_->seek(next_ = index);
        if (film_) film_->restart();
    }

private:
    /// Returns the values of the picture's map. If they lie in the picture's right half, it is cropped to the left one.
    Image<float> read_map(DecodedPicture& picture) {
        if (files_) {
            if (files_->numbered && next_ >= files_->count()) throw too_short();
            return read_file_map(next_);
        }
        if (film_) {
            const DecodedPicture* map = film_->picture_at(picture.time);
            if (!map) throw too_short();
            return brightness_of(context_.device, {map->raster, map->upright}, context_.settings.depth_map);
        }
        const DecodedFrame halves = split(picture, Layout::sbs);
        if (halves.size.empty()) throw Error("{} is too small to hold a picture and its depth", info.name);
        picture.upright = halves.left.lattice;
        return brightness_of(context_.device, halves.right, "the right half of " + info.name);
    }

    Image<float> read_file_map(std::int64_t index) const {
        Image<float> values = read_depth_values(files_->file(index));
        if (context_.settings.near_is_dark) mark_sensor_holes(values);
        return values;
    }

    void warn_if_turned(Size map, Size picture) const {
        constexpr double kTolerance = 0.03;
        const double own = std::log(double(picture.width) / picture.height),
                     other = std::log(double(map.width) / map.height);
        if (std::abs(own + other) > kTolerance || std::abs(own - other) < 2 * kTolerance) return;
        warn("the depth map is {}x{} and {} is {}x{}; is the map turned by 90 degrees?", map.width, map.height,
             info.name, picture.width, picture.height);
    }

    Error too_short() const {
        return Error("--depth-map {} has fewer frames than {}; each frame needs a map", context_.settings.depth_map,
                     info.name);
    }

    std::unique_ptr<PictureReader> pictures_;
    const ReadContext& context_;
    std::optional<FileSequence> files_;
    std::optional<Follower> film_;
    std::optional<Levels> levels_;
    std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<FrameReader> open_with_depth(const std::vector<std::string>& inputs, ReadContext& context) {
    const bool beside = context.settings.depth_map.empty();
    if (inputs.size() != 1 || inputs[0] == "demo") {
        throw UsageError("{} goes with one ordinary photograph or film", beside ? "--layout rgbd" : "--depth-map");
    }
    return std::make_unique<DepthReader>(open_pictures(inputs[0], beside ? kBothEyes : kOneEye, context), context);
}

}  // namespace midview
