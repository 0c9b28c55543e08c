// Feature detection and description: Sobel gradients, Shi-Tomasi corners and SIFT-style descriptors. Nothing here waits
// for the device, and both back ends give the same bits.
#pragma once

#include <cstdint>

#include "core/camera.hpp"
#include "core/colour.hpp"
#include "vision/features/byte_vector.hpp"
#include "vision/features/list.hpp"

namespace midview {

/// A Sobel gradient. A slope of one grey level a pixel has the value kSobelGain.
struct alignas(4) Gradient {
    std::int16_t x, y;
};

inline constexpr int kSobelGain = 8;

/// Queues the 3x3 Sobel filter. The outermost pixels get a gradient of zero.
void sobel(const Device& device, ImageView<const Grey> grey, ImageView<Gradient> gradients);

/// Corners are compared with their own neighbourhood, not with one threshold, so they spread over the whole picture.
struct CornerSettings {
    /// The radius of non-maximum suppression, in pixels.
    int radius = 6;
    /// A corner's response must be this many times the mean response within the radius. Faint corners on a plain wall
    /// pass this test, and uniform clutter does not.
    float distinctness = 1.3f;
    /// The least slope along a corner's weaker direction, in grey levels a pixel. Weaker corners count as noise.
    float noise_floor = 0.75f;
};

/// Returns the suppression radius that leaves about `count` corners in a picture that has texture everywhere.
int corner_radius_for(Size size, int count);

/// A descriptor holds 4x4 histograms of 8 gradient directions, taken at one scale and rotated to the corner's dominant
/// orientation. Each byte is the square root of a bin's share of the total, as in RootSIFT, so that neither gain nor
/// one strong edge dominates a comparison.
using Descriptor = ByteVector<128>;

/// A view of a picture's features in the device's memory, which a stage can take by value.
struct FeaturesView {
    ImageView<const Grey> grey;
    ImageView<const Gradient> gradients;
    ListView<const Point> corners;            ///< Sub-pixel positions, in reading order of their suppression cells.
    const Descriptor* descriptors = nullptr;  ///< One descriptor for each corner.
};

/// A picture's features, which stay valid as long as any copy lives. `grey` remains a view of the caller's picture.
struct Features : FeaturesView {
    std::shared_ptr<const void> owner;
};

/// Detects and describes corners. It recycles the storage of released results, so steady frames allocate no pixels.
class FeatureFinder {
public:
    Features find(const Device& device, ImageView<const Grey> grey, const CornerSettings& settings);

private:
    struct Storage {
        Image<Gradient> gradients;
        SharedList<Point> corners;
        Image<Descriptor> descriptors;
    };

    SharedList<Point> detect_corners(const Device& device, ImageView<const Gradient> gradients,
                                     CornerSettings settings);

    Image<std::uint16_t> response_;
    ListBuilder<Point> corners_;
    Pool<Storage> storage_;
};

}  // namespace midview
