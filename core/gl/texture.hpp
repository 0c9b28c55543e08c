// Textures, and framebuffers that draw into them. The first row is the top one, as in an Image.
#pragma once

#include <cstddef>

#include "core/buffer.hpp"
#include "core/geometry.hpp"
#include "core/gl/context.hpp"

namespace midview::gl {

enum class Format { rgba8, r8, r16i, rgba16i, r32i, rgba32i, depth16, depth32f };

std::size_t texel_bytes(Format format);

/// A GL_TEXTURE_2D of fixed size, clamped at its edges and filtered if its format can be.
class Texture {
public:
    Texture() = default;
    /// Throws OutOfMemory if the driver has no room for it, or allows no texture of that size.
    Texture(Size size, Format format);

    unsigned name() const { return handle_.name(); }
    Size size() const { return size_; }
    Format format() const { return format_; }

    void bind(int unit) const;
    /// Fills the texture from host memory, with `stride` texels from one row to the next.
    void upload(const void* texels, int stride) const;
    /// Copies the texels to host memory, and waits for them.
    void download_texels(void* texels, int stride) const;
    /// Copies the first `channels` (1, 3 or 4) of a texture of bytes to host memory, and waits for them.
    void download(void* bytes, int stride, int channels) const;

    /// These return texture views of an rgba8 texture, which read as opaque colour and as the alpha channel in grey.
    unsigned colour_alias() const;
    unsigned alpha_alias() const;

private:
    Handle<Kind::texture> handle_;
    mutable Handle<Kind::texture> colour_alias_;
    mutable Handle<Kind::texture> alpha_alias_;
    Size size_;
    Format format_ = Format::rgba8;
    MemoryClaim claim_;
};

class Framebuffer {
public:
    Framebuffer() = default;
    /// The textures must outlive it.
    explicit Framebuffer(const Texture& colour, const Texture* depth = nullptr);

    /// Makes the whole framebuffer the target of draws.
    void bind() const;

private:
    Handle<Kind::framebuffer> handle_;
    Size size_;
};

}  // namespace midview::gl
