// Writes a self-contained HTML page on which one can look around in one scene, or in each of a gallery's.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/colour.hpp"
#include "core/image.hpp"
#include "media/write/output_file.hpp"

namespace midview {

bool is_page_name(const std::string& path);

/// A view that the pipeline has drawn with no convergence. The page interpolates between neighbouring ones. Here and in
/// a scene, disparities are in the views' pixels for one baseline.
struct KeyView {
    float offset = 0;  ///< Baselines to the right of the resting viewpoint.
    float far = 0;
    float near = 0;
    Image<Rgb> colour;
    Image<Grey> nearness;  ///< The view's own disparity map, from `far` at 0 to `near` at 255.
};

struct PageScene {
    std::string name;
    std::vector<KeyView> views;  ///< From two to nine, evenly spaced from left to right.
    float convergence = 0;
    float separation = 1;  ///< Baselines between the eyes of an anaglyph or a side-by-side pair.
    std::string display;   ///< What the page shows first: "view", "anaglyph", "parallel" or "crossed".
    std::array<std::array<float, 9>, 2> anaglyph{};  ///< The left and the right eye's matrix, row by row.
};

/// Each scene goes to the disk as it is added, and the page gets its name when it is committed.
class PageFile {
public:
    PageFile(const std::string& path, const std::string& title);

    /// `quality` is that of JPEG.
    void add(const PageScene& scene, int quality);
    void commit();

private:
    std::string path_;
    OutputFile file_;
    int scene_count_ = 0;
};

}  // namespace midview
