// The FrameReaders: for one input that holds both eyes and for the demo scene, and the choice of a reader.
#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <span>

#include "core/log.hpp"
#include "core/pool.hpp"
#include "media/demo/demo_scene.hpp"
#include "media/file_names.hpp"
#include "media/formats/still.hpp"
#include "media/read/reader.hpp"
#include "media/uploader.hpp"

namespace midview {
namespace {

/// These pictures are examined in turn until one reveals the layout, because films open with black and 2D titles.
constexpr std::int64_t kSampledPictures[] = {0, 12, 48, 240, 1200, 4800};
/// A live source cannot seek back, so the pictures up to the examined one are buffered, but at most this many.
constexpr std::int64_t kMaxBufferedPictures = 13;

/// Returns whether a picture has the size of HDMI frame packing, and is blank where that has its gap.
bool is_frame_packed(const Device& device, const DecodedPicture& picture) {
    constexpr int kRingingRows = 8;  // Compression spreads the eyes' edges this far into the gap.
    constexpr double kMaxMeanDeviation = 3;
    const Rect gap = frame_packing_gap(picture.upright.size);
    if (gap.size().empty()) return false;
    Lattice inner = picture.upright;
    inner.origin = picture.upright.at(0, gap.y + kRingingRows);
    inner.size.height = gap.height - 2 * kRingingRows;
    const Image<Rgb> rows = to_rgb(device, {picture.raster, inner});
    double deviation = 0;
    for (const Rgb pixel : std::span(rows.data(), rows.size().area())) deviation += std::abs(pixel.g - rows(0, 0).g);
    return deviation <= kMaxMeanDeviation * double(rows.size().area());
}

/// Splits the pictures of one input into two eyes. The layout comes from --layout, else from a tag, else from the
/// file's name, else from the content.
class PackedReader : public FrameReader {
public:
    PackedReader(std::unique_ptr<PictureReader> pictures, const ReadContext& context, const ArrangementGuesser& guess)
        : pictures_(std::move(pictures)), option_(context.settings.layout) {
        info = pictures_->info;
        if (!info.live) from_name_ = packing_from_name(info.name);
        if (!buffer_next()) return;
        tag_ = buffered_.front().tag;
        if (from_name_ && from_name_->unusable && context.settings.allow_flat) from_name_.reset();
        if (is_pair(buffered_.front())) return;
        frame_packed_ = is_frame_packed(context.device, buffered_.front());
        if (option_ == Layout::automatic && !tag_ && !from_name_) detect_layout(context, guess);
        alternating_ = !flat_ && packing().layout == Layout::frames;
        if (!alternating_) return;
        info.rate /= 2;
        if (info.frame_count) *info.frame_count /= 2;
    }

    std::optional<DecodedFrame> read() override {
        std::optional<DecodedPicture> picture = next_picture();
        if (!picture) return std::nullopt;
        if (flat_) return pair_up(*picture, *picture);
        if (is_pair(*picture)) return pair_views(*picture);
        // A tag may appear on key frames only, and may change within the video.
        if (picture->tag) tag_ = picture->tag;
        picture->tag = tag_;
        const Packing found = packing();
        const Layout layout = resolve_layout_size(*picture, found, info.video);
        info.layout = layout_name(layout);
        info.right_eye_first = found.right_first;
        if ((layout == Layout::frames) != alternating_) {
            throw Error("{} changes to or from alternating frames; name its layout with --layout", info.name);
        }
        std::optional<DecodedFrame> frame = alternating_ ? pair_with_next(*picture) : split_picture(*picture, layout);
        if (frame && frame->size.empty()) throw Error("{} is too small to hold two eyes", info.name);
        if (frame && info.right_eye_first) std::swap(frame->left, frame->right);
        return frame;
    }

    void seek(std::int64_t index) override {
        buffered_.clear();
        pictures_->seek(alternating_ ? 2 * index : index);
    }

private:
    bool is_pair(const DecodedPicture& picture) const {
        return (option_ == Layout::automatic || info.video) && !picture.second_view.size.empty();
    }

