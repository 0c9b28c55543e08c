#include "core/gl/program.hpp"

#include <glad/gl.h>

#include <array>

#include "core/error.hpp"
#include "core/gl/context.hpp"
#include "core/portable.hpp"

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

namespace {

using Log = std::array<char, 4096>;

Handle<Kind::shader> compile(GLenum stage, std::string_view file) {
    Handle<Kind::shader> shader(glCreateShader(stage));
    const std::string_view source = shader_source(file);
    const char* text = source.data();
    const auto length = GLint(source.size());
    glShaderSource(shader.name(), 1, &text, &length);
    glCompileShader(shader.name());
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader.name(), GL_COMPILE_STATUS, &compiled);
    if (compiled) return shader;
    check("compiling a shader");
    Log log{};
    glGetShaderInfoLog(shader.name(), GLsizei(log.size()), nullptr, log.data());
    throw Error("{} cannot compile {}: {}", renderer_name(), file, log.data());
}

}  // namespace

Program::Program(std::string_view vertex_file, std::string_view fragment_file)
    : program_(glCreateProgram()), no_attributes_(Handle<Kind::vertex_array>::create(glCreateVertexArrays)) {
    const auto vertex = compile(GL_VERTEX_SHADER, vertex_file);
    const auto fragment = compile(GL_FRAGMENT_SHADER, fragment_file);
    glAttachShader(name(), vertex.name());
    glAttachShader(name(), fragment.name());
    glLinkProgram(name());
    GLint linked = GL_FALSE;
    glGetProgramiv(name(), GL_LINK_STATUS, &linked);
    if (linked) return;
    check("linking a program");
    Log log{};
    glGetProgramInfoLog(name(), GLsizei(log.size()), nullptr, log.data());
    throw Error("{} cannot link {} with {}: {}", renderer_name(), vertex_file, fragment_file, log.data());
}

void Program::draw(int instances) const {
    glUseProgram(name());
    glBindVertexArray(no_attributes_.name());
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, instances);
}

UniformBuffer::UniformBuffer(std::size_t bytes)
    : handle_(Handle<Kind::buffer>::create(glCreateBuffers)), claim_(Memory::gpu, bytes) {
    // std140 rounds a block up to whole vec4s.
    glNamedBufferStorage(handle_.name(), round_up(int(bytes), 16), nullptr, GL_DYNAMIC_STORAGE_BIT);
    check("making a uniform buffer");
}

void UniformBuffer::bind_bytes(int binding, const void* block, std::size_t bytes) const {
    glNamedBufferSubData(handle_.name(), 0, GLsizeiptr(bytes), block);
    glBindBufferBase(GL_UNIFORM_BUFFER, binding, handle_.name());
}

}  // namespace midview::gl
