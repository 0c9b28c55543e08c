// K1 to K5 as fragment passes that can be run one at a time, and the two hybrids that feed them from the device.
#pragma once

#include "app/bench/experiments/stage_kernels.hpp"
#include "core/gl/transfer.hpp"
#include "stereo/local/gl_matcher.hpp"

namespace midview::experiments {

/// For the current context, which holds the pictures from the start.
class ShaderKernels {
public:
    explicit ShaderKernels(Workload& work);

    /// K4. It leaves the depth buffer marking where it gave up.
    void warp(const gl::Texture& map) const;
    /// Marks the depth buffer from a mask in host memory instead, and keeps the mask.
    void mark(ImageView<const Grey> occluded) const;
    /// K5, where the depth buffer is marked.
    void fill_by_early_z(const gl::Texture& map) const;
    /// K5, where the last mask is set.
    void fill_by_branch(const gl::Texture& map) const;

    // Each makes the whole view, from K1 to K5.
    void draw_alone();
    /// The product's matcher runs on the device, and hands over its map.
    void draw_with_one_handover();
    /// K1 and K2 run on the device, and hand over the sums of every four disparities.
    void draw_with_handover_each_pass(StageKernels& stages);

    /// K1 to K3.
    MatchPasses passes;
    gl::Texture picture;

private:
    /// Only GL_ALWAYS writes the depth buffer, and GL_NONE turns the test off.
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
