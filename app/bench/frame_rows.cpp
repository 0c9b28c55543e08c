// Latency: from a new RGB pair in pinned host memory to the finished picture in a GL framebuffer.
#include "app/bench/bench.hpp"
#include "core/trace/trace.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {
namespace {

constexpr int kDistinctFrames = 8;

void time_frames(Bench& bench, const std::string& name, Preset preset, Display display) {
    const Device& device = bench.device();
    std::vector<DecodedFrame> frames;
    frames.reserve(kDistinctFrames);
    for (int index = 0; index < kDistinctFrames; ++index) {
        const Bench::Eyes& eyes = bench.eyes(index);
        frames.emplace_back(clone(device, eyes.left.view(), device.staging_memory()),
                            clone(device, eyes.right.view(), device.staging_memory()));
    }

    Settings settings;
    settings.apply(preset);
    settings.rig.range = bench.range();
    settings.render.renderer = RendererKind::gl;
    settings.render.display.kind = display;
    settings.render.display.framing = Framing::crop;
    const ResolvedSettings resolved = resolve(settings);
    Pipeline pipeline(device);
    bench.time_on_host(name, [&](int run) {
        const TraceFrame traced(run);
        const auto frame = std::make_shared<DecodedFrame>(frames[there_and_back(run, kDistinctFrames)]);
        frame->index = run;
        frame->time = run / 30.0;
        frame->starts_shot = run == 0;
        pipeline.process(frame, resolved);
        pipeline.renderer().finish();
    });
}

bool register_frame_row(const std::string& name, Preset preset, Display display = Display::view) {
    return register_bench_row(name, [=](Bench& bench) { time_frames(bench, name, preset, display); });
}

const bool kRegistered =
    register_frame_row("frame-paper", Preset::paper) && register_frame_row("frame-fast", Preset::fast) &&
    register_frame_row("frame-balanced", Preset::balanced) && register_frame_row("frame-best", Preset::best) &&
    register_frame_row("frame-lenticular", Preset::balanced, Display::lenticular);

}  // namespace
}  // namespace midview
