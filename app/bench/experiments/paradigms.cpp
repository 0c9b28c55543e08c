// Repeats the comparison of Rogmans and colleagues: each of K1 to K5 in CUDA and in OpenGL, then whole frames.
#include <fmt/core.h>
#include <glad/gl.h>

#include "app/bench/experiments/kernels.hpp"
#include "core/gl/context.hpp"
#include "pipeline/settings.hpp"
#include "render/paint/painter.hpp"

namespace midview::experiments {
namespace {

LocalSettings paper_matching() {
    Settings settings;
    settings.apply(Preset::paper);
    return settings.stereo.local;
}

class Comparison {
public:
    explicit Comparison(Bench& bench)
        : bench_(bench), work_(bench, paper_matching()), stages_(work_), shaders_(work_) {}

    void time_matching() {
        const int first = work_.task.range.min;
        MatchPasses& passes = shaders_.passes;
        passes.begin();
        time_pass("k1-cost/gl", [&] { passes.compute_costs(first); });
        time_stage("k1-cost/{}", [&] { stages_.compute_costs(first); });
        time_pass("k2-aggregation/gl", [&] { passes.aggregate(0); });
        time_stage("k2-aggregation/{}", [&] { stages_.aggregate(); });
        time_pass("k3-selection/gl", [&] { passes.select(first + 4, passes.window_sums(0), passes.window_sums(0)); });
        stages_.select(first);
        time_stage("k3-selection/{}", [&] { stages_.select(first + 4); });
        time_by_wall_clock("k1-k3/gl", [&] { passes.match(); });
        time_stage("k1-k3/{}-separate", [&] { stages_.match(); });
        time_stage("k1-k3/{}-fused", [&] { work_.match(); });
    }

    /// Times K4 and K5 on the maps that time_matching() has left.
    void time_painting() {
        const gl::Texture& map = shaders_.passes.map();
        time_pass("k4-warp/gl", [&] { shaders_.warp(map); });
        time_stage("k4-warp/{}", [&] { stages_.warp(); });
        for (const int percent : {1, 10, 50}) {
            const std::string group = fmt::format("k5-occluded-{}%/", percent);
            const Image<Grey> on_host = make_occlusion_mask(bench_.size(), percent);
            const Image<Grey> mask = to_device(work_.device, on_host.view());
            shaders_.mark(on_host);
            time_pass(group + "gl-early-z", [&] { shaders_.fill_by_early_z(map); });
            time_pass(group + "gl-branch", [&] { shaders_.fill_by_branch(map); });
            time_stage(group + "{}-branch", [&] { stages_.fill_by_branch(mask); });
            time_stage(group + "{}-compaction", [&] { stages_.fill_by_compaction(mask); });
        }
    }

    void time_frames() {
        time_by_wall_clock("frame/pure-gl", [&] { shaders_.draw_pure_gl(); });
        time_by_wall_clock(with_device("frame/pure-{}"), [&] {
            work_.match();
            paint_views(work_.device, work_.drawing, stages_.picture);
        });
        time_by_wall_clock("frame/hybrid-once-a-frame", [&] { shaders_.draw_hybrid_once_a_frame(); });
        time_by_wall_clock("frame/hybrid-once-a-pass", [&] { shaders_.draw_hybrid_once_a_pass(stages_); });
    }

private:
    using Work = std::function<void()>;

    std::string with_device(const std::string& name) const {
        return fmt::format(fmt::runtime(name), work_.device.is_cuda() ? "cuda" : "cpu");
    }

    void time_stage(const std::string& name, const Work& work) {
        bench_.time_on_device(with_device(name), [&](int /*run*/) { work(); });
    }

    /// Times work that involves OpenGL. It uses the wall clock, because some drivers' timer queries are wrong.
    void time_by_wall_clock(const std::string& name, const Work& work) {
        bench_.time_on_host(name, [&](int /*run*/) {
            work();
            glFinish();
            work_.device.synchronize();
        });
        if (name.find("gl") != std::string::npos) bench_.results().back().device = gl::renderer_name();
    }

    /// Times one OpenGL pass. It runs several in a row, so that the final wait counts for little.
    void time_pass(const std::string& name, const Work& work) {
        constexpr int kRepeats = 4;
        time_by_wall_clock(name, [&] {
            for (int i = 0; i < kRepeats; ++i) work();
        });
        bench_.results().back().median_ms /= kRepeats;
        bench_.results().back().p99_ms /= kRepeats;
    }

    Bench& bench_;
    Workload work_;
    StageKernels stages_;
    ShaderKernels shaders_;
};

const bool kRegistered = register_experiment("paradigms", [](Bench& bench) {
    const auto context = gl::hold_context(bench.device());
    Comparison comparison(bench);
    comparison.time_matching();
    comparison.time_painting();
    comparison.time_frames();
});

}  // namespace
}  // namespace midview::experiments
