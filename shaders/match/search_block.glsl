// The uniforms of every pass of the local matcher. MatchPasses in stereo/local/gl_matcher.cpp fills them.

layout(std140, binding = 0) uniform Search {
    ivec2 size;
    ivec2 radius;
    ivec2 range;   // The lowest disparity and the highest.
    int position;  // The view's position, in 4096ths of the way from the left eye to the right.
    int cost_limit;
    int neutral_cost;
    bool census;
    bool weighted;
    bool subpixel;
};
