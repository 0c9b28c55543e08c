// The classic chain's kernels K1 to K5, in the forms that the experiments compare, and the frame that they all draw.
#pragma once

#include "app/bench/bench.hpp"
#include "core/gl/transfer.hpp"
#include "render/classic/classic_synthesizer.hpp"
#include "render/paint/painter.hpp"
#include "stereo/local/gl_matcher.hpp"
#include "stereo/local/local_matcher.hpp"

namespace midview::experiments {

inline constexpr float kPosition = 0.5f;

/// The frame that the experiments draw: the middle view of a benchmark's input. Its images lie on the benchmark's
/// device.
class Workload {
public:
    /// Sub-pixel refinement is turned off, because the separate stages have none.
    Workload(Bench& bench, const LocalSettings& matching);

    /// Runs K1 to K3 in the product's fused kernel, into `map`.
    void match();

    const Device device;
    const DeviceEyes eyes;
    const MatchTask task;
    LocalSettings settings;
    Image<Disparity> map;
    /// The drawing paints from `map`, whatever that holds at the time.
    Drawing drawing{};

private:
    LocalMatcher matcher_;
};

/// Returns a mask in host memory that is 255 on about `percent` of the pixels and 0 elsewhere. The marked pixels form
/// upright strips, as occlusions do.
Image<Grey> make_occlusion_mask(Size size, int percent);

/// The values of four consecutive disparities, laid out as in a texel.
template <class T>
struct alignas(4 * sizeof(T)) Quad {
    T at[4];
};

/// K1 to K5 as separate pixel stages on the device. The product fuses them, but these split the work as the shaders do,
/// so that each shader has an equal to be timed against.
class StageKernels {
public:
    explicit StageKernels(Workload& work);

    /// Runs K1, the matching cost, for four disparities.
    void compute_costs(int first_disparity);
    /// Runs K2, the aggregation, into window_sums(). On CUDA, `block` is the shape of the thread blocks.
    void aggregate(Size block = {32, 8});
    ImageView<const Quad<int>> window_sums() const { return window_sums_; }
    /// Runs K3, the selection, which updates the workload's map.
    void select(int first_disparity);
    /// Runs K1 to K3 over the whole range.
    void match();

    /// Runs K4, the warp, into `picture`.
    void warp();
    /// Runs K5, the occlusion fill, with a thread for every pixel.
    void fill_by_branch(ImageView<const Grey> occluded);
    /// Runs K5 with threads for the occluded pixels only, which it first compacts into a list.
    void fill_by_compaction(ImageView<const Grey> occluded);

    Image<Rgba> picture;

private:
    Workload& work_;
    Image<Quad<std::int16_t>> costs_;
    Image<Quad<int>> row_sums_;
    Image<Quad<int>> window_sums_;
    Image<int> lowest_sums_;
    Image<int> list_;
    Image<int> list_length_;
};

/// K1 to K5 as fragment passes that can run one at a time, and the two hybrids that feed them from the device. The
/// constructor uploads the pictures to the current OpenGL context.
class ShaderKernels {
public:
    explicit ShaderKernels(Workload& work);

    /// Runs K4, which marks the pixels that it gives up in the depth buffer.
    void warp(const gl::Texture& map) const;
    /// Marks the depth buffer from a mask in host memory instead, and keeps the mask for fill_by_branch().
    void mark(ImageView<const Grey> occluded) const;
    /// Runs K5 where the depth buffer is marked.
    void fill_by_early_z(const gl::Texture& map) const;
    /// Runs K5 where the last mask is set.
    void fill_by_branch(const gl::Texture& map) const;

    // Each of these three draws the whole view, from K1 to K5.
    void draw_pure_gl();
    /// Runs the product's matcher on the device, and transfers its map to OpenGL.
    void draw_hybrid_once_a_frame();
    /// Runs K1 and K2 on the device, and transfers the sums of every four disparities to OpenGL.
    void draw_hybrid_once_a_pass(StageKernels& stages);

    /// The passes of K1 to K3.
    MatchPasses passes;
    gl::Texture picture;

private:
    /// Runs a pass. Only the depth test GL_ALWAYS writes the depth buffer, and GL_NONE turns the test off.
    void draw(const gl::Program& program, const gl::Texture& map, unsigned depth_test) const;
    void paint(const gl::Texture& map) const;

    Workload& work_;
    gl::Program warp_{"view.vert", "classic/warp.frag"};
    gl::Program fill_{"view.vert", "classic/fill.frag"};
    gl::Program mark_{"whole.vert", "experiments/mark.frag"};
    gl::Program branch_fill_{"view.vert", "experiments/branch_fill.frag"};
    gl::UniformBuffer views_{sizeof(glsl::Views)};
    gl::Texture doubled_[2];
    gl::Texture mask_;
    gl::Texture depth_;
    gl::Framebuffer framebuffer_;
    gl::SharedTexture shared_map_;
    gl::SharedTexture shared_sums_[2];
    gl::GlTransfer map_transfer_;
    gl::GlTransfer sums_transfer_;
};

}  // namespace midview::experiments
