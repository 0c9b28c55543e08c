#include "app/window/pictures/stopwatch.hpp"

#include <algorithm>

#include "core/clock.hpp"

namespace midview {
namespace {

constexpr std::size_t kFramesInMedian = 15;

double time_picture(Pipeline& pipeline, const Pipeline::Input& frame, const ResolvedSettings& settings) {
    pipeline.renderer().finish();
    const auto start = std::chrono::steady_clock::now();
    pipeline.process(frame, settings);
    pipeline.renderer().finish();
    return milliseconds_since(start);
}

double time_afresh(Pipeline& pipeline, const Pipeline::Input& frame, const ResolvedSettings& settings) {
    Pipeline::Past none;
    pipeline.exchange_past(none);
    return time_picture(pipeline, frame, settings);
}

}  // namespace

Stopwatch::Method Stopwatch::method_of(const Settings& settings) {
    const RenderSettings& render = settings.render;
    return {settings.rig,    settings.stereo,    render.synthesis, render.occlusion_threshold,
            render.renderer, render.display.kind};
}

std::optional<double> Stopwatch::time_in_play(Pipeline& pipeline, const Pipeline::Input& frame,
                                              const ResolvedSettings& settings) {
    if (std::exchange(method_, method_of(settings)) != method_of(settings)) times_.clear();
    // The pipeline may have drawn the frame on which timing starts.
    if (const Pipeline::Input last = std::exchange(frame_, frame); last && last != frame) {
        if (times_.size() == kFramesInMedian) times_.pop_front();
        times_.push_back(time_picture(pipeline, frame, settings));
    }
    if (times_.empty()) return std::nullopt;
    std::vector<double> sorted(times_.begin(), times_.end());
    std::ranges::sort(sorted);
    return sorted[(sorted.size() - 1) / 2];
}

double Stopwatch::time_at_rest(Pipeline& pipeline, const Pipeline::Input& frame, const ResolvedSettings& settings) {
    frame_ = nullptr;
    return at_rest_.get({frame, method_of(settings)}, [&] {
        if (!frame->starts_shot && !spare_) spare_.emplace(device_);
        Pipeline& timed = frame->starts_shot ? pipeline : *spare_;
        // A first run mostly compiles shaders, loads kernels and allocates the card's memory.
        const std::pair<const Pipeline*, Synthesis> user(&timed, settings.render.synthesis);
        const bool new_shaders = std::exchange(warmed_, user) != user && settings.render.renderer == RendererKind::gl;
        if (new_shaders || device_.is_cuda()) time_afresh(timed, frame, settings);
        return time_afresh(timed, frame, settings);
    });
}

void Stopwatch::clear() {
    frame_ = nullptr;
    times_.clear();
    at_rest_.clear();
    spare_.reset();
    warmed_.reset();
}

}  // namespace midview
