#version 450 core
// K4, the warp pass. The depth that it writes masks the fill pass: near where it has painted, far where it has given
// up.
#include "shaders/view_pass.glsl"
#include "shaders/learned/learned.glsl"

void main() {
    result = learned_warp(left_eye, right_eye, plan, views, this_view, window_pixel());
    gl_FragDepth = result.a;
}
