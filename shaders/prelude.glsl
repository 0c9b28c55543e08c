// The GLSL definitions that the other `.glsl` files rest on. render/glsl.hpp defines the same names in C++.

#define MIDVIEW_HD
#define CONST_REF(Type) Type

#define Colours sampler2D
#define PlanTexture isampler2D
#define Disparities isampler2D

vec4 fetch(Colours image, ivec2 pixel) {
    return texelFetch(image, pixel, 0);
}

ivec4 fetch(PlanTexture image, ivec2 pixel) {
    return texelFetch(image, pixel, 0);
}

/// Interpolates between pixels, whose centres are whole numbers. `texel` is one over the image's size.
vec3 filtered(Colours image, vec2 texel, vec2 at) {
    return textureLod(image, (at + 0.5) * texel, 0.0).rgb;
}
