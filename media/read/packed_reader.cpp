// One input that holds both eyes. Its layout comes from the option, else a tag, else the name, else the content.
#include <algorithm>
#include <deque>

#include "core/log.hpp"
#include "media/read/frame_reader.hpp"
#include "media/uploader.hpp"

namespace midview {
namespace {

/// The pictures that are asked for the layout, until one tells: films open with black and with flat titles.
constexpr std::int64_t kSampledPictures[] = {0, 12, 48, 240, 1200, 4800};
/// A live source cannot go back, so what is looked at must be kept.
constexpr std::int64_t kMaxKeptPictures = 13;

class PackedReader : public FrameReader {
public:
    PackedReader(std::unique_ptr<PictureReader> pictures, const ReadContext& context, const ArrangementGuesser& guess)
        : pictures_(std::move(pictures)), option_(context.settings.layout) {
        info = pictures_->info;
        if (!info.live) from_name_ = packing_from_name(info.name);
        if (!keep_next()) return;
        tag_ = kept_.front().tag;
        if (from_name_ && from_name_->unusable && context.settings.allow_flat) from_name_.reset();
        if (is_pair(kept_.front())) return;
        if (option_ == Layout::automatic && !tag_ && !from_name_) judge_content(context, guess);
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
        // A tag may come on key frames only, and may change.
        if (picture->tag) tag_ = picture->tag;
        picture->tag = tag_;
        const Packing found = packing();
        const Layout layout = sized_layout(*picture, found, info.video);
        info.layout = layout_name(layout);
        info.right_eye_first = found.right_first;
        if ((layout == Layout::frames) != alternating_) {
            throw Error("{} changes to or from alternating frames; name its layout with --layout", info.name);
        }
        std::optional<DecodedFrame> frame = alternating_ ? pair_with_next(*picture) : split(*picture, layout);
        if (frame && frame->size.empty()) throw Error("{} is too small to hold two eyes", info.name);
        if (frame && info.right_eye_first) std::swap(frame->left, frame->right);
        return frame;
    }

    void seek(std::int64_t index) override {
        kept_.clear();
        pictures_->seek(alternating_ ? 2 * index : index);
    }

private:
    bool is_pair(const DecodedPicture& picture) const {
        return option_ == Layout::automatic && !picture.second_view.size.empty();
    }

    bool keep_next() {
        std::optional<DecodedPicture> picture = pictures_->read();
        if (picture) kept_.push_back(std::move(*picture));
        return picture.has_value();
    }

    std::optional<DecodedPicture> next_picture() {
        if (kept_.empty() && !keep_next()) return std::nullopt;
        DecodedPicture picture = std::move(kept_.front());
        kept_.pop_front();
        return picture;
    }

    /// What a stronger hint leaves open, a weaker one may tell: a tag has no size, and the option no eye order.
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

    void judge_content(const ReadContext& context, const ArrangementGuesser& guess) {
        const DecodedPicture first = kept_.front();
        Arrangement verdict = guess ? ask_pictures(context.device, guess) : Arrangement::undecided;
        flat_ = context.settings.allow_flat && (verdict == Arrangement::flat || verdict == Arrangement::undecided);
        if (flat_) {
            info.layout = "flat";
            return;
        }
        if (verdict == Arrangement::flat) {
            throw Error(
                "{} looks like an ordinary 2D picture; add the right eye as a second input, or say how it holds "
                "both with --layout",
                info.name);
        }
        info.layout_origin = verdict == Arrangement::undecided ? "shape" : "content";
        if (verdict == Arrangement::undecided) {
            const bool wide = first.upright.size.width * first.pixel_aspect >= first.upright.size.height;
            verdict = wide ? Arrangement::side_by_side : Arrangement::top_bottom;
            notice("nothing tells the layout of {}, so it is taken as {}; --layout overrides that", info.name,
                   wide ? "side by side" : "top and bottom");
        }
        from_content_ = Packing{verdict == Arrangement::side_by_side ? Layout::sbs : Layout::tb};
    }

    Arrangement ask_pictures(const Device& device, const ArrangementGuesser& guess) {
        Arrangement verdict = Arrangement::undecided;
        bool sought = false;
        for (const std::int64_t wanted : kSampledPictures) {
            const std::int64_t last = std::max<std::int64_t>(info.frame_count.value_or(INT64_MAX) - 1, 0);
            const std::int64_t index = std::min(wanted, last);
            if (index < kMaxKeptPictures) {
                while (std::ssize(kept_) <= index && keep_next()) {
                }
            } else {
                if (info.live) break;
                sought = true;
                seek(index);
                if (!keep_next()) break;
            }
            const Arrangement answer = guess(to_rgb(device, {kept_.back().raster, kept_.back().upright}));
            if (answer != Arrangement::undecided) verdict = answer;
            if (index == last || verdict == Arrangement::side_by_side || verdict == Arrangement::top_bottom) break;
        }
        if (sought) seek(0);
        return verdict;
    }

    DecodedFrame pair_views(const DecodedPicture& picture) {
        const Raster& right = picture.second_view;
        require_same_size(info.name, picture.raster.size, "its second picture", right.size);
        info.layout = "pair";
        return pair_up(picture, {right, {right.size}});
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
    std::deque<DecodedPicture> kept_;
    Layout option_;
    std::optional<Packing> tag_;
    std::optional<Packing> from_name_;
    std::optional<Packing> from_content_;
    bool alternating_ = false;
    bool flat_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> open_packed(std::unique_ptr<PictureReader> pictures, const ReadContext& context,
                                         const ArrangementGuesser& guess) {
    return std::make_unique<PackedReader>(std::move(pictures), context, guess);
}

}  // namespace midview
