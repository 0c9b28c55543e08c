#version 450 core
// Makes a display's picture of the painted views.
#include "shaders/views_block.glsl"
#include "shaders/display/displays.glsl"

layout(std140, binding = 1) uniform CompositionBlock {
    Composition composition;
};
layout(binding = 2) uniform isampler2D depth;
layout(binding = 3) uniform sampler2D painted;
layout(location = 0) out vec4 result;

void main() {
    result = compose(painted, depth, views, composition, ivec2(gl_FragCoord.xy));
}
