#include "app/window/playback.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/clock.hpp"
#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"

namespace midview {
namespace {

// A frame may be shown this many seconds early. Frames fall due just as the screen refreshes, and without slack they
// would land now before a refresh and now after it.
constexpr double kSlack = 0.003;
// If a frame is later than this many seconds, the machine is too slow or was busy elsewhere. Playback then resets its
// clock instead of racing to catch up.
constexpr double kMaxLateness = 0.25;
constexpr double kDecoderPollPeriod = 0.002;

class ClosedSource final : public Source {
public:
    explicit ClosedSource(SourceInfo info) : info_(std::move(info)) {}

    const SourceInfo& info() const override { return info_; }
    Playback::Frame next() override { return nullptr; }
    Playback::Frame poll() override { return nullptr; }
    bool ended() const override { return true; }
    bool stalled() const override { return false; }
    std::int64_t dropped() const override { return 0; }
    void seek(std::int64_t /*frame*/) override {}

private:
    SourceInfo info_;
};

}  // namespace

Playback::Playback(std::unique_ptr<Source> source, FrameRange range)
    : source_(std::move(source)), range_(range), seek_target_(range.first) {}

std::optional<std::int64_t> Playback::last_index() const {
    std::optional<std::int64_t> end = info().frame_count;
    if (range_.end) end = std::min<std::int64_t>(*range_.end, end.value_or(*range_.end));
    return end ? std::optional(std::max(*end - 1, first_index())) : std::nullopt;
}

void Playback::update(double now, Pace pace) {
    try {
        advance(now, pace);
    } catch (...) {
        playing = false;
        seek_target_.reset();
        throw;
    }
}

const Playback::Frame& Playback::next_frame() {
    if (!next_ && !source_->ended()) next_ = source_->poll();
    return next_;
}

void Playback::advance(double now, Pace pace) {
    if (!playing) origin_.reset();
    const bool source_sets_pace = info().live && !info().download;
    const bool due_at_once = seek_target_ || (playing && (source_sets_pace || pace == Pace::unpaced));
    if (due_at_once && next_frame()) {
        frame_ = std::exchange(next_, nullptr);
        seek_target_.reset();
        origin_.reset();
    }
    if (!next_ && source_->ended()) seek_target_.reset();  // The container may claim more frames than it holds.
    if (seek_target_ || !playing || !frame_ || source_sets_pace || info().still) return;

    if (!origin_) origin_ = now - frame_->time;
    if (!due_at_once) take_due_frames(now, pace);
    if (pace == Pace::unpaced && next_frame()) origin_ = now - next_->time;  // The next frame is due at once.
    const bool frame_is_over = pace == Pace::unpaced || now + kSlack >= due_time(*frame_) + frame_->duration;
    if (next_frame() || !source_->ended() || !frame_is_over) return;
    if (loop && can_seek()) {
        seek(first_index());
    } else {
        playing = false;
    }
}

void Playback::take_due_frames(double now, Pace pace) {
    const Frame before = frame_;
    while (next_frame() && due_time(*next_) <= now + kSlack) {
        if (frame_ != before) ++dropped_;
        frame_ = std::exchange(next_, nullptr);
        // The stages must see the first frame of a shot, or they would carry the last shot into it.
        if (pace != Pace::real_time || frame_->starts_shot) break;
    }
    if (frame_ == before) return;
    const double late = now - due_time(*frame_);
    // A frame is `captured` when its decoding ends.
    if (const double waited = 1000 * late - milliseconds_since(frame_->captured); waited > 0)
        trace_counter(trace_name::kDecodeWait, waited);
    if (late > kMaxLateness) origin_ = now - frame_->time;
}

double Playback::seconds_until_due(double now) const {
    if (!seek_target_ && (!playing || info().still || (info().live && ended()))) {
        return std::numeric_limits<double>::infinity();
    }
    if (!next_ || !origin_) return kDecoderPollPeriod;
    return std::max(due_time(*next_) - now, 0.0);
}

void Playback::toggle_pause() {
    playing = !playing;
    if (playing && !next_ && source_->ended()) seek(first_index());
}

void Playback::step(int frames) {
    playing = false;
    // The next frame needs no seek, so it continues the shot just as it would in play.
    if (frames == 1 && !seek_target_ && !info().still) {
        seek_target_ = index() + 1;
    } else {
        seek(index() + frames);
    }
}

void Playback::seek(std::int64_t index) {
    if (!can_seek()) return;
    index = std::clamp(index, first_index(), last_index().value_or(std::numeric_limits<int>::max()));
    if (seek_target_ == index) return;
    seek_target_ = index;
    next_.reset();
    source_->seek(index);
}

void Playback::close() {
    source_ = std::make_unique<ClosedSource>(info());
}

}  // namespace midview
