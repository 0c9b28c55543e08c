#include "app/window/screen/blitter.hpp"

#include <glad/gl.h>

#include <algorithm>
#include <cmath>

#include "core/gl/context.hpp"

namespace midview {
namespace {

int scaled(int length, float scale) {
    return int(std::lround(float(length) * scale));
}

}  // namespace

Placement centred(Size picture, Rect area, float scale) {
    return {area.x + (area.width - scaled(picture.width, scale)) / 2,
            area.y + (area.height - scaled(picture.height, scale)) / 2, scale};
}

float fitting_scale(Size picture, Size area) {
    return std::min(float(area.width) / float(picture.width), float(area.height) / float(picture.height));
}

void Blitter::blit(TextureView texture, Placement placement, Rect clip, int flip_height) const {
    const int left = std::max(clip.x, placement.x);
    const int top = std::max(clip.y, placement.y);
    const int right = std::min(clip.x + clip.width, placement.x + scaled(texture.size.width, placement.scale));
    const int bottom = std::min(clip.y + clip.height, placement.y + scaled(texture.size.height, placement.scale));
    if (!texture || left >= right || top >= bottom) return;

    for (const GLenum test : {GL_BLEND, GL_DEPTH_TEST, GL_SCISSOR_TEST, GL_CULL_FACE}) glDisable(test);
    glViewport(left, flip_height ? flip_height - bottom : top, right - left, bottom - top);
    const float stride = 1 / placement.scale;
    const int taps = int(std::min(std::ceil(stride / 1.5f), 4.0f));  // A bilinear tap covers two texels each way.
    const gl::Program& program = stride == 1 || stride < 0.3f ? nearest_ : taps == 1 ? linear_ : average_;
    if (taps > 1) {
        glProgramUniform1f(average_.name(), 1, stride);
        glProgramUniform1i(average_.name(), 2, taps);
    }
    const auto texel = [&](int pixel, int origin) { return float(pixel - origin) * stride; };
    glProgramUniform4f(program.name(), 0, texel(left, placement.x), texel(flip_height ? bottom : top, placement.y),
                       texel(right, placement.x), texel(flip_height ? top : bottom, placement.y));
    glBindTextureUnit(0, texture.name);
    program.draw();
    gl::check("showing the picture");
}

void clear_framebuffer() {
    glDisable(GL_SCISSOR_TEST);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

}  // namespace midview
