// Throughput: from a side-by-side H.264 file, through decoding and the `balanced` preset, to finished views.
#include <unistd.h>

#include <filesystem>

#include "app/bench/bench.hpp"
#include "media/write/sink.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {
namespace {

constexpr int kDistinctFrames = 8;

/// A sample is the mean of a batch that is longer than the decoder's queue, which can therefore hide no slow frame.
constexpr int kBatchFrames = 10;

class TemporaryClip {
public:
    TemporaryClip(Bench& bench, int frames)
        : path_(std::filesystem::temp_directory_path() / fmt::format("midview-bench-{}-full-sbs.mp4", getpid())) {
        const auto [width, height] = bench.size();
        const SourceInfo timing;
        Sink sink(path_, {.codec = Codec::h264}, timing, Device::cpu());
        for (int index = 0; index < frames; ++index) {
            const Bench::Eyes& eyes = bench.eyes(there_and_back(index, kDistinctFrames));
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

void time_stream(Bench& bench) {
    const int warm_up_batches = bench.device().is_cuda() ? 3 : 1;
    const int batches = bench.device().is_cuda() ? 18 : 3;
    const TemporaryClip clip(bench, batches * kBatchFrames);

    Settings settings;
    settings.apply(Preset::balanced);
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
            pipeline.process(frame, resolved);
        }
        pipeline.renderer().finish();
        if (batch >= warm_up_batches) milliseconds.push_back(milliseconds_since(start) / kBatchFrames);
    }
    bench.report("stream", std::move(milliseconds)).size = {2 * bench.size().width, bench.size().height};
}

const bool kRegistered = register_bench_row("stream", time_stream);

}  // namespace
}  // namespace midview
