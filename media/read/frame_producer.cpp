#include "media/read/frame_producer.hpp"

#include <algorithm>

#include "core/trace/trace.hpp"
#include "media/formats/map_files.hpp"
#include "media/formats/still.hpp"

namespace midview {
namespace {

Error too_few(const FileSequence& maps) {
    return Error("--disparity {}: the input has more frames than the {} given; each needs a map", maps.name,
                 maps.count());
}

}  // namespace

ExternalDisparity::ExternalDisparity(const std::vector<std::string>& names, SourceInfo& source) {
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

bool ExternalDisparity::check_against_video(FrameReader& video, const FrameRange& frames) const {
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

void ExternalDisparity::attach(DecodedFrame& frame) const {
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

void ExternalDisparity::require_count(std::int64_t frames) const {
    for (const FileSequence& maps : eyes_) {
        if (maps.count() == frames) continue;
        throw Error("--disparity {}: the number of maps is {}, but that of frames {}; each frame needs one map",
                    maps.name, maps.count(), frames);
    }
}

FrameProducer::FrameProducer(std::vector<std::string> inputs, const SourceSettings& settings, const Device& device,
                             ArrangementGuesser guess, std::stop_token stop)
    : inputs_(std::move(inputs)),
      guess_(std::move(guess)),
      context_{settings, device.sibling(), std::move(stop)},
      reader_(open_frames(inputs_, context_, guess_)),
      external_disparity_(settings.disparity_files, reader_->info),
      cuts_(context_.device),
      live_(reader_->info.live),
      finite_(reader_->info.frame_count.has_value()) {
    const bool moved =
        reader_->info.video && !live_ && external_disparity_.check_against_video(*reader_, settings.frames);
    if (moved || (settings.frames.first > 0 && !live_)) seek(settings.frames.first);
    while (next_index_ < settings.frames.first && reader_->read()) ++next_index_;
}

SourceInfo FrameProducer::info() const {
    SourceInfo info = reader_->info;
    info.eye = eye_;
    info.projection = projection_;
    info.right_eye_first ^= context_.settings.swap_eyes;
    return info;
}

std::shared_ptr<DecodedFrame> FrameProducer::produce() {
    if (past_range()) return nullptr;
    const TraceScope scope("decode");
    std::optional<DecodedFrame> frame = reader_->read();
    if (!frame) {
        if (continues_) external_disparity_.require_count(next_index_);
        return nullptr;
    }
    if (!framing_) framing_.emplace(*frame, next_index_, *reader_, context_);
    framing_->apply(*frame, reader_->info);
    require_picture_size(reader_->info.name, frame->size, kOneEye);
    if (frame->metadata) frame->optics.focal = focal_length(frame->metadata->exif, frame->size);
    if (context_.settings.swap_eyes && !frame->array) {
        std::swap(frame->left, frame->right);
        frame->convergence = -frame->convergence;
    }
    frame->captured = std::chrono::steady_clock::now();
    frame->index = next_index_++;
    frame->starts_shot = cuts_.is_cut(*frame) || !continues_;
    external_disparity_.attach(*frame);
    if (context_.device.is_cuda()) copy_to_pinned(*frame);
    continues_ = true;
    eye_ = frame->size;
    projection_ = frame->projection;
    end_time_ = frame->time + frame->duration;
    return std::make_shared<DecodedFrame>(std::move(*frame));
}

void FrameProducer::seek(std::int64_t index) {
    reader_->seek(index);
    next_index_ = index;
    continues_ = false;
}

bool FrameProducer::can_reopen() const {
    const auto is_standard_input = [](const std::string& input) { return input == "-" || input.starts_with("/dev/"); };
    return live_ && !finite_ && !past_range() && std::ranges::none_of(inputs_, is_standard_input);
}

void FrameProducer::reopen() {
    reader_.reset();  // A camera or a listening port can be open only once at a time.
    context_.resume_time = end_time_;
    continues_ = false;
    reader_ = open_frames(inputs_, context_, guess_);
}

bool FrameProducer::past_range() const {
    const std::optional<int>& end = context_.settings.frames.end;
    return end && next_index_ >= *end;
}

/// Copies the pixels to pinned memory, from which the pipeline's thread can upload them asynchronously.
void FrameProducer::copy_to_pinned(DecodedFrame& frame) {
    const auto pinned = [&](const Raster& raster) {
        if (raster.memory != Memory::host) return raster;
        const std::shared_ptr<Buffer> storage = staging_.take();
        Raster result = raster.copied_to(Device::cpu(), *storage, Memory::pinned);
        result.owner = storage;
        return result;
    };
    if (frame.array) {
        // Most of a still's cameras are uploaded only once, if at all. A quilt's views share one raster.
        const bool each_has_raster = !reader_->info.still && !frame.array->is_rendered;
        for (Eye& view : frame.array->views) view.raster = each_has_raster ? pinned(view.raster) : view.raster;
        return;
    }
    const bool packed = frame.is_packed();
    frame.left.raster = pinned(frame.left.raster);
    frame.right.raster = packed ? frame.left.raster : pinned(frame.right.raster);
}

}  // namespace midview
