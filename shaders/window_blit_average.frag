#version 450 core
// Shows a texture made smaller, by averaging a square of bilinear taps.

layout(binding = 0) uniform sampler2D picture;
layout(location = 1) uniform float stride;  // Texels from one fragment to the next.
layout(location = 2) uniform int taps;      // Along each side of the square.

in vec2 at;
out vec4 colour;

void main() {
    vec2 size = vec2(textureSize(picture, 0));
    vec3 sum = vec3(0.0);
    for (int y = 0; y < taps; ++y) {
        for (int x = 0; x < taps; ++x) {
            vec2 offset = ((vec2(x, y) + 0.5) / float(taps) - 0.5) * stride;
            sum += textureLod(picture, (at + offset) / size, 0.0).rgb;
        }
    }
    colour = vec4(sum / float(taps * taps), 1.0);
}
