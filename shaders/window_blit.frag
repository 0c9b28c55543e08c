#version 450 core
// Shows a texture at any scale: exact at 1:1, in square pixels when far zoomed in, and averaged when made smaller.

layout(binding = 0) uniform sampler2D picture;
layout(location = 1) uniform float stride;  // Texels from one fragment to the next.

in vec2 at;
out vec4 colour;

void main() {
    ivec2 size = textureSize(picture, 0);
    if (stride == 1.0 || stride < 0.3) {
        colour = vec4(texelFetch(picture, clamp(ivec2(at), ivec2(0), size - 1), 0).rgb, 1.0);
        return;
    }
    // Each bilinear tap covers two texels each way.
    int taps = clamp(int(ceil(stride / 1.5)), 1, 4);
    vec3 sum = vec3(0.0);
    for (int y = 0; y < taps; ++y) {
        for (int x = 0; x < taps; ++x) {
            vec2 offset = ((vec2(x, y) + 0.5) / float(taps) - 0.5) * stride;
            sum += textureLod(picture, (at + offset) / vec2(size), 0.0).rgb;
        }
    }
    colour = vec4(sum / float(taps * taps), 1.0);
}
