#version 450 core
// K3, winner-take-all: outputs the best of four disparities with its sum as the fragment's depth, so that the depth
// test keeps the best of the whole range. The four lag one disparity behind the newest sums, so each has both its
// neighbours.
#include "shaders/match/search_block.glsl"

layout(location = 0) uniform int first_disparity;  // The first disparity of newest_sums.
layout(binding = 0) uniform isampler2D older_sums;
layout(binding = 1) uniform isampler2D newest_sums;
layout(location = 0) out int sixteenths;

/// Equals subpixel_offset_of_sums() in stereo/local/search.hpp. `rises` are the two neighbours' sums minus the
/// winner's.
int subpixel_offset(ivec2 rises) {
    rises >>= findMSB((rises.x | rises.y) >> 14) + 1;
    const int rise = max(rises.x, rises.y);
    return rise > 0 ? (16 * (rises.x - rises.y) + 17 * rise) / (2 * rise) - 8 : 0;
}

void main() {
    const ivec4 older = texelFetch(older_sums, ivec2(gl_FragCoord.xy), 0);
    const ivec4 newest = texelFetch(newest_sums, ivec2(gl_FragCoord.xy), 0);
    const int sums[6] = {older.z, older.w, newest.x, newest.y, newest.z, newest.w};
    const int kNoSum = 1 << 27;
    ivec3 best = ivec3(kNoSum);  // The sums below the winner, at it and above it.
    int winner = range.x;
    for (int i = 1; i <= 4; ++i) {
        const int disparity = first_disparity + i - 2;
        if (disparity >= range.x && disparity <= range.y && sums[i] < best.y) {
            best = ivec3(sums[i - 1], sums[i], sums[i + 1]);
            winner = disparity;
        }
    }
    sixteenths = 16 * winner;
    if (subpixel && winner > range.x && winner < range.y) sixteenths += subpixel_offset(best.xz - best.y);
    // Positive floats rise with their bits, so a float depth buffer compares the sums exactly.
    gl_FragDepth = intBitsToFloat(floatBitsToInt(1e-6) + best.y);
}
