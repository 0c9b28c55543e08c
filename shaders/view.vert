#version 450 core
// Each instance covers one view's window, so that fragments need not work out which view they belong to.
#include "shaders/views_block.glsl"

layout(location = 0) flat out View view;

void main() {
    view = view_number(views, gl_InstanceID);
    ivec2 corner = view.corner + ivec2(gl_VertexID & 1, gl_VertexID >> 1) * views.window;
    gl_Position = vec4(2.0 * vec2(corner) / vec2(views.picture) - 1.0, 0.0, 1.0);
}
