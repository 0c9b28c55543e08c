// The FrameReaders for a camera array: an input for each camera, or a quilt.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/still.hpp"
#include "media/read/follower.hpp"
#include "media/write/sink.hpp"

namespace midview {
namespace {

/// A quilt may have as many views as Midview draws.
constexpr int kMostQuiltViews = 128;

/// Returns a frame of those cameras, with the times and the metadata of `first`.
DecodedFrame array_frame(const DecodedPicture& first, ArrayViews array, const SourceSettings& settings) {
    for (int start = 0; settings.swap_eyes && start < std::ssize(array.views); start += array.grid.width) {
        std::reverse(array.views.begin() + start, array.views.begin() + start + array.grid.width);
        std::reverse(array.names.begin() + start, array.names.begin() + start + array.grid.width);
    }
    DecodedFrame frame = pair_up(first, first);
    frame.left = array.views[0];
    frame.right = array.views[1];
    frame.array = std::move(array);
    return frame;
}

/// The first camera sets the frames, and each other camera gives its picture that is nearest in time.
class ArrayReader : public FrameReader {
public:
    ArrayReader(const std::vector<std::string>& inputs, Size grid, ReadContext& context)
        : first_(open_pictures(inputs[0], kOneEye, context)), grid_(grid), settings_(context.settings) {
        info = first_->info;
        names_.push_back(info.name);
        for (std::size_t camera = 1; camera < inputs.size(); ++camera) {
            const SourceInfo& other =
                others_.emplace_back(open_pictures(inputs[camera], kOneEye, context)).reader().info;
            if (other.still != info.still) {
                throw Error("{} is a still but {} is not; the cameras must be of one kind",
                            other.still ? other.name : names_[0], other.still ? names_[0] : other.name);
            }
            names_.push_back(other.name);
            add_input(info, other);
            if (info.frame_count && other.frame_count) {
                info.frame_count = std::min(
                    *info.frame_count,
                    std::max<std::int64_t>(std::llround(double(*other.frame_count) / other.rate * info.rate), 1));
            }
        }
        info.name = fmt::format("{} to {}", names_.front(), names_.back());
        info.layout = "cameras";
    }

    std::optional<DecodedFrame> read() override {
        const std::optional<DecodedPicture> first = first_->read();
        if (!first) return std::nullopt;
        ArrayViews array{grid_, {{first->raster, first->upright}}, names_};
        for (Follower& other : others_) {
            const std::string& name = other.reader().info.name;
            const DecodedPicture* picture = other.picture_at(first->time);
            if (!picture) {
                if (!std::exchange(warned_, true))
                    warn("{} is shorter than {}, whose rest is left out", name, names_[0]);
                return std::nullopt;
            }
            const Size size = display_size(picture->upright.size, picture->pixel_aspect);
            if (const Size wanted = display_size(first->upright.size, first->pixel_aspect); size != wanted) {
                throw Error("{} is {}x{}, but {} is {}x{}; the cameras must be of one size", name, size.width,
                            size.height, names_[0], wanted.width, wanted.height);
            }
            array.views.push_back({picture->raster, picture->upright});
        }
        return array_frame(*first, std::move(array), settings_);
    }

    void seek(std::int64_t index) override {
        first_->seek(index);
        for (Follower& other : others_) other.restart();
    }

private:
    std::unique_ptr<PictureReader> first_;
    std::vector<Follower> others_;
    std::vector<std::string> names_;
    Size grid_;
    const SourceSettings& settings_;
    bool warned_ = false;
};

/// A quilt's views form one row of cameras, and lie in its tiles row by row from the bottom left.
class QuiltReader : public FrameReader {
public:
    QuiltReader(std::unique_ptr<PictureReader> pictures, QuiltName quilt, const SourceSettings& settings)
        : pictures_(std::move(pictures)), quilt_(quilt), settings_(settings) {
        info = pictures_->info;
        info.layout = "quilt";
        if (const std::size_t views = quilt.grid.area(); views < kFewestCameras || views > kMostQuiltViews) {
            throw UsageError("{} is a quilt of {} views; --cameras takes {} to {}", info.name, views, kFewestCameras,
                             kMostQuiltViews);
        }
    }