    DecodedFrame split_picture(const DecodedPicture& picture, Layout layout) const {
        const Rect gap = frame_packed_ && layout == Layout::tb ? frame_packing_gap(picture.upright.size) : Rect{};
        return gap.size().empty() ? split(picture, layout) : split_around(picture, gap);
    }

    bool buffer_next() {
        std::optional<DecodedPicture> picture = pictures_->read();
        if (picture) buffered_.push_back(std::move(*picture));
        return picture.has_value();
    }

    std::optional<DecodedPicture> next_picture() {
        if (buffered_.empty() && !buffer_next()) return std::nullopt;
        DecodedPicture picture = std::move(buffered_.front());
        buffered_.pop_front();
        return picture;
    }

    /// Combines the hints in order of precedence. A weaker hint fills in what a stronger one leaves open: a tag may not
    /// state the size, and the option does not state the eye order.
    Packing packing() {
        const std::optional<Packing>& hint = tag_ ? tag_ : from_name_;
        if (option_ != Layout::automatic) {
            info.layout_origin = "option";
            return {option_, true, hint && hint->right_first};
        }
        if (!hint && from_content_) return *from_content_;
        if (!hint) throw Error("{} changes its layout; name one with --layout", info.name);
        info.layout_origin = tag_ ? "tag" : "name";
        if (hint->unusable) {
            throw Error("{} is {} by its {}, so its eyes cannot be separated; if that is wrong, use --layout",
                        info.name, hint->unusable, info.layout_origin);
        }
        const bool sized_by_name = !hint->size_stated && from_name_ && same_axis(hint->layout, from_name_->layout);
        return sized_by_name ? Packing{from_name_->layout, from_name_->size_stated, hint->right_first} : *hint;
    }

    void detect_layout(const ReadContext& context, const ArrangementGuesser& guess) {
        if (frame_packed_) {
            info.layout_origin = "content";
            from_content_ = Packing{Layout::tb, true};
            return;
        }
        const DecodedPicture first = buffered_.front();
        Arrangement arrangement = guess ? sample_arrangement(context.device, guess) : Arrangement::undecided;
        flat_ =
            context.settings.allow_flat && (arrangement == Arrangement::flat || arrangement == Arrangement::undecided);
        if (flat_) {
            info.layout = "flat";
            return;
        }
        if (arrangement == Arrangement::flat) {
            throw Error(
                "{} looks like an ordinary 2D picture; add the right eye as a second input, say how it holds "
                "both with --layout, or give its --depth-map",
                info.name);
        }
        info.layout_origin = arrangement == Arrangement::undecided ? "shape" : "content";
        if (arrangement == Arrangement::undecided) {
            const bool wide = first.upright.size.width * first.pixel_aspect >= first.upright.size.height;
            arrangement = wide ? Arrangement::side_by_side : Arrangement::top_bottom;
            notice("nothing tells the layout of {}, so it is taken as {}; --layout overrides that", info.name,
                   wide ? "side by side" : "top and bottom");
        }
        from_content_ = Packing{arrangement == Arrangement::side_by_side ? Layout::sbs : Layout::tb};
    }

    Arrangement sample_arrangement(const Device& device, const ArrangementGuesser& guess) {
        Arrangement arrangement = Arrangement::undecided;
        bool moved = false;
        for (const std::int64_t wanted : kSampledPictures) {
            const std::int64_t last = std::max<std::int64_t>(info.frame_count.value_or(INT64_MAX) - 1, 0);
            const std::int64_t index = std::min(wanted, last);
            if (index < kMaxBufferedPictures) {
                while (std::ssize(buffered_) <= index && buffer_next()) {
                }
            } else {
                if (info.live) break;
                moved = true;
                seek(index);
                if (!buffer_next()) break;
            }
            const Arrangement answer = guess(to_rgb(device, {buffered_.back().raster, buffered_.back().upright}));
            if (answer != Arrangement::undecided) arrangement = answer;
            if (index == last || arrangement == Arrangement::side_by_side || arrangement == Arrangement::top_bottom)
                break;
        }
        if (moved) seek(0);
        return arrangement;
    }

