// One instant of a stereo source, as it was decoded. An Uploader turns it into a Frame.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/frame.hpp"
#include "core/projection.hpp"
#include "media/raster.hpp"

namespace midview {

struct PhotoMetadata;

inline constexpr int kFewestCameras = 3, kMostCameras = 64;

/// The pictures of a camera array, row by row from the top left.
struct ArrayViews {
    Size grid;
    std::vector<Eye> views;
    std::vector<std::string> names;
    bool is_rendered = false;  ///< True for a quilt, whose views are evenly spaced and aligned.
};

struct DecodedFrame {
    DecodedFrame() = default;
    /// Makes a frame of two host images of one size. They upload fastest from the device's staging memory.
    DecodedFrame(Image<Rgb> left_eye, Image<Rgb> right_eye)
        : DecodedFrame(Raster(std::move(left_eye)), Raster(std::move(right_eye))) {}
    DecodedFrame(const Raster& left_eye, const Raster& right_eye)
        : left{left_eye, {left_eye.size}}, right{right_eye, {right_eye.size}}, size(left_eye.size) {}

    /// Returns whether both eyes lie in one raster.
    bool is_packed() const { return left.raster.planes[0].data == right.raster.planes[0].data; }

    Eye left;
    Eye right;
    Size size;  ///< An eye's size as it is displayed, with square pixels.
    Projection projection;
    Optics optics;
    float convergence = 0;  ///< The disparity that the camera's parallax setting put in the screen's plane.
    std::shared_ptr<const PhotoMetadata> metadata;  ///< That of the left eye's file if it is a still, or else null.

    /// The maps that came with the input, at the display size and in host memory, or null. Their holes hold
    /// kUnknownDisparity.
    std::shared_ptr<const Image<Disparity>> left_disparity;
    std::shared_ptr<const Image<Disparity>> right_disparity;
    /// The depth of a single picture, which is then both eyes. It lies in host memory, and may have any size.
    std::shared_ptr<const Image<Nearness>> depth_map;
    std::optional<ArrayViews> array;  ///< With an array, the eyes are its first two cameras.

    std::int64_t index = 0;  ///< The frame's number, from 0 at the source's start.
    double time = 0;         ///< Seconds from the source's start.
    double duration = 0;     ///< Seconds, as the source states it; only the next frame's time is exact.
    std::chrono::steady_clock::time_point captured;  ///< When the camera or the decoder gave it.
    bool starts_shot = true;  ///< True for the first frame, and for the first after a cut or a seek.
};

}  // namespace midview
