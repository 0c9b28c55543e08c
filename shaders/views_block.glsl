// The layout of the views, as every pass that draws or reads them is given it.
#include "shaders/prelude.glsl"
#include "shaders/views.glsl"

layout(std140, binding = 0) uniform ViewsBlock {
    Views views;
};