    DecodedFrame pair_views(const DecodedPicture& picture) {
        const Raster& right = picture.second_view;
        require_same_size(info.name, picture.raster.size, "its second picture", right.size);
        info.layout = "pair";
        return pair_up(picture, {right, picture.upright});
    }

    std::optional<DecodedFrame> pair_with_next(const DecodedPicture& first) {
        const std::optional<DecodedPicture> second = next_picture();
        if (!second) return std::nullopt;
        require_same_size(info.name, first.upright.size, "its next picture", second->upright.size);
        info.right_eye_first = first.is_right_eye.value_or(info.right_eye_first);
        DecodedFrame frame = pair_up(first, *second);
        frame.duration = second->time + second->duration - first.time;
        return frame;
    }

    std::unique_ptr<PictureReader> pictures_;
    std::deque<DecodedPicture> buffered_;
    Layout option_;
    std::optional<Packing> tag_;
    std::optional<Packing> from_name_;
    std::optional<Packing> from_content_;
    bool frame_packed_ = false;
    bool alternating_ = false;
    bool flat_ = false;
};

constexpr int kWidthsPerDisparity = 20;

/// Draws the built-in scene as an endless source.
class DemoReader : public FrameReader {
public:
    DemoReader(Size size, Memory memory) : memory_(memory) {
        info.name = "demo";
        info.layout = "pair";
        info.demo =
            std::make_shared<const DemoScene>(size, DisparityRange{0, ceil_div(size.width, kWidthsPerDisparity)});
    }

    std::optional<DecodedFrame> read() override {
        const double time = double(next_++) / info.rate;
        DecodedFrame frame(draw(time, 0), draw(time, 1));
        frame.optics = info.demo->optics();
        frame.time = time;
        frame.duration = 1 / info.rate;
        return frame;
    }

    void seek(std::int64_t index) override { next_ = index; }

private:
    Raster draw(double time, float position) {
        const std::shared_ptr<Image<Rgb>> image = images_.take();
        info.demo->draw(time, {position}, image->resize(memory_, info.demo->size()));
        return Raster(image, memory_);
    }

    Memory memory_;
    Pool<Image<Rgb>> images_;
    std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<PictureReader> open_pictures(const std::string& input, PictureBounds bounds, ReadContext& context) {
    if (input.starts_with("camera:")) return open_camera(input, context);
    return is_still_file(input) ? open_stills(input, bounds, context) : open_video(input, bounds, context);
}

std::unique_ptr<FrameReader> open_frames(const std::vector<std::string>& inputs, ReadContext& context,
                                         const ArrangementGuesser& guess) {
    const SourceSettings& settings = context.settings;
    if (inputs.empty()) throw UsageError("name one input, or the left and the right");
    const bool by_name = inputs.size() == 1 && settings.layout == Layout::automatic && !settings.allow_flat;
    if (settings.cameras || (by_name && quilt_from_name(inputs[0]))) return open_array(inputs, context);
    if (!settings.depth_map.empty() || settings.layout == Layout::rgbd || (by_name && is_rgbd_name(inputs[0]))) {
        return open_with_depth(inputs, context);
    }
    if (inputs.size() > 2) throw UsageError("name one input, or the left and the right; more need --cameras");
    if (inputs.size() == 2) {
        auto left = open_pictures(inputs[0], kOneEye, context);
        return open_pair(std::move(left), open_pictures(inputs[1], kOneEye, context), context);
    }
    if (inputs[0] == "demo") {
        return std::make_unique<DemoReader>(context.settings.demo_size, context.device.staging_memory());
    }
    std::unique_ptr<PictureReader> pictures = open_pictures(inputs[0], kBothEyes, context);
    if (std::unique_ptr<PictureReader> right = pictures->open_right_eye()) {
        return open_pair(std::move(pictures), std::move(right), context);
    }
    if (context.settings.sync.value_or(0) != 0) warn("--sync has no effect without an input or a track for each eye");
    return std::make_unique<PackedReader>(std::move(pictures), context, guess);
}

}  // namespace midview
