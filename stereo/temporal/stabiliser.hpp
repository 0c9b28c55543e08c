// Temporal filtering of disparity: propagates each pixel's disparity along the optical flow, so that edges in video
// stop flickering.
#pragma once

#include <functional>

#include "core/frame.hpp"
#include "core/side_stream.hpp"
#include "vision/flow/tracker.hpp"
#include "vision/imgproc/imgproc.hpp"

namespace midview {

struct StabiliserSettings {
    float steadiness = 0.8f;  ///< At 0 the maps pass unchanged, and nothing is tracked.
    TrackerSettings tracker;

    bool enabled() const { return steadiness > 0; }
    void declare(Parameters& parameters);
    bool operator==(const StabiliserSettings&) const = default;
};

/// What the stabiliser remembers of a pixel besides its disparity and confidence.
struct alignas(2) PixelHistory {
    Grey grey;           ///< The pixel's level while the matcher last agreed with its disparity.
    std::uint8_t trust;  ///< The evidence for its disparity, less the evidence against it.
};

/// What one frame's stabilisation leaves to the next. The default value has no past, and starts a shot.
struct StereoHistory {
    struct Eye {
        SharedImage<Disparity> disparity;
        SharedImage<Confidence> confidence;
        SharedImage<PixelHistory> pixels;
    };

    Tracks tracks;  ///< Clip 0 is the left eye, at a reduced size.
    Eye eyes[2];
};

/// The stabiliser gives the same bits on the CPU and on CUDA.
class Stabiliser {
public:
    explicit Stabiliser(const Device& device, PyramidBuilder pyramid = {})
        : device_(device), tracking_(device), tracker_(tracking_.device()), pyramid_(std::move(pyramid)) {}

    /// Gives the frame's eyes stabilised maps, and returns the history for the next frame. `match()` must give them
    /// dense maps; the optical flow is computed beside it. `previous` is left intact, so a frame may be processed again
    /// with other settings. A history of another size is ignored.
    StereoHistory stabilise(
        Frame& frame, const StereoHistory& previous, const StabiliserSettings& settings,
        const std::function<void()>& match = [] {});

    /// Returns the stream on which the optical flow is computed.
    const Device& tracking_device() const { return tracking_.device(); }

private:
    Device device_;
    SideStream tracking_;
    Tracker tracker_;
    PyramidBuilder pyramid_;
    DepthPool maps_;
    ImagePool<PixelHistory> pixels_;
    Image<Disparity> drift_;
};

}  // namespace midview
