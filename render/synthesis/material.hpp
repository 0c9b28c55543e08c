// The eyes and maps that views are drawn from, at the views' scale.
#pragma once

#include "core/scene.hpp"

namespace midview {

/// All are as high as a view's window.
struct Material {
    StereoPair doubled;  ///< Of twice the width (double_width).
    DisparityPair disparity;
    ImageView<const Disparity> view_disparity;
    /// Changes whenever the eyes do.
    std::uint64_t revision = 0;
};

/// Makes the material of a scene, and keeps it while the scene and its scale stay the same.
class MaterialCache {
public:
    /// Scales the content to `size`, and takes `rows` rows from `first_row` on.
    const Material& prepare(const Device& device, const Scene& scene, Size size, int first_row, int rows);

private:
    struct Key {
        std::uint64_t revision = 0;
        Size size;
        int first_row = 0;
        int rows = 0;
        bool operator==(const Key&) const = default;
    };
    struct Eye {
        Image<Rgba> scaled;
        Image<Rgba> doubled;
        Image<Disparity> disparity;
        Image<Confidence> confidence;
    };

    Key key_;
    Eye left_;
    Eye right_;
    Image<Disparity> view_disparity_;
    Material material_;
};

}  // namespace midview
