#include "render/gl/handle.hpp"

#include <glad/gl.h>

#include <atomic>

namespace midview::gl {
namespace {

std::atomic<int> object_count = 0;

}  // namespace

int live_objects() {
    return object_count;
}

void count_new_object() {
    ++object_count;
}

void destroy(Kind kind, unsigned name) {
    --object_count;
    switch (kind) {
        case Kind::texture:
            return glDeleteTextures(1, &name);
        case Kind::framebuffer:
            return glDeleteFramebuffers(1, &name);
        case Kind::buffer:
            return glDeleteBuffers(1, &name);
        case Kind::vertex_array:
            return glDeleteVertexArrays(1, &name);
        case Kind::shader:
            return glDeleteShader(name);
        case Kind::program:
            return glDeleteProgram(name);
        case Kind::query:
            return glDeleteQueries(1, &name);
    }
}

}  // namespace midview::gl