    std::optional<DecodedFrame> read() override {
        std::optional<DecodedPicture> picture = pictures_->read();
        if (!picture) return std::nullopt;
        const Lattice whole = picture->upright;
        const auto [columns, rows] = quilt_.grid;
        const Size tile{whole.size.width / columns, whole.size.height / rows};
        if (tile.empty()) throw Error("{} is too small for a quilt of {}x{}", info.name, columns, rows);

        ArrayViews array{.grid = {columns * rows, 1}, .views = {}, .names = {}, .is_rendered = true};
        for (int view = 0; view < columns * rows; ++view) {
            const Offset corner =
                whole.at(view % columns * tile.width, whole.size.height - (view / columns + 1) * tile.height);
            array.views.push_back({picture->raster, {tile, corner, whole.across, whole.down}});
            array.names.push_back(fmt::format("view {} of {}", view, info.name));
        }
        picture->upright.size = tile;
        if (quilt_.view_aspect > 0) picture->pixel_aspect = quilt_.view_aspect * tile.height / tile.width;
        return array_frame(*picture, std::move(array), settings_);
    }

    void seek(std::int64_t index) override { pictures_->seek(index); }

private:
    std::unique_ptr<PictureReader> pictures_;
    QuiltName quilt_;
    const SourceSettings& settings_;
};

/// Returns a folder's stills, or its videos if it has none. Numbers in their names are sorted by value.
std::vector<std::string> cameras_in(const std::string& folder) {
    std::vector<std::string> stills, videos;
    std::error_code failure;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder, failure)) {
        if (path.filename().string().starts_with('.')) continue;
        if (is_still_name(path)) stills.push_back(path);
        if (is_video_name(path)) videos.push_back(path);
    }
    if (failure) throw Error("cannot read {}: {}", folder, failure.message());
    std::vector<std::string> cameras = stills.empty() ? videos : stills;
    std::ranges::sort(cameras,
                      [](const std::string& a, const std::string& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return cameras;
}

}  // namespace

std::unique_ptr<FrameReader> open_array(std::vector<std::string> inputs, ReadContext& context) {
    const SourceSettings& settings = context.settings;
    std::string named = without_password(inputs.front());
    if (std::error_code missing; inputs.size() == 1 && std::filesystem::is_directory(inputs[0], missing)) {
        inputs = cameras_in(inputs[0]);
    } else if (inputs.size() == 1) {
        QuiltName quilt = quilt_from_name(inputs[0]).value_or(QuiltName{});
        if (!settings.camera_grid.empty()) quilt.grid = settings.camera_grid;
        if (quilt.grid.empty()) {
            throw UsageError(
                "--cameras takes {} to {} inputs, a folder or a quilt; if {} is a quilt, give its --camera-grid",
                kFewestCameras, kMostCameras, named);
        }
        const PictureBounds bounds{.side = 2 * kMaxEyeSide};
        return std::make_unique<QuiltReader>(open_pictures(inputs[0], bounds, context), quilt, settings);
    } else {
        named += " to " + without_password(inputs.back());
    }

    const int count = int(inputs.size());
    if (count < kFewestCameras || count > kMostCameras) {
        throw UsageError("--cameras takes {} to {} cameras, and {} are {}", kFewestCameras, kMostCameras,
                         "those of " + named, count);
    }
    const Size grid = settings.camera_grid.empty() ? Size{count, 1} : settings.camera_grid;
    if (int(grid.area()) != count) {
        throw UsageError("--camera-grid {}x{} needs {} cameras, and those of {} are {}", grid.width, grid.height,
                         grid.area(), named, count);
    }
    if (grid.width < 2)
        throw UsageError("--camera-grid needs two or more columns, because depth is matched along rows");
    return std::make_unique<ArrayReader>(inputs, grid, context);
}

}  // namespace midview
