#include "core/error.hpp"
#include "render/gl/program.hpp"

namespace midview::gl {
namespace {

struct EmbeddedShader {
    std::string_view file;
    std::string_view source;
};

constexpr EmbeddedShader kShaders[] = {
#include "embedded_shaders.inc"
};

}  // namespace

std::string_view shader_source(std::string_view file) {
    for (const EmbeddedShader& shader : kShaders) {
        if (shader.file == file) return shader.source;
    }
    throw Error("this build holds no shader named {}", file);
}

}  // namespace midview::gl
