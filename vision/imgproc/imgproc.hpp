// Basic image processing: colour conversion, mirroring, resizing and the pyramid. Every function only queues its work,
// and gives the same bits on the CPU and on CUDA.
#pragma once

#include <map>

#include "core/frame.hpp"

namespace midview {

void convert_to_grey(const Device& device, ImageView<const Rgba> colour, ImageView<Grey> grey);
void add_alpha(const Device& device, ImageView<const Rgb> packed, ImageView<Rgba> colour);

/// Flips an image of Grey, Rgba or Disparity from left to right.
template <class T>
void mirror(const Device& device, ImageView<const T> image, ImageView<T> mirrored);

/// Resizes a picture with a tent filter. The filter is bilinear interpolation when enlarging, and widens when shrinking
/// so that fine texture does not alias. `step` is the size of an output pixel in input pixels; by default the two
/// pictures cover the same area.
void resize(const Device& device, ImageView<const Rgba> from, ImageView<Rgba> to, Point step = {});
/// These resize a map by nearest neighbour, because the mean of two surfaces' disparities belongs to neither.
/// Disparities are scaled with the width.
void resize(const Device& device, ImageView<const Disparity> from, ImageView<Disparity> to);
void resize(const Device& device, ImageView<const Confidence> from, ImageView<Confidence> to);

/// Views of both eyes at one level of a frame's pyramid.
struct StereoLevel {
    int factor = 1;
    StereoPair colour;
    GreyPair grey;
};

/// Builds the levels of a frame's pyramid on demand. The frame keeps each level, so stages that ask for the same factor
/// and filter share it. Copies of a builder share its pools.
class PyramidBuilder {
public:
    /// Returns the level whose sides are `factor` times shorter.
    PyramidLevel level(const Device& device, SourceView& view, int factor, Filter filter = Filter::area) const;
    StereoLevel level(const Device& device, Frame& frame, int factor, Filter filter = Filter::area) const;

    /// A larger factor would overflow the tent filter's integer sums.
    static constexpr int kLargestTentFactor = 32;

private:
    struct Pools {
        ImagePool<Rgba> colour;
        ImagePool<Grey> grey;
        ImagePool<Shade> shades;
    };
    using PoolsByFactor = std::map<int, Pools>;

    std::shared_ptr<PoolsByFactor> pools_ = std::make_shared<PoolsByFactor>();
};

}  // namespace midview
