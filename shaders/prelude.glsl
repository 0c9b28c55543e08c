// What the files in shared/ rest on, in GLSL. render/glsl.hpp gives the same in C++.

#define FN
#define IN(Type) Type

#define Colours sampler2D
#define Plan isampler2D
#define Disparities isampler2D

vec4 fetch(Colours image, ivec2 pixel) {
    return texelFetch(image, pixel, 0);
}

ivec4 fetch(Plan image, ivec2 pixel) {
    return texelFetch(image, pixel, 0);
}

/// Interpolates between pixels, whose centres are whole numbers. `texel` is one over the image's size.
vec3 filtered(Colours image, vec2 texel, vec2 at) {
    return textureLod(image, (at + 0.5) * texel, 0.0).rgb;
}

vec3 filtered_in_row(Colours image, vec2 texel, float x, int y) {
    return filtered(image, texel, vec2(x, y));
}
