#version 450 core
// K2, aggregation: sums the window along one axis, for four disparities at once.
#include "shaders/match/search_block.glsl"

layout(location = 0) uniform int axis;
layout(binding = 0) uniform isampler2D values;
layout(location = 0) out ivec4 sums;

void main() {
    const ivec2 pixel = ivec2(gl_FragCoord.xy);
    const ivec2 along = ivec2(1 - axis, axis);
    const int reach = radius[axis];
    const int last = min(reach, size[axis] - 1 - pixel[axis]);
    sums = ivec4(0);
    for (int i = max(-reach, -pixel[axis]); i <= last; ++i) {
        sums += (weighted ? reach + 1 - abs(i) : 1) * texelFetch(values, pixel + i * along, 0);
    }
}
