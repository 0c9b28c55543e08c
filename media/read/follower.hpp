// Keeps a second input in step with a first one.
#pragma once

#include "media/read/reader.hpp"

namespace midview {

/// Gives the picture of its input that is nearest to each of a rising series of times.
class Follower {
public:
    /// Times that differ by less than this many seconds are equal, because Matroska rounds them to milliseconds.
    static constexpr double kSameTime = 0.002;

    explicit Follower(std::unique_ptr<PictureReader> reader) : reader_(std::move(reader)) {}

    /// Returns null if the input ends before `time`. The picture is valid until the next call.
    const DecodedPicture* picture_at(double time) {
        if (std::exchange(seek_pending_, false)) reader_->seek(reader_->index_at(std::max(time, 0.0)));
        if (!nearest_) nearest_ = reader_->read();
        // A camera's next picture comes a frame later, so it is awaited only if it can be nearer.
        const double near_enough = reader_->on_shared_clock ? 0.5 / reader_->info.rate : kSameTime;
        while (nearest_ && nearest_->time < time - near_enough) {
            if (!lookahead_) lookahead_ = reader_->read();
            if (!lookahead_) return time < nearest_->time + nearest_->duration - kSameTime ? &*nearest_ : nullptr;
            if (lookahead_->time - time > time - nearest_->time - kSameTime) break;
            nearest_ = std::exchange(lookahead_, std::nullopt);
        }
        return nearest_ ? &*nearest_ : nullptr;
    }

    /// Lets the next time be any. The input must not be live.
    void restart() {
        nearest_ = lookahead_ = std::nullopt;
        seek_pending_ = true;
    }

    /// Returns whether a picture has been given, and another starts at `time` or later.
    bool outlasts(double time) {
        if (!nearest_) return false;
        if (!lookahead_) lookahead_ = reader_->read();
        while (lookahead_ && lookahead_->time < time - kSameTime) lookahead_ = reader_->read();
        return lookahead_.has_value();
    }

    const PictureReader& reader() const { return *reader_; }

private:
    std::unique_ptr<PictureReader> reader_;
    std::optional<DecodedPicture> nearest_;
    std::optional<DecodedPicture> lookahead_;
    bool seek_pending_ = false;
};

/// Adds what a further input brings to the description of a source: its files, its sound if there is none yet, and
/// whether it is live or a video.
inline void add_input(SourceInfo& info, const SourceInfo& other) {
    info.download = (info.live || other.live) && info.download == info.live && other.download == other.live;
    info.live |= other.live;
    info.video |= other.video;
    info.files.insert(info.files.end(), other.files.begin(), other.files.end());
    if (!info.open_sound && other.open_sound) {
        info.open_sound = other.open_sound;
        info.extras = other.extras;
    }
}

}  // namespace midview
