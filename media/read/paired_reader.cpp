// The FrameReader for an input or a track per eye.
#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "media/read/follower.hpp"
#include "media/read/sync.hpp"

namespace midview {
namespace {

/// Free-running cameras are at most half a frame apart. A greater distance means that a driver has dropped a picture.
constexpr double kMaxFramesApart = 0.6;

/// The left input sets the frames, and each of its pictures is paired with the right picture that is nearest in time.
class PairedReader : public FrameReader {
public:
    PairedReader(std::unique_ptr<PictureReader> left, std::unique_ptr<PictureReader> right, const ReadContext& context)
        : left_(std::move(left)), right_(std::move(right)), names_{left_->info.name, right_.reader().info.name} {
        combine_info();
        if (context.settings.sync) {
            shift(*context.settings.sync);
        } else if (!info.live && !info.still) {
            shift(find_shift(context));
            seek(0);
        }
        warns_of_end_ = true;
    }

    std::optional<DecodedFrame> read() override {
        std::optional<DecodedPicture> left;
        const DecodedPicture* right = nullptr;
        do {
            left = left_->read();
            if (!left) {
                if (!info.live && right_.outlasts(left_end_)) warn_of_end(names_[0], names_[1]);
                return std::nullopt;
            }
            right = right_.picture_at(left->time - delay_);
            if (!right) {
                warn_of_end(names_[1], names_[0]);
                return std::nullopt;
            }
        } while (lacks_partner(*left, *right));
        left_end_ = left->time + left->duration - delay_;
        DecodedFrame frame = pair_up(*left, *right);
        require_same_size(names_[0], frame.size, names_[1], display_size(right->upright.size, right->pixel_aspect));
        // Frames keep the clock of the input that has the sound, so that the sound stays in step.
        if (!left_->info.open_sound && right_.reader().info.open_sound) frame.time -= delay_;
        return frame;
    }

    void seek(std::int64_t index) override {
        left_->seek(index + std::max(info.sync, 0));
        right_.restart();
    }

private:
    void combine_info() {
        const SourceInfo& other = right_.reader().info;
        info = left_->info;
        if (other.name == info.name) {
            names_ = {"the left eye of " + info.name, "the right eye of " + info.name};
        } else {
            info.name += " + " + other.name;
        }
        info.layout = "pair";
        add_input(info, other);
        count_frames();
        if (std::abs(other.rate / info.rate - 1) > 0.0005 && !info.live && !info.still) {
            warn("{} has {:.5g} frames a second and {} has {:.5g}; they are paired by time", names_[0], info.rate,
                 names_[1], other.rate);
        }
        if (other.first_number != info.first_number && !info.video && !info.still) {
            warn("{} starts at {} and {} at {}; their first files are paired", names_[0], info.first_number, names_[1],
                 other.first_number);
        }
    }

    void count_frames() {
        const SourceInfo &left = left_->info, &right = right_.reader().info;
        if (!left.frame_count) return;
        std::int64_t count = *left.frame_count - std::max(info.sync, 0);
        if (right.frame_count) {
            const std::int64_t covered = std::llround(double(*right.frame_count) / right.rate * left.rate);
            count = std::min(count, std::max<std::int64_t>(covered, 1) + std::min(info.sync, 0));
        }
        if (count < 1 && info.sync != 0) throw UsageError("--sync {} leaves no frame of {}", info.sync, info.name);
        info.frame_count = count;
    }

    /// Leaves out the frames that one input has before the other starts.
    void shift(int frames) {
        info.sync = frames;
        delay_ = frames / info.rate;
        count_frames();
        if (frames != 0 && !info.live) return seek(0);
        for (int skipped = 0; skipped < frames && left_->read(); ++skipped) {
        }
    }

    /// Returns the shift that the footage clearly shows, or else 0. It tells the user of any that it suspects.
    int find_shift(const ReadContext& context) {
        const SyncEstimate found = estimate_sync(*this, context);
        if (found.frames == 0) return 0;
        const int count = std::abs(found.frames);
        const std::string offset = fmt::format("{} frame{} {} {}", count, count == 1 ? "" : "s",
                                               found.frames > 0 ? "after" : "before", names_[0]);
        if (found.clear) {
            warn("{} starts {}, so they are put in step; --sync 0 leaves them as they are", names_[1], offset);
        } else {
            warn("{} may start {}, but the motion does not prove it; if so, --sync={} puts them in step", names_[1],
                 offset, found.frames);
        }
        return found.clear ? found.frames : 0;
    }

    /// Returns whether the right camera has no picture of this instant, having started later or dropped it.
    bool lacks_partner(const DecodedPicture& left, const DecodedPicture& right) const {
        const double allowed = kMaxFramesApart * std::max(left.duration, right.duration);
        return left_->on_shared_clock && right_.reader().on_shared_clock &&
               std::abs(right.time + delay_ - left.time) > allowed;
    }

    void warn_of_end(const std::string& shorter, const std::string& longer) {
        if (!std::exchange(warns_of_end_, false)) return;
        warn("{} {} {}, whose rest is left out", shorter, info.sync == 0 ? "is shorter than" : "ends before", longer);
    }

    std::unique_ptr<PictureReader> left_;
    Follower right_;
    std::array<std::string, 2> names_;
    double delay_ = 0;     ///< The left clock's reading minus the right one's, in seconds.
    double left_end_ = 0;  ///< It is on the right input's clock.
    bool warns_of_end_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> open_pair(std::unique_ptr<PictureReader> left, std::unique_ptr<PictureReader> right,
                                       const ReadContext& context) {
    return std::make_unique<PairedReader>(std::move(left), std::move(right), context);
}

}  // namespace midview
