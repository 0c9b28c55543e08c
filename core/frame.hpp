// A frame: everything that is known about one instant of a source.
#pragma once

#include <array>
#include <vector>

#include "core/camera.hpp"
#include "core/pool.hpp"
#include "core/stereo.hpp"

namespace midview {

/// Grey in sixteenths of a level, so that the faint gradients of a shrunk picture survive rounding.
using Shade = std::int16_t;
inline constexpr int kShadeBits = 4;

/// The filter with which a pyramid level is shrunk.
enum class Filter {
    area,  ///< The mean of each square. It is the sharper, which keeps sub-pixel disparity and motion.
    tent,  ///< Twice as wide. It hardly aliases, so fine texture looks alike in both eyes at any disparity.
};

/// A source view's picture with each side divided by `factor` and rounded up.
struct PyramidLevel {
    int factor = 1;
    Filter filter = Filter::area;
    SharedImage<Rgba> colour;
    SharedImage<Grey> grey;
    SharedImage<Shade> shades;  ///< Only a shrunk level with the area filter has these.
};

/// One camera's picture of one instant, with its depth. All images have one size, apart from the pyramid's.
struct SourceView {
    Camera camera{};
    SharedImage<Rgba> colour{};
    SharedImage<Disparity> disparity{};    ///< Empty until the stereo stage has run, unless the input brought a map.
    SharedImage<Confidence> confidence{};  ///< If empty, every disparity is fully trusted.
    /// The levels that any stage has asked for so far (PyramidBuilder in vision/imgproc/imgproc.hpp).
    std::vector<PyramidLevel> pyramid{};

    /// Replaces the picture, and drops the pyramid if that was built from another one.
    void set_colour(SharedImage<Rgba> picture) {
        if (picture.revision() != colour.revision()) pyramid.clear();
        colour = std::move(picture);
    }
};

/// The disparities of a scene's farthest and nearest surfaces and of its subject, in pixels for each unit of position.
/// A few outliers at each end are left out.
struct DepthExtent {
    float far = 0;
    float near = 0;
    float subject = 0;
    Point subject_place{0.5f, 0.5f};  ///< In shares of the content's width and height.
};

/// A value of a depth map that has no scale: 0 is the far end of the scene, and kNearest the near end.
using Nearness = std::int16_t;
inline constexpr int kNearest = 1 << 14;

/// A Frame owns its images, which lie in one device's memory and are complete in the order of that device's stream.
/// Copies are cheap and share the pixels. A stage fills in its part by replacing images, never by overwriting them, so
/// a copy stays intact whatever is processed later.
///
/// A frame has two views, called its eyes, and their maps hold the disparity between them. A stereo pair's eyes stand
/// at the positions 0 and 1. Two neighbours in a camera array stand anywhere on a row. One picture with a depth map is
/// both eyes, at one place, and its maps hold the disparity for each unit of position.
struct Frame {
    Frame() = default;
    /// Makes a frame of a left and a right eye that have one size.
    Frame(SharedImage<Rgba> left, SharedImage<Rgba> right)
        : views{{.camera = {.x = 0}, .colour = std::move(left)}, {.camera = {.x = 1}, .colour = std::move(right)}},
          size(views[0].colour.size()),
          content(whole(size)) {}

    std::vector<SourceView> views;  ///< From left to right.
    /// In a camera array, the next camera beyond each eye. Its picture is empty if there is none.
    std::array<SourceView, 2> neighbours;
    SharedImage<Nearness> depth_map;  ///< The map that came with a single picture, at any size.
    Size size;                        ///< The size of a camera's picture with its black bars.
    Rect content;                     ///< The part of that picture which the views hold.
    DisparityRange range;             ///< The disparities to search.
    float convergence = 0;     ///< The disparity in the screen's plane as shot: 0, or a camera's parallax setting.
    DepthExtent depth_extent;  ///< Measured only if the drawing depends on it.
    Optics optics;             ///< As the calibration or the input states them.
    double time = 0;           ///< Seconds from the source's start.
    bool starts_shot = true;

    SourceView& eye(Side side) { return views.at(std::size_t(side)); }
    const SourceView& eye(Side side) const { return views.at(std::size_t(side)); }

    /// Returns whether the eyes are two cameras, and not one picture twice.
    bool has_two_cameras() const { return eye(Side::left).camera != eye(Side::right).camera; }
    /// Returns the length, in units of position, that the maps' disparities stand for.
    float baseline() const { return has_two_cameras() ? eye(Side::right).camera.x - eye(Side::left).camera.x : 1; }

    /// These return the two eyes' images in the form that pixel stages take, valid while the frame holds the images.
    StereoPair pair() const { return {eye(Side::left).colour, eye(Side::right).colour}; }
    DisparityPair maps() const {
        const SourceView &left = eye(Side::left), &right = eye(Side::right);
        return {left.disparity, right.disparity, {left.confidence, right.confidence}};
    }

    /// Identifies the frame's images, as the key for anything that is derived from them (core/cached.hpp).
    std::vector<Revision> revisions() const {
        std::vector<Revision> all;
        for (const SourceView& view : views) {
            all.insert(all.end(), {view.colour.revision(), view.disparity.revision(), view.confidence.revision()});
        }
        return all;
    }
};

/// The pools from which a stage takes the depth that it writes into source views.
class DepthPool {
public:
    struct Maps {
        ImageView<Disparity> disparity;
        ImageView<Confidence> confidence;
    };

    /// Gives `view` new maps of its picture's size, and returns them for writing.
    Maps allocate(const Device& device, SourceView& view) {
        return {view.disparity.allocate(disparities_, device, view.colour.size()),
                view.confidence.allocate(confidences_, device, view.colour.size())};
    }

private:
    ImagePool<Disparity> disparities_;
    ImagePool<Confidence> confidences_;
};

}  // namespace midview
