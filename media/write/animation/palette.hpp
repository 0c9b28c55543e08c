// Reduces the colours of a clip to one palette, and dithers its pictures.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// Returns up to `count` colours that represent the samples, by k-means. Samples of no more colours are kept exactly.
/// A quarter or a half as many are returned if they suffice, because spare colours only make a file larger.
std::vector<Rgb> choose_palette(std::span<const Rgb> samples, int count);

/// Ordered dithering with an arbitrary palette. Each colour becomes a mix of two entries, between which a Bayer matrix
/// decides. Unlike error diffusion, this gives a part of the scene that stands still the same pixels in every picture,
/// so it does not shimmer and need not be stored again.
class Ditherer {
public:
    /// The palette's entries are numbered from `first_index`, and the last number must fit into a byte.
    explicit Ditherer(std::vector<Rgb> palette, int first_index = 0);

    void dither(ImageView<const Rgb> picture, ImageView<std::uint8_t> indices);

private:
    struct Mix {
        std::uint8_t nearest = 0;
        std::uint8_t other = 0;
        std::uint8_t share = 0;  ///< How many of the matrix's cells take `other`.
        bool known = false;
    };

    Mix mix_for(Rgb colour) const;

    std::vector<Rgb> palette_;
    int first_index_;
    std::vector<Mix> mixes_;  ///< The mix of each colour that has occurred, by the top seven bits of its channels.
};

}  // namespace midview
