#include "media/read/given_disparity.hpp"

#include "media/disparity_file.hpp"

namespace midview {
namespace {

Error too_few(const FileSequence& maps) {
    return Error("--disparity {}: the input has more frames than the {} given; each needs a map", maps.name,
                 maps.count());
}

}  // namespace

GivenDisparity::GivenDisparity(const std::vector<std::string>& names, SourceInfo& source) {
    if (names.size() > 2) {
        throw UsageError("--disparity takes the left eye's maps and perhaps the right eye's, no more");
    }
    for (const std::string& name : names) {
        const FileSequence& maps = eyes_.emplace_back(name);
        maps.require_no_gap(0, maps.count());
        const std::vector<std::string> files = maps.existing_files();
        source.files.insert(source.files.end(), files.begin(), files.end());
    }
    if (source.frame_count && !source.video) require_count(*source.frame_count);
}

bool GivenDisparity::check_against_video(FrameReader& video, const FrameRange& frames) const {
    bool moved = false;
    const auto has_frame = [&](std::int64_t index) {
        moved = true;
        video.seek(index);
        return video.read().has_value();
    };
    for (const FileSequence& maps : eyes_) {
        if (video.info.frame_count == maps.count() || (frames.end && *frames.end <= maps.count())) continue;
        if (has_frame(maps.count())) throw too_few(maps);
        if (!has_frame(maps.count() - 1)) {
            throw Error("--disparity {}: the input has fewer frames than the {} maps; each frame needs one map",
                        maps.name, maps.count());
        }
    }
    return moved;
}

void GivenDisparity::attach(DecodedFrame& frame) const {
    for (std::size_t eye = 0; eye < eyes_.size(); ++eye) {
        if (frame.index >= eyes_[eye].count()) throw too_few(eyes_[eye]);
        const std::string file = eyes_[eye].file(frame.index);
        auto map = std::make_shared<const Image<Disparity>>(read_disparity(file));
        if (map->size() != frame.size) {
            throw Error("--disparity {}: the map is {}x{}, but an eye is {}x{}; they must be of one size", file,
                        map->width(), map->height(), frame.size.width, frame.size.height);
        }
        (eye == 0 ? frame.left_disparity : frame.right_disparity) = std::move(map);
    }
}

void GivenDisparity::require_count(std::int64_t frames) const {
    for (const FileSequence& maps : eyes_) {
        if (maps.count() == frames) continue;
        throw Error("--disparity {}: the number of maps is {}, but that of frames {}; each frame needs one map",
                    maps.name, maps.count(), frames);
    }
}

}  // namespace midview
