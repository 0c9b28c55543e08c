// Stitches overlapping photos, given in any order and at any sizes, into a panorama.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/camera.hpp"
#include "core/colour.hpp"
#include "core/parameters.hpp"
#include "core/pool.hpp"

namespace midview {

inline constexpr std::size_t kMaxPhotographs = 64;
inline constexpr std::size_t kMaxPhotographPixels = 1'000'000'000;  ///< The limit for all photos together.
inline constexpr int kMaxPanoramaSide = 32768;
inline constexpr std::size_t kMaxPanoramaPixels = 250'000'000;

enum class PanoramaProjection {
    automatic,  ///< Planar, unless that would stretch a photo badly.
    planar,
    cylindrical,
};

struct StitchSettings {
    PanoramaProjection projection = PanoramaProjection::automatic;
    float scale = 1;
    /// The distortion of photos that have no lens, with radii in half diagonals. If it is absent, k1 is measured.
    std::optional<Distortion> distortion = {};
    bool match_exposure = true;

    void declare(Parameters& parameters);
    bool operator==(const StitchSettings&) const = default;
};

struct StitchInput {
    ImageView<const Rgb> pixels;    ///< The pixels lie in host memory. Pinned memory uploads faster.
    std::optional<Lens> lens = {};  ///< The lens from a calibration, if there is one.
};

struct Panorama {
    /// The pixels lie in the device's memory, and are transparent black where no photo reaches.
    SharedImage<Rgba> pixels;
    PanoramaProjection projection;  ///< The projection that was used, which is never `automatic`.
    float measured_k1;              ///< The distortion that was measured and removed, or else 0.
    std::vector<int> left_out;      ///< The indices of the photos that overlap none of those in the panorama.
};

/// Throws an Error if `photos` photos with `pixels` pixels in all exceed the limits.
void require_stitchable(std::size_t photos, std::size_t pixels);

/// A Stitcher reuses its device memory from one panorama to the next.
class Stitcher {
public:
    explicit Stitcher(const Device& device);
    ~Stitcher();

    /// Waits for the registration and queues the drawing. Throws an Error if no two photos overlap, or if a limit is
    /// exceeded; limits are checked before the memory is allocated.
    Panorama stitch(std::span<const StitchInput> inputs, const StitchSettings& settings = {});

private:
    class Work;
    std::unique_ptr<Work> work_;
};

/// Returns the largest rectangle that holds no transparent pixel. The picture must be in host memory.
Rect largest_opaque_rect(ImageView<const Rgba> picture);

}  // namespace midview
