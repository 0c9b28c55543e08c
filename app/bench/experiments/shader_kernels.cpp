#include "app/bench/experiments/kernels.hpp"

#include <glad/gl.h>

#include "core/gl/context.hpp"

namespace midview::experiments {

using gl::Format;

ShaderKernels::ShaderKernels(Workload& work)
    : picture(work.map.size(), Format::rgba8),
      work_(work),
      mask_(picture.size(), Format::r8),
      depth_(picture.size(), Format::depth16),
      framebuffer_(picture, &depth_),
      map_transfer_(work.device),
      sums_transfer_(work.device) {
    const Image<Rgba> left = to_host(work.device, work.task.colour.left);
    const Image<Rgba> right = to_host(work.device, work.task.colour.right);
    passes.load({{}, {left, right}, work.task.range, work.task.cost}, work.settings, kPosition);
    for (Side side : kSides) {
        const Image<Rgba> doubled = to_host(work.device, work.drawing.sources[int(side)].colour);
        gl::Texture& texture = doubled_[int(side)] = gl::Texture(doubled.size(), Format::rgba8);
        texture.upload(doubled.data(), doubled.width());
    }
}

void ShaderKernels::draw(const gl::Program& program, const gl::Texture& map, unsigned depth_test) const {
    framebuffer_.bind();
    views_.bind(0, work_.drawing.layout.views);
    int unit = 0;
    for (const gl::Texture* texture : {&doubled_[0], &doubled_[1], &map, &mask_}) texture->bind(unit++);
    if (depth_test != GL_NONE) {
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(depth_test);
    }
    glDepthMask(depth_test == GL_ALWAYS);
    program.draw();
    glDisable(GL_DEPTH_TEST);
    gl::check("an experiment's pass");
}

void ShaderKernels::warp(const gl::Texture& map) const {
    draw(warp_, map, GL_ALWAYS);
}

void ShaderKernels::mark(ImageView<const Grey> occluded) const {
    mask_.upload(occluded.data, occluded.stride);
    draw(mark_, passes.map(), GL_ALWAYS);
}

void ShaderKernels::fill_by_early_z(const gl::Texture& map) const {
    draw(fill_, map, GL_LESS);
}

void ShaderKernels::fill_by_branch(const gl::Texture& map) const {
    draw(branch_fill_, map, GL_NONE);
}

void ShaderKernels::paint(const gl::Texture& map) const {
    warp(map);
    fill_by_early_z(map);
}

void ShaderKernels::draw_pure_gl() {
    passes.match();
    paint(passes.map());
}

void ShaderKernels::draw_hybrid_once_a_frame() {
    work_.match();
    map_transfer_.add(shared_map_, work_.map.view(), Format::r16i);
    map_transfer_.send();
    paint(shared_map_.texture());
    map_transfer_.map_for_next_frame();
}

void ShaderKernels::draw_hybrid_once_a_pass(StageKernels& stages) {
    const DisparityRange range = work_.task.range;
    passes.begin();
    for (int first = range.min, newest = 0; first <= range.max + 1;
         first += MatchPasses::kDisparitiesPerPass, newest ^= 1) {
        if (first <= range.max) {
            stages.compute_costs(first);
            stages.aggregate();
            sums_transfer_.add(shared_sums_[newest], stages.window_sums(), Format::rgba32i);
            sums_transfer_.send();
        }
        passes.select(first, shared_sums_[newest ^ 1].texture(), shared_sums_[newest].texture());
    }
    paint(passes.map());
}

}  // namespace midview::experiments
