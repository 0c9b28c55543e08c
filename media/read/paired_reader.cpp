// Two inputs as the two eyes. The left one sets the clock, and each of its pictures takes the nearest in time.
#include <cmath>

#include "core/log.hpp"
#include "media/read/frame_reader.hpp"

namespace midview {
namespace {

/// Containers round times, Matroska to milliseconds.
constexpr double kSameTime = 0.002;

class PairedReader : public FrameReader {
public:
    PairedReader(std::unique_ptr<PictureReader> left, std::unique_ptr<PictureReader> right)
        : left_(std::move(left)), right_(std::move(right)) {
        const SourceInfo& other = right_->info;
        info = left_->info;
        info.name += " + " + other.name;
        info.layout = "pair";
        info.live |= other.live;
        info.video |= other.video;
        info.files.insert(info.files.end(), other.files.begin(), other.files.end());
        if (!info.open_sound) info.open_sound = other.open_sound;
        if (info.frame_count && other.frame_count) {
            const std::int64_t covered = std::llround(double(*other.frame_count) / other.rate * info.rate);
            info.frame_count = std::min(*info.frame_count, std::max<std::int64_t>(covered, 1));
        }
        if (std::abs(other.rate / info.rate - 1) > 0.0005 && !info.live && !info.still) {
            warn("{} has {:.5g} frames a second and {} has {:.5g}; they are paired by time", left_->info.name,
                 info.rate, other.name, other.rate);
        }
        if (other.first_number != info.first_number && !info.video && !info.still) {
            warn("{} starts at {} and {} at {}; their first files are paired", left_->info.name, info.first_number,
                 other.name, other.first_number);
        }
    }

    std::optional<DecodedFrame> read() override {
        const std::optional<DecodedPicture> left = left_->read();
        if (!left) {
            if (!info.live && nearest_ && right_outlasts_left()) warn_of_end(*left_, *right_);
            return std::nullopt;
        }
        if (!advance_right_to(left->time)) {
            warn_of_end(*right_, *left_);
            return std::nullopt;
        }
        left_end_ = left->time + left->duration;
        const DecodedFrame frame = pair_up(*left, *nearest_);
        require_same_size(left_->info.name, frame.size, right_->info.name,
                          display_size(nearest_->upright.size, nearest_->pixel_aspect));
        return frame;
    }

    void seek(std::int64_t index) override {
        left_->seek(index);
        nearest_ = ahead_ = std::nullopt;
        sought_ = true;
    }

private:
    /// False if the right input ends before that time.
    bool advance_right_to(double time) {
        if (std::exchange(sought_, false)) right_->seek(right_->index_at(time));
        if (!nearest_) nearest_ = right_->read();
        while (nearest_ && nearest_->time < time - kSameTime) {
            if (!ahead_) ahead_ = right_->read();
            if (!ahead_) return time < nearest_->time + nearest_->duration - kSameTime;
            if (ahead_->time - time > time - nearest_->time - kSameTime) break;
            nearest_ = std::exchange(ahead_, std::nullopt);
        }
        return nearest_.has_value();
    }

    bool right_outlasts_left() {
        if (!ahead_) ahead_ = right_->read();
        while (ahead_ && ahead_->time < left_end_ - kSameTime) ahead_ = right_->read();
        return ahead_.has_value();
    }

    void warn_of_end(const PictureReader& shorter, const PictureReader& longer) {
        if (std::exchange(warned_, true)) return;
        warn("{} is shorter than {}, whose rest is left out", shorter.info.name, longer.info.name);
    }

    std::unique_ptr<PictureReader> left_;
    std::unique_ptr<PictureReader> right_;
    std::optional<DecodedPicture> nearest_;
    std::optional<DecodedPicture> ahead_;
    double left_end_ = 0;
    bool sought_ = false;
    bool warned_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> open_paired(std::unique_ptr<PictureReader> left, std::unique_ptr<PictureReader> right) {
    return std::make_unique<PairedReader>(std::move(left), std::move(right));
}

}  // namespace midview
