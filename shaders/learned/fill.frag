#version 450 core
// K5, the fill pass, paints the occlusions. Early-Z rejects what the warp pass has painted before this shader runs.
#include "shaders/view_pass.glsl"
#include "shaders/learned/learned.glsl"

layout(early_fragment_tests) in;

void main() {
    result = learned_fill(left_eye, right_eye, plan, views, this_view, window_pixel());
}
