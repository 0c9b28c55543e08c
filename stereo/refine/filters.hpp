// The filters that turn a raw disparity map into a dense one, in the order in which the Refiner first applies them.
// Each queues its work on the device. An output has the size of the inputs and must not overlap them.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// Takes the median of every 3x3 window, in which unknown pixels count as the farthest (median.cu).
void median_3x3(const Device& device, ImageView<const Disparity> map, ImageView<Disparity> filtered);

/// The left-right consistency check (consistency.cu). A pixel of `own`, the map of `side`, becomes unknown unless the
/// other eye's map confirms it to within `tolerance` sixteenths of a pixel.
void check_consistency(const Device& device, Side side, ImageView<const Disparity> own,
                       ImageView<const Disparity> other, int tolerance, ImageView<Disparity> checked);

/// Removes speckles, the small islands of disparity that mismatches leave (speckles.cu). It marks as unknown, in place,
/// every connected component of fewer than `min_area` pixels. Neighbours in a row or a column are connected if their
/// disparities differ by at most one pixel. `workspace` has the size speckle_workspace(), and no gaps between its rows.
void remove_speckles(const Device& device, int min_area, ImageView<Disparity> map, ImageView<int> workspace);
Size speckle_workspace(Size map);

/// Gives a disparity to every unknown pixel, whether it is an occlusion or a mismatch (occlusion_fill.cu). A filler
/// owns scratch memory, so it serves one stream at a time.
class HoleFiller {
public:
    /// The slant of a surface, as the change of disparity over 256 pixels, in sixteenths.
    struct alignas(4) Slope {
        std::int16_t x;
        std::int16_t y;
    };
    /// The sum and the number of a block's disparity steps along x and along y.
    struct alignas(16) SlopeSums {
        int rise[2];
        int count[2];
    };

    /// Fills the map of `side`, whose picture is `colour`. `directions` is 4, 8 or 16. New values lie within `range`.
    void fill(const Device& device, Side side, ImageView<const Rgba> colour, EyePair<Disparity> maps,
              DisparityRange range, int directions, ImageView<Disparity> filled);

private:
    Image<SlopeSums> sums_;
    Image<Slope> slopes_;
    Image<unsigned> known_bits_;
};

/// Moves the edges of a dense map onto those of the picture (median.cu). It takes the median, weighted by colour, of
/// 5x5 samples that lie `spacing` pixels apart. Pixels on a plane keep their values.
void edge_aware_median(const Device& device, ImageView<const Rgba> colour, ImageView<const Disparity> map, int spacing,
                       ImageView<Disparity> filtered);

/// Rates each pixel of the finished map of `side` (consistency.cu). `checked` is that map before filling. The
/// confidence is 0 where the pixel was filled or has since moved by more than one pixel of disparity. Elsewhere it
/// falls from 255 to 64 as the two eyes differ in disparity and in colour.
void compute_confidence(const Device& device, Side side, const StereoPair& pair, EyePair<Disparity> maps,
                        ImageView<const Disparity> checked, ImageView<Confidence> confidence);

}  // namespace midview
