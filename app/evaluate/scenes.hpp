// Finds the scenes of a data set by the names that Middlebury, KITTI and light-field rows give their files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/stereo.hpp"

namespace midview {

struct TestScene {
    std::string name;
    std::vector<std::string> inputs;
    /// The photographs that were taken on the eyes' line, each with its position.
    std::vector<std::pair<float, std::string>> photographs{};
    std::string true_view{};  ///< A still or a film that was taken from the viewpoint, whichever that is.
    std::string true_disparity{};
    int middlebury_view = 0;  ///< The number in the name of a grey map such as disp1.png, or 0 for PFM and KITTI's PNG.
    std::string visibility_mask{};

    /// Returns the file of the true view from a position on the eyes' line, or an empty text.
    std::string view_at(float position) const;
    std::vector<std::string> files() const;
};

/// Returns the scene that a folder is, or else the scenes below it, in order of name. `eyes` are the numbers of the two
/// views of a row that are the input. Throws an Error if there is no scene.
std::vector<TestScene> find_scenes(const std::string& folder, std::optional<std::pair<int, int>> eyes);

/// Returns the scene of one input or two eyes. `truth` is a view, a disparity map, or empty.
TestScene scene_of(const std::vector<std::string>& inputs, const std::string& truth);

struct TrueDisparity {
    Image<float> pixels;  ///< Infinite where the truth is unknown.
    Image<Grey> visible;  ///< Not 0 where the right eye sees the pixel too.
};

/// Reads a scene's true disparity. Without a mask, the visible pixels are found from the disparity itself.
TrueDisparity read_true_disparity(const TestScene& scene);

}  // namespace midview
