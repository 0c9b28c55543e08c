// A decoded picture in the decoder's own planes, and where an eye lies in it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// How coded values stand for light. All but the first have the primaries of BT.2020.
enum class Transfer { standard, wide_gamut, pq, hlg };

struct YuvCoding {
    int bits = 8;                     ///< Above 8, a sample is the low bits of a 16-bit word.
    int chroma_shift_x = 1;           ///< 1 where chroma has half the width.
    int chroma_shift_y = 1;           ///< 1 where chroma has half the height.
    bool interleaved_chroma = false;  ///< Cb and Cr alternate in the second plane, as in NV12.
    bool centred_chroma = false;      ///< Between two luma columns, as in JPEG, rather than on the first.
    bool full_range = false;
    float red_weight = 0.2126f;  ///< In luma.
    float blue_weight = 0.0722f;
    Transfer transfer = Transfer::standard;
};

/// A cheap handle: copies share the pixels, which never change.
struct Raster {
    Raster() = default;
    explicit Raster(Image<Rgb> image, Memory image_memory = Memory::host);
    explicit Raster(const std::shared_ptr<const Image<Rgb>>& image, Memory image_memory = Memory::host);

    /// The same picture, its planes queued for copying into `storage`. The caller sets the result's owner.
    Raster copied_to(const Device& device, Buffer& storage, Memory storage_memory) const;

    Size size;
    std::optional<YuvCoding> yuv;                         ///< If empty, the first plane holds packed Rgb.
    std::array<ImageView<const std::uint8_t>, 3> planes;  ///< Measured in bytes; unused ones are empty.
    Memory memory = Memory::host;
    std::shared_ptr<const void> owner;
};

struct Offset {
    int x = 0;
    int y = 0;
};

/// A grid of a raster's pixels: a part of it, every other row or column, or all of it turned.
struct Lattice {
    Size size;
    Offset origin = {};
    Offset across = {1, 0};
    Offset down = {0, 1};

    MIDVIEW_HD Offset at(int x, int y) const {
        return {origin.x + x * across.x + y * down.x, origin.y + x * across.y + y * down.y};
    }
};

struct Eye {
    Raster raster;
    Lattice lattice;
    /// An interleaved eye's samples lie off the centres of the pixels they stand for, by this fraction of a sample.
    float phase_x = 0;
    float phase_y = 0;
};

}  // namespace midview
