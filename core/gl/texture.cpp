#include "core/gl/texture.hpp"

#include <glad/gl.h>

#include <array>

#include "core/error.hpp"
#include "core/gl/context.hpp"

namespace midview::gl {
namespace {

struct FormatFacts {
    GLenum internal;
    GLenum channels;
    GLenum type;
    std::size_t bytes;
};

/// In the order of Format.
constexpr std::array<FormatFacts, 8> kFormats = {{
    {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    {GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1},
    {GL_R16I, GL_RED_INTEGER, GL_SHORT, 2},
    {GL_RGBA16I, GL_RGBA_INTEGER, GL_SHORT, 8},
    {GL_R32I, GL_RED_INTEGER, GL_INT, 4},
    {GL_RGBA32I, GL_RGBA_INTEGER, GL_INT, 16},
    {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, 2},
    {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, 4},
}};

const FormatFacts& facts(Format format) {
    return kFormats.at(std::size_t(format));
}

void set_sampling(GLuint texture, GLint filter) {
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, filter);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, filter);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

Handle<Kind::texture> alias(GLuint original, const std::array<GLint, 4>& swizzle) {
    auto view = Handle<Kind::texture>::create(glGenTextures);  // A view needs a name that has no target yet.
    glTextureView(view.name(), GL_TEXTURE_2D, original, GL_RGBA8, 0, 1, 0, 1);
    glTextureParameteriv(view.name(), GL_TEXTURE_SWIZZLE_RGBA, swizzle.data());
    set_sampling(view.name(), GL_LINEAR);
    check("making a texture view");
    return view;
}

void read_back(const Texture& texture, void* texels, int stride, const FormatFacts& as) {
    const Size size = texture.size();
    const std::size_t room = (std::size_t(stride) * (size.height - 1) + size.width) * as.bytes;
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ROW_LENGTH, stride);
    glGetTextureImage(texture.name(), 0, as.channels, as.type, GLsizei(room), texels);
    glPixelStorei(GL_PACK_ROW_LENGTH, 0);
    check("reading a texture");
}

}  // namespace

std::size_t texel_bytes(Format format) {
    return facts(format).bytes;
}

Texture::Texture(Size size, Format format)
    : handle_(Handle<Kind::texture>::create(glCreateTextures, GL_TEXTURE_2D)), size_(size), format_(format) {
    GLint limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    if (size.width > limit || size.height > limit) {
        throw OutOfMemory("a texture of {}x{} is needed, and {} stops at {} a side; use a smaller picture", size.width,
                          size.height, renderer_name(), limit);
    }
    glTextureStorage2D(name(), 1, facts(format).internal, size.width, size.height);
    set_sampling(name(), facts(format).type == GL_UNSIGNED_BYTE ? GL_LINEAR : GL_NEAREST);
    check(fmt::format("making a texture of {}x{}", size.width, size.height).c_str());
    claim_ = MemoryClaim(Memory::gpu, size.area() * texel_bytes(format));
}

void Texture::bind(int unit) const {
    glBindTextureUnit(unit, name());
}

void Texture::upload(const void* texels, int stride) const {
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, stride);
    glTextureSubImage2D(name(), 0, 0, 0, size_.width, size_.height, facts(format_).channels, facts(format_).type,
                        texels);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    check("filling a texture");
}

void Texture::download(void* bytes, int stride, int channels) const {
    const GLenum layout = channels == 1 ? GL_RED : channels == 3 ? GL_RGB : GL_RGBA;
    read_back(*this, bytes, stride, {GL_NONE, layout, GL_UNSIGNED_BYTE, std::size_t(channels)});
}

void Texture::download_texels(void* texels, int stride) const {
    read_back(*this, texels, stride, facts(format_));
}

unsigned Texture::colour_alias() const {
    if (colour_alias_.name() == 0) colour_alias_ = alias(name(), {GL_RED, GL_GREEN, GL_BLUE, GL_ONE});
    return colour_alias_.name();
}

unsigned Texture::alpha_alias() const {
    if (alpha_alias_.name() == 0) alpha_alias_ = alias(name(), {GL_ALPHA, GL_ALPHA, GL_ALPHA, GL_ONE});
    return alpha_alias_.name();
}

Framebuffer::Framebuffer(const Texture& colour, const Texture* depth)
    : handle_(Handle<Kind::framebuffer>::create(glCreateFramebuffers)), size_(colour.size()) {
    glNamedFramebufferTexture(handle_.name(), GL_COLOR_ATTACHMENT0, colour.name(), 0);
    if (depth) glNamedFramebufferTexture(handle_.name(), GL_DEPTH_ATTACHMENT, depth->name(), 0);
    const GLenum status = glCheckNamedFramebufferStatus(handle_.name(), GL_DRAW_FRAMEBUFFER);
    check("making a framebuffer");
    if (status != GL_FRAMEBUFFER_COMPLETE) {
        throw Error("{} cannot draw into a framebuffer of {}x{} (status {:#06x})", renderer_name(), size_.width,
                    size_.height, status);
    }
}

void Framebuffer::bind() const {
    glBindFramebuffer(GL_FRAMEBUFFER, handle_.name());
    glViewport(0, 0, size_.width, size_.height);
}

}  // namespace midview::gl
