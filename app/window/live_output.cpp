#include "app/window/live_output.hpp"

#include <algorithm>
#include <cmath>

#include "app/export/stereo_tag.hpp"
#include "core/trace/trace.hpp"

namespace midview {
namespace {

/// A frame that lies more than this many seconds after the last one was sought.
constexpr double kLongestStep = 1;

}  // namespace

LiveOutput::LiveOutput(const std::string& output, SinkSettings settings, const SourceInfo& source, const Device& device,
                       const DisplaySettings& display)
    : name_(shown_name(output)), period_(1 / source.rate) {
    if (!is_live(output_kind(output))) {
        throw UsageError(
            "cannot write {}: the window sends only to a pipe, a stream or a video device; `midview render` "
            "writes files",
            name_);
    }
    if (must_be_unscaled(display.kind) && settings.chroma == Chroma::automatic) settings.chroma = Chroma::full;
    settings.never_waits = true;
    sink_ = std::make_unique<Sink>(output, settings, source, device, stereo_tag(display));
}

void LiveOutput::update(Pictures& pictures, double now, bool at_rest, Notices& notices) {
    at_rest_ = at_rest && pictures.set().shown;
    if (!sink_ || !pictures.set().shown) return;
    if (const bool lost = sink_->is_lost(); lost != std::exchange(was_lost_, lost)) {
        notices.repeat_warning(name_ + (lost ? " is lost; trying again until it returns" : " is back"));
    }

    const Pipeline::Input& frame = pictures.request().frame;
    const bool is_new = frame != sent_frame_;
    if (!is_new && seconds_until_due(now) > 0) return;
    // Played frames keep the source's timing, and with it their sound. All others are timed by the clock.
    const double step = sent_frame_ ? frame->time - sent_frame_->time : 0;
    const bool follows = !is_repeating_ && step > 0 && step <= kLongestStep;
    const double elapsed = period_ * std::max(std::floor((now - sent_at_) / period_), 1.0);
    if (sent_frame_) time_ += follows ? step : elapsed;
    sent_at_ = is_new ? now : sent_at_ + elapsed;
    sent_frame_ = frame;
    is_repeating_ = !is_new;

    FrameTiming timing(sent_count_++, time_, period_);
    timing.sound_time = is_new && !at_rest && !muted_ ? std::optional(frame->time) : std::nullopt;
    send(pictures, timing, notices);
}

double LiveOutput::seconds_until_due(double now) const {
    return sink_ && at_rest_ ? std::max(sent_at_ + period_ - now, 0.0) : HUGE_VAL;
}

void LiveOutput::send(Pictures& pictures, const FrameTiming& timing, Notices& notices) {
    const TraceScope scope("send");
    failed_ = !notices.attempt([&] {
        try {
            sink_->write(pictures.set().shown.size, timing, [&](ImageView<Rgb> to) { pictures.read_shown(to); });
        } catch (const ReaderGone& end) {
            notices.info(end.what());
            sink_.reset();
        } catch (const Interrupted&) {
            sink_.reset();
        }
    });
    if (failed_) sink_.reset();
}

}  // namespace midview
