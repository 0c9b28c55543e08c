#version 450 core
// K4. The depth that it writes masks K5: near where it has painted, far where it has given up.
#include "shaders/view_pass.glsl"
#include "shaders/shared/classic.glsl"

void main() {
    result = classic_warp(left_eye, right_eye, depth_guide, views, this_view, window_pixel());
    gl_FragDepth = result.a;
}
