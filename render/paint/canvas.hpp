// A picture in OpenGL, as a window shows it.
#pragma once

#include "render/gl/texture.hpp"

namespace midview {

/// The two ways to look at a texture that holds the occlusion mask in its alpha channel.
struct PictureAliases {
    PictureAliases() = default;
    explicit PictureAliases(const gl::Texture& texture)
        : size(texture.size()), colour(texture.colour_alias()), occlusions(texture.alpha_alias()) {}

    Size size;
    gl::Handle<gl::Kind::texture> colour;
    gl::Handle<gl::Kind::texture> occlusions;
};

/// What a pass draws into.
struct Canvas {
    Canvas() = default;
    Canvas(Size size, bool with_depth)
        : colour(size, gl::Format::rgba8),
          depth(with_depth ? gl::Texture(size, gl::Format::depth16) : gl::Texture()),
          framebuffer(colour, with_depth ? &depth : nullptr),
          aliases(colour) {}

    gl::Texture colour;
    gl::Texture depth;
    gl::Framebuffer framebuffer;
    PictureAliases aliases;
};

}  // namespace midview
