#version 450 core
// Shows a texture with one bilinear tap, which is enough at scales near 1:1.

layout(binding = 0) uniform sampler2D picture;

in vec2 at;
out vec4 colour;

void main() {
    colour = vec4(texture(picture, at / vec2(textureSize(picture, 0))).rgb, 1.0);
}
