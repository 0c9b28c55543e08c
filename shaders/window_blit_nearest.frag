#version 450 core
// Shows a texture's nearest texel: exactly at 1:1, and in square pixels when far zoomed in.

layout(binding = 0) uniform sampler2D picture;

in vec2 at;
out vec4 colour;

void main() {
    colour = vec4(texelFetch(picture, clamp(ivec2(at), ivec2(0), textureSize(picture, 0) - 1), 0).rgb, 1.0);
}
