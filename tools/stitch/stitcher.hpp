// Joins overlapping photographs, given in any order and of any sizes, into a panorama.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/colour.hpp"
#include "core/image.hpp"
#include "tools/stitch/settings.hpp"

namespace midview {

struct Photograph {
    ImageView<const Rgb> pixels;    ///< In host memory; pinned memory uploads faster.
    std::optional<Lens> lens = {};  ///< From a calibration.
};

struct Panorama {
    /// In the device's memory, and transparent black where no photograph reaches.
    ImageView<const Rgba> pixels;
    Projection projection;      ///< Never `automatic`.
    float measured_k1;          ///< The distortion that was found and removed, if it was left to be measured.
    std::vector<int> left_out;  ///< The photographs that overlap none of those in it.
};

/// Throws an Error if that many photographs, with that many pixels in all, pass the limits.
void require_stitchable(std::size_t photographs, std::size_t pixels);

/// Keeps its device memory from one panorama to the next.
class Stitcher {
public:
    explicit Stitcher(const Device& device);
    ~Stitcher();

    /// Waits for the registration and queues the drawing; the pixels last until the next call. Throws an Error if no
    /// two photographs overlap, or past a limit of settings.hpp before allocating for it.
    Panorama stitch(std::span<const Photograph> photographs, const StitchSettings& settings = {});

private:
    class Work;
    std::unique_ptr<Work> work_;
};

}  // namespace midview
