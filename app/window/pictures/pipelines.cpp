#include "app/window/pictures/pipelines.hpp"

#include "core/gl/context.hpp"
#include "core/progress.hpp"
#include "core/trace/trace.hpp"

namespace midview {
namespace {

bool have_same_depth(const RenderRequest& one, const RenderRequest& other) {
    return one.frame == other.frame && one.settings.rig == other.settings.rig &&
           one.settings.stereo == other.settings.stereo;
}

}  // namespace

Rendering Pipelines::Branch::render(const RenderRequest& request, Settings settings) {
    if (request.in_background) settings.render.renderer = RendererKind::cpu;
    // Where the CPU also runs OpenGL, it paints four times as fast with its own stages as with the shaders.
    const bool cpu_paints =
        request.in_background || (!pipeline.device().is_cuda() && gl::renderer_name().starts_with("llvmpipe"));
    const ResolvedSettings resolved =
        resolve(std::move(settings), {.destination = cpu_paints ? Destination::memory : Destination::window});
    Rendering made;
    if (request.held) {
        made.milliseconds = request.playing ? stopwatch.time_in_play(pipeline, request.frame, resolved)
                                            : stopwatch.time_at_rest(pipeline, request.frame, resolved);
    } else {
        stopwatch.clear();
    }
    if (request.cut_box) {
        if (!cutter) cutter.emplace(pipeline.device());
        made.frame = pipeline.analyse(request.frame, resolved);
        made.cut_out = cutter->cut(made.frame, *request.cut_box);
        made.picture = pipeline.draw(made.cut_out->dimmed, resolved);
    } else {
        made.picture = pipeline.process(request.frame, resolved);
        made.frame = made.picture->frame();
    }
    if (request.needs_maps && made.frame.maps().left.empty()) made.frame = pipeline.analyse(request.frame, resolved);
    made.tracks = pipeline.tracks();
    return made;
}

Renderings Pipelines::render(const RenderRequest& request) {
    Renderings made;
    made.current = current_.render(request, request.settings);
    made.drawn_with = current().renderer().description();
    if (request.held) {
        if (!held_) held_.emplace(current().device());
        made.held = held_->render(request, *request.held);
    }
    return made;
}

void BackgroundPipelines::pursue(const RenderRequest* wanted) {
    if (working() && !(wanted && have_same_depth(*wanted, request_))) thread_.request_stop();
    if (result_.valid() && !working() && ended()) result_ = {};
    if (wanted && !result_.valid()) start(*wanted);
}

void BackgroundPipelines::start(const RenderRequest& request) {
    if (request.frame != request_.frame) {
        // These pipelines have missed the frames that were drawn with the rules or dropped, and any cut among them.
        const auto input = std::make_shared<DecodedFrame>(*request.frame);
        input->starts_shot |= !request_.frame || input->index != request_.frame->index + 1;
        input_ = input;
    }
    if (!request.held) pipelines_.release_held();
    request_ = request;
    progress_ = "starting";
    RenderRequest own = request;
    own.frame = input_;
    std::packaged_task<Renderings(std::stop_token)> task(
        [this, own](const std::stop_token& cancel) { return render(own, cancel); });
    result_ = task.get_future();
    thread_ = std::jthread(std::move(task));
}

Renderings BackgroundPipelines::render(const RenderRequest& request, const std::stop_token& cancel) {
    const ProgressListener listener([&](const std::string& report) {
        if (cancel.stop_requested()) throw Interrupted();
        const std::lock_guard lock(mutex_);
        progress_ = report;
    });
    const TraceFrame traced(request.frame->index);
    Renderings made = pipelines_.render(request);
    made.rig = pipelines_.current().rig_report();
    return made;
}

std::string BackgroundPipelines::progress() const {
    const std::lock_guard lock(mutex_);
    return working() ? progress_ : "";
}

}  // namespace midview
