#version 450 core
// Leaves the depth buffer as K4 would if it gave up on exactly the masked pixels.

layout(binding = 3) uniform sampler2D occluded;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(0.0);
    gl_FragDepth = texelFetch(occluded, ivec2(gl_FragCoord.xy), 0).r;
}
