#include "app/window/captures.hpp"

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "app/export/stereo_tag.hpp"
#include "core/trace/trace.hpp"
#include "render/display/panel.hpp"

namespace midview {
namespace {

// A picture of a recording lasts between these many seconds, so that a pause leaves no long gap.
constexpr double kShortestPicture = 1.0 / 120;
constexpr double kLongestPicture = 1;

std::string suffix_of(const PictureRequest& request) {
    return request.layer == Layer::picture ? name_suffix(request.settings.render.display) : "";
}

void require_shown(const Pictures& pictures) {
    if (!pictures.set().shown) throw Error("there is no picture to save");
}

}  // namespace

Captures::Captures(std::string folder, std::unique_ptr<TraceRecorder> trace, Notices& notices)
    : folder_(std::move(folder)), notices_(notices), trace_(std::move(trace)) {}

std::string Captures::unused_name(const std::string& ending) const {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    char stem[32];
    std::strftime(stem, sizeof stem, "midview-%Y%m%d-%H%M%S", localtime_r(&now, &local));
    for (int serial = 1;; ++serial) {
        const std::string name = serial == 1 ? stem + ending : fmt::format("{}-{}{}", stem, serial, ending);
        const std::filesystem::path path = (std::filesystem::path(folder_) / name).lexically_normal();
        if (!std::filesystem::exists(path)) return path;
    }
}

template <class Pixel>
void Captures::save(const Image<Pixel>& pixels, const std::string& suffix) {
    const std::string path = unused_name(suffix + ".png");
    write_still(path, pixels.view());
    notices_.info("saved " + path);
}

void Captures::save_picture(Pictures& pictures) {
    notices_.attempt([&] {
        require_shown(pictures);
        Image<Rgb> pixels(pictures.set().shown.size);
        pictures.read_shown(pixels);
        save(pixels, suffix_of(pictures.request()));
    });
}

void Captures::save_cut_out(const Pictures& pictures) {
    if (!pictures.set().cut_out_disparity) return notices_.info(kNoCutOut);
    notices_.attempt([&] { save(pictures.cut_out(), "-cut"); });
}

void Captures::save_window(const std::function<Image<Rgb>()>& screenshot) {
    notices_.attempt([&] { save(screenshot(), "-window"); });
}

void Captures::start_recording(Subject subject, Pictures& pictures, const SourceInfo& source) {
    stop_recording();
    notices_.attempt([&] {
        require_shown(pictures);
        const bool raw = subject == Subject::source;
        const PictureRequest& request = pictures.request();
        sink_path_ = unused_name((raw ? "-fsbs" : suffix_of(request)) + ".mp4");
        DisplaySettings packing;
        if (raw) {
            packing.kind = Display::side_by_side;
        } else if (request.layer == Layer::picture) {
            packing = request.settings.render.display;
        }
        // A recording has no sound, because pauses, seeks and loops give it times that differ from the source's.
        SinkSettings sink{.audio = false};
        if (must_be_unscaled(packing.kind)) sink.chroma = Chroma::full;
        sink_ = std::make_unique<Sink>(sink_path_, sink, source, pictures.device(), stereo_tag(packing));
        subject_ = subject;
        recorded_frame_.reset();
        notices_.info("recording to " + sink_path_);
        record(pictures, 0);
    });
}

FrameTiming Captures::next_timing(const Pipeline::Input& frame, double now) {
    if (!recorded_frame_) return {0, 0, std::max(frame->duration, kShortestPicture)};
    // Played frames keep the source's timing, however fast this machine is. Changes to a paused frame are timed by the
    // clock.
    double gap = frame == recorded_frame_ ? now - recorded_at_ : frame->time - recorded_frame_->time;
    if (gap <= 0 || gap > kLongestPicture) gap = timing_.duration;
    gap = std::max(gap, kShortestPicture);
    return {timing_.index + 1, timing_.time + gap, gap};
}

void Captures::record(Pictures& pictures, double now) {
    const Pipeline::Input& frame = pictures.request().frame;
    if (!sink_ || (subject_ == Subject::source ? frame == recorded_frame_ : !pictures.set().shown)) return;
    const TraceScope scope("record");
    timing_ = next_timing(frame, now);
    recorded_frame_ = frame;
    recorded_at_ = now;
    const bool written = notices_.attempt([&] {
        if (subject_ == Subject::source) return sink_->write_eyes(*frame, timing_);
        sink_->write(pictures.set().shown.size, timing_, [&](ImageView<Rgb> to) { pictures.read_shown(to); });
    });
    if (written) return;
    sink_.reset();
    all_complete_ = false;
}

void Captures::stop_recording() {
    if (!sink_) return;
    all_complete_ &= notices_.attempt([&] {
        std::exchange(sink_, nullptr)->finish();
        notices_.info("saved " + sink_path_);
    });
}

void Captures::start_trace(const std::string& extension) {
    notices_.attempt([&] {
        trace_ = std::make_unique<TraceRecorder>(unused_name("-trace" + extension));
        notices_.info("tracing to " + trace_->path());
    });
}

void Captures::stop_trace() {
    if (!trace_) return;
    all_complete_ &= notices_.attempt([&] {
        const std::unique_ptr<TraceRecorder> trace = std::move(trace_);
        trace->finish();
        notices_.info("saved " + trace->path());
    });
}

void Captures::watch_trace() {
    if (trace_ && trace_->failed()) stop_trace();
}

bool Captures::finish() {
    stop_trace();  // The trace goes first, because an encoder on a lost device throws again.
    stop_recording();
    return all_complete_;
}

}  // namespace midview
