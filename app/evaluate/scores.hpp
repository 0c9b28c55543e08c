// Scores one scene with one set of settings.
#pragma once

#include <array>
#include <map>

#include "app/evaluate/scenes.hpp"
#include "core/frame.hpp"
#include "pipeline/settings.hpp"

namespace midview {

/// The figures that a scene's truth allows, by their keys in kFigures.
using Scores = std::map<std::string, double, std::less<>>;

struct Figure {
    const char* key;
    const char* heading = nullptr;  ///< It is null if the table leaves the figure out.
    int decimals = 2;
};

inline constexpr std::array<Figure, 15> kFigures{{{"psnr_db", "PSNR dB"},
                                                  {"ssim", "SSIM", 4},
                                                  {"bad0.5_percent", "bad-0.5"},
                                                  {"bad1_percent", "bad-1"},
                                                  {"bad2_percent", "bad-2"},
                                                  {"bad4_percent", "bad-4"},
                                                  {"mean_error_px", "mean px"},
                                                  {"visible_bad0.5_percent"},
                                                  {"visible_bad1_percent"},
                                                  {"visible_bad2_percent", "visible bad-2"},
                                                  {"visible_bad4_percent"},
                                                  {"visible_mean_error_px"},
                                                  {"redrawn_psnr_db", "stand-in dB"},
                                                  {"flicker_per_million", "flicker", 0},
                                                  {"ms", "ms", 1}}};

/// Runs the scene's frames through a new pipeline, and returns each figure's mean. Unless `map_stem` is empty, the
/// first frame's error maps go to files that start with it.
Scores score_scene(const TestScene& scene, const Settings& settings, const Device& device, const std::string& map_stem);

/// Returns the stand-in for a missing truth, which is the PSNR of each eye redrawn from the other through its own map.
/// The frame must have two cameras and their maps. There is no result if no pixel has a match inside the other eye.
std::optional<double> stand_in_psnr(const Device& device, const Frame& frame);

/// Returns the mean structural similarity over the channels, in uniform windows of 7x7 with sample covariances.
double structural_similarity(ImageView<const Rgb> first, ImageView<const Rgb> second);

}  // namespace midview
