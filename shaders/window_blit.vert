#version 450 core
// Covers the viewport with a part of a texture.

layout(location = 0) uniform vec4 part;  // In texels: at the viewport's first corner, then at the opposite one.

out vec2 at;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    at = mix(part.xy, part.zw, corner);
    gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}
