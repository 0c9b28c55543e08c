// The rows that time the pipeline: a frame's latency, ViewNet's share of it, and a stream's throughput.
#include <unistd.h>

#include <cmath>
#include <filesystem>

#include "app/bench/bench.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "media/write/sink.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {
namespace {

constexpr int kDistinctFrames = 8;

Raster staged(const Device& device, const Image<Rgb>& view) {
    return Raster(clone(device, view.view(), device.staging_memory()));
}

std::vector<DecodedFrame> stereo_frames(Bench& bench) {
    std::vector<DecodedFrame> frames;
    frames.reserve(kDistinctFrames);
    for (int index = 0; index < kDistinctFrames; ++index) {
        frames.emplace_back(staged(bench.device(), bench.eyes(index).left),
                            staged(bench.device(), bench.eyes(index).right));
    }
    return frames;
}

Settings frame_settings(const Bench& bench, Preset preset, Display display = Display::view) {
    Settings settings;
    settings.apply(preset);
    settings.rig.range = bench.range();
    settings.render.renderer = RendererKind::gl;
    settings.render.display.kind = display;
    settings.render.display.framing = Framing::crop;
    return settings;
}

/// Times the latency from new RGB pictures in pinned host memory to the finished picture in a GL framebuffer.
void time_frames(Bench& bench, const std::string& name, const std::vector<DecodedFrame>& frames,
                 const Settings& settings) {
    const ResolvedSettings resolved = resolve(settings);
    Pipeline pipeline(bench.device());
    bench.time_on_host(name, [&](int run) {
        const TraceFrame traced(run);
        const auto frame = std::make_shared<DecodedFrame>(frames[ping_pong(run, kDistinctFrames)]);
        frame->index = run;
        frame->time = run / 30.0;
        frame->starts_shot = run == 0;
        pipeline.process(frame, resolved);
        pipeline.renderer().finish();
    });
}

bool register_frame_row(const std::string& name, Preset preset, Display display = Display::view) {
    return register_bench_row(name, [=](Bench& bench) {
        time_frames(bench, name, stereo_frames(bench), frame_settings(bench, preset, display));
    });
}

constexpr Camera kFreeViewpoint{0.5f, 0.3f, 0.5f};

void time_free_frames(Bench& bench) {
    Settings settings = frame_settings(bench, Preset::best);
    settings.render.set_viewpoint(kFreeViewpoint);
    time_frames(bench, "frame-free", stereo_frames(bench), settings);
}

/// One frame is drawn again and again, by a camera that circles the free viewpoint as a tracked head might.
void time_redraws(Bench& bench) {
    const auto frame = std::make_shared<const DecodedFrame>(staged(bench.device(), bench.eyes(0).left),
                                                            staged(bench.device(), bench.eyes(0).right));
    Settings settings = frame_settings(bench, Preset::best);
    settings.render.set_viewpoint(kFreeViewpoint);
    Pipeline pipeline(bench.device());
    bench.time_on_host("redraw", [&](int run) {
        const TraceFrame traced(run);
        settings.render.head = {std::sin(float(run) / 10) / 5, std::cos(float(run) / 10) / 5};
        pipeline.process(frame, resolve(settings));
        pipeline.renderer().finish();
    });
}

/// Five cameras span the eyes' baseline, so each pair of neighbours has a quarter of the disparities.
void time_array_frames(Bench& bench) {
    constexpr int kCameras = 5;
    std::vector<DecodedFrame> frames;
    for (int index = 0; index < kDistinctFrames; ++index) {
        ArrayViews array{{kCameras, 1}, {}, {}};
        for (int camera = 0; camera < kCameras; ++camera) {
            const Image<Rgb> view = bench.view(index, float(camera) / (kCameras - 1));
            if (view.empty()) return notice("frame-cameras is left out, because --input has only two cameras");
            array.views.push_back({staged(bench.device(), view), {view.size()}});
            array.names.push_back(fmt::format("camera {}", camera));
        }
        frames.emplace_back(array.views[0].raster, array.views[1].raster).array = array;
    }
    Settings settings = frame_settings(bench, Preset::balanced);
    settings.rig.range = {0, ceil_div(bench.range().count(), kCameras - 1) - 1};
    settings.render.position = 0.375f;
    time_frames(bench, "frame-cameras", frames, settings);
}

const bool kFrames =
    register_frame_row("frame-paper", Preset::paper) && register_frame_row("frame-fast", Preset::fast) &&
    register_frame_row("frame-balanced", Preset::balanced) && register_frame_row("frame-best", Preset::best) &&
    register_frame_row("frame-lenticular", Preset::balanced, Display::lenticular) &&
    register_frame_row("frame-lenticular-best", Preset::best, Display::lenticular) &&
    register_bench_row("frame-free", time_free_frames) && register_bench_row("redraw", time_redraws) &&
    register_bench_row("frame-cameras", time_array_frames);

/// ViewNet runs with all its per-pixel work, from both eyes' depth to the middle view's plan.
void time_view_net(Bench& bench) {
    const Device& device = bench.device();
    Drawing drawing;
    drawing.frame = DeviceEyes(bench, 0).frame();
    drawing.frame.range = bench.range();
    StereoSettings stereo;
    stereo.refine.kind = Refinement::learned;
    Estimator(device).estimate(drawing.frame, {}, stereo);
    drawing.layout = lay_out(drawing.frame, {}, {});
    place_cameras(drawing.layout, {}, drawing.frame);
    drawing.sources = ViewScaler().scale(device, drawing.frame, drawing.layout);

    bench.begin_row();  // The estimator's memory is not part of the row.
    LearnedSynthesizer synthesizer(device, nn::Weights::load(""));
    bench.time_on_device("view-net", [&](int /*run*/) { synthesizer.plan(drawing, {}); });
}

const bool kViewNet = register_bench_row("view-net", time_view_net);

/// A sample of `stream` is the mean over this many frames. The batch is longer than the decoder's queue, so the queue
/// cannot hide a slow frame.
constexpr int kBatchFrames = 10;

/// A side-by-side H.264 file of the benchmark's input, which is deleted with this object.
class TemporaryClip {
public:
    TemporaryClip(Bench& bench, int frames)
        : path_(std::filesystem::temp_directory_path() / fmt::format("midview-bench-{}-full-sbs.mp4", getpid())) {
        const auto [width, height] = bench.size();
        const SourceInfo timing;
        Sink sink(path_, {.codec = Codec::h264}, timing, Device::cpu());
        for (int index = 0; index < frames; ++index) {
            const Bench::Eyes& eyes = bench.eyes(ping_pong(index, kDistinctFrames));
            sink.write({2 * width, height}, {index, index / timing.rate, 1 / timing.rate}, [&](ImageView<Rgb> both) {
                copy(Device::cpu(), eyes.left, both.crop({0, 0, eyes.left.width(), both.height}));
                copy(Device::cpu(), eyes.right, both.crop({eyes.left.width(), 0, eyes.right.width(), both.height}));
            });
        }
        sink.finish();
    }
    TemporaryClip(const TemporaryClip&) = delete;
    TemporaryClip& operator=(const TemporaryClip&) = delete;
    ~TemporaryClip() { unlink(path_.c_str()); }

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

/// Times the throughput from a side-by-side H.264 file, through decoding and a preset, to finished views. Without a
/// preset, the file is only decoded.
void time_stream(Bench& bench, const std::string& name, std::optional<Preset> preset) {
    const int warm_up_batches = bench.device().is_cuda() ? 3 : 1;
    const int batches = bench.device().is_cuda() ? 18 : 3;
    const TemporaryClip clip(bench, batches * kBatchFrames);

    Settings settings;
    settings.apply(preset.value_or(Preset::balanced));
    settings.rig.range = bench.range();
    const ResolvedSettings resolved = resolve(settings);
    Pipeline pipeline(bench.device());
    const std::unique_ptr<Source> source = open_input({clip.path()}, settings, bench.device());
    std::vector<double> milliseconds;
    for (int batch = 0; batch < batches; ++batch) {
        const auto start = std::chrono::steady_clock::now();
        for (int index = 0; index < kBatchFrames; ++index) {
            const Pipeline::Input frame = source->next();
            if (!frame) throw Error("{} lacks frames that were written to it", clip.path());
            if (preset) pipeline.process(frame, resolved);
        }
        pipeline.renderer().finish();
        if (batch >= warm_up_batches) milliseconds.push_back(milliseconds_since(start) / kBatchFrames);
    }
    bench.report(name, std::move(milliseconds)).size = {2 * bench.size().width, bench.size().height};
}

bool register_stream_row(const std::string& name, std::optional<Preset> preset) {
    return register_bench_row(name, [=](Bench& bench) { time_stream(bench, name, preset); });
}

const bool kStreams = register_stream_row("stream", Preset::balanced) &&
                      register_stream_row("stream-best", Preset::best) && register_stream_row("decode", std::nullopt);

}  // namespace
}  // namespace midview
