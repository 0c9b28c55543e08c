// A decoded picture in the decoder's own planes, and the position of an eye within it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// The transfer function from coded values to light. All but `standard` also imply BT.2020 primaries.
enum class Transfer { standard, wide_gamut, pq, hlg };

struct YuvCoding {
    int bits = 8;                     ///< Above 8, a sample occupies the low bits of a 16-bit word.
    int chroma_shift_x = 1;           ///< It is 1 if chroma has half the width of luma.
    int chroma_shift_y = 1;           ///< It is 1 if chroma has half the height of luma.
    bool interleaved_chroma = false;  ///< Cb and Cr alternate in the second plane, as in NV12.
    bool centred_chroma = false;      ///< Chroma is sited between two luma columns, as in JPEG, not on the first.
    bool full_range = false;
    float red_weight = 0.2126f;  ///< The weights of red and blue in luma (Kr and Kb).
    float blue_weight = 0.0722f;
    Transfer transfer = Transfer::standard;
};

/// A read-only picture in RGB or Y'CbCr planes. Copies share the pixels, which `owner` keeps alive.
struct Raster {
    Raster() = default;
    explicit Raster(Image<Rgb> image, Memory image_memory = Memory::host);
    explicit Raster(const std::shared_ptr<const Image<Rgb>>& image, Memory image_memory = Memory::host);

    /// Queues a copy of the planes into `storage` on the device's stream, and returns a raster of that copy. The caller
    /// must set the result's `owner`.
    Raster copied_to(const Device& device, Buffer& storage, Memory storage_memory) const;

    Size size;
    std::optional<YuvCoding> yuv;                         ///< If this is empty, the first plane holds packed Rgb.
    std::array<ImageView<const std::uint8_t>, 3> planes;  ///< Widths are in bytes. Unused planes are empty.
    Memory memory = Memory::host;
    std::shared_ptr<const void> owner;
};

/// The even or the odd rows of an interlaced picture.
enum class Field { top, bottom };

struct Offset {
    int x = 0;
    int y = 0;
};

/// A sampling lattice that maps output pixels to a raster's pixels. It expresses a crop, every other row or column, a
/// rotation by a multiple of 90 degrees, or a mirror image.
struct Lattice {
    Size size;
    Offset origin = {};
    Offset across = {1, 0};
    Offset down = {0, 1};

    MIDVIEW_HD Offset at(int x, int y) const {
        return {origin.x + x * across.x + y * down.x, origin.y + x * across.y + y * down.y};
    }
};

/// One eye of a stereo frame: a raster, which the other eye may share, and the pixels of it that belong to this eye.
struct Eye {
    Raster raster;
    Lattice lattice;
    /// The offset, in samples, between an interleaved eye's samples and the centres of the pixels that they stand for.
    float phase_x = 0;
    float phase_y = 0;
};

}  // namespace midview
