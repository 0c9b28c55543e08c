#version 450 core
// K5. The depth test rejects what K4 has painted before this shader runs.
#include "shaders/view_pass.glsl"
#include "shaders/shared/planned.glsl"

layout(early_fragment_tests) in;

void main() {
    result = planned_fill(left_eye, right_eye, depth_guide, views, this_view, window_pixel());
}
