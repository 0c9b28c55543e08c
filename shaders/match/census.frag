#version 450 core
// The census transform, which gives the bits of census_code() in stereo/cost/matching_cost.hpp.
#include "shaders/match/search_block.glsl"

layout(binding = 0) uniform sampler2D grey;
layout(location = 0) out int code;

float level(ivec2 offset) {
    return texelFetch(grey, clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), size - 1), 0).r;
}

void main() {
    const float centre = level(ivec2(0));
    code = 0;
    for (int y = -2; y <= 2; ++y) {
        for (int x = -3; x <= 3; ++x) {
            if ((x == 0 && y == 0) || (y == -2 && abs(x) == 3)) continue;
            code = code << 1 | int(level(ivec2(x, y)) < centre);
        }
    }
}
