// Shader programs and their uniform blocks.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/buffer.hpp"
#include "core/gl/context.hpp"

namespace midview::gl {

/// Returns the text of a file in shaders/, such as "compose.frag", with its includes expanded. The build embeds these
/// texts.
std::string_view shader_source(std::string_view file);

/// Draws quadrilaterals whose corners its vertex shader makes from gl_VertexID (0 to 3) and gl_InstanceID.
class Program {
public:
    /// Takes the names of two files in shaders/. Throws with the compiler's log.
    Program(std::string_view vertex_file, std::string_view fragment_file);

    unsigned name() const { return program_.name(); }
    void draw(int instances = 1) const;

private:
    Handle<Kind::program> program_;
    Handle<Kind::vertex_array> no_attributes_;
};

class UniformBuffer {
public:
    explicit UniformBuffer(std::size_t bytes);

    /// Fills the buffer from a struct that has the std140 layout, and binds it.
    template <class Block>
    void bind(int binding, const Block& block) const {
        bind_bytes(binding, &block, sizeof block);
    }

private:
    void bind_bytes(int binding, const void* block, std::size_t bytes) const;

    Handle<Kind::buffer> handle_;
    MemoryClaim claim_;
};

}  // namespace midview::gl
