#version 450 core
// K1, the matching cost: computes a pixel's costs at four consecutive disparities, one in each channel.
#include "shaders/match/search_block.glsl"

layout(location = 0) uniform int first_disparity;
layout(binding = 0) uniform sampler2D left_pixels;  // A grey texture has only a red channel.
layout(binding = 1) uniform sampler2D right_pixels;
layout(binding = 2) uniform isampler2D left_codes;
layout(binding = 3) uniform isampler2D right_codes;
layout(location = 0) out ivec4 costs;

int cost(int disparity) {
    const ivec2 pixel = ivec2(gl_FragCoord.xy);
    const int left_x = pixel.x + ((position * disparity + 2048) >> 12);
    const ivec2 columns = ivec2(left_x, left_x - disparity);
    const ivec2 inside = clamp(columns, 0, size.x - 1);
    const ivec2 left = ivec2(inside.x, pixel.y);
    const ivec2 right = ivec2(inside.y, pixel.y);
    if (census) {
        const int differing = bitCount(texelFetch(left_codes, left, 0).r ^ texelFetch(right_codes, right, 0).r);
        return inside == columns ? differing : neutral_cost;
    }
    const vec3 difference = abs(texelFetch(left_pixels, left, 0).rgb - texelFetch(right_pixels, right, 0).rgb);
    return min(int(dot(difference, vec3(255.0)) + 0.5), cost_limit);
}

void main() {
    costs = ivec4(cost(first_disparity), cost(first_disparity + 1), cost(first_disparity + 2), cost(first_disparity + 3));
}
