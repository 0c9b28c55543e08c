#version 450 core
// K5 without early-Z: every pixel's shader starts, and reads a mask to learn whether it has work.
#include "shaders/view_pass.glsl"
#include "shaders/classic/classic.glsl"

layout(binding = 3) uniform sampler2D occluded;

void main() {
    if (texelFetch(occluded, ivec2(gl_FragCoord.xy), 0).r == 0.0) discard;
    result = classic_fill(left_eye, right_eye, plan, views, this_view, window_pixel());
}
