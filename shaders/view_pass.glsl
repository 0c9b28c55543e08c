// The inputs and the output of a warp or fill pass.
#include "shaders/views_block.glsl"

layout(binding = 0) uniform sampler2D left_eye;
layout(binding = 1) uniform sampler2D right_eye;
layout(binding = 2) uniform isampler2D plan;  // Each synthesizer has its own kind of texel.
layout(location = 0) flat in View this_view;
layout(location = 0) out vec4 result;

ivec2 window_pixel() {
    return ivec2(gl_FragCoord.xy) - this_view.corner;
}
