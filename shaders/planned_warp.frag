#version 450 core
// K4. A pixel that it paints also writes the depth buffer, which masks K5.
#include "shaders/view_pass.glsl"
#include "shaders/shared/planned.glsl"

void main() {
    result = planned_warp(left_eye, right_eye, depth_guide, views, this_view, window_pixel());
    if (result.a > 0.0) discard;
}
