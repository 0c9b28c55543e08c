// The display that the picture is made for.
#pragma once

#include <string>

#include "core/parameters.hpp"

namespace midview {

enum class Display {
    view,
    anaglyph,
    side_by_side,
    half_side_by_side,
    top_bottom,
    half_top_bottom,
    rows,
    columns,
    checker,
    rgbd,
    quilt,
    lenticular,
};

enum class Glasses { red_cyan, green_magenta, amber_blue };

/// What happens where the source's aspect is not the display's.
enum class Framing { fit, crop };

enum class AutoDepth {
    multi_view,  ///< On for quilts and lenticular panels.
    on,
    off,
};

/// Values set by hand, which replace the panel's own unless they are zero.
struct PanelOverrides {
    Size quilt_grid;
    Size quilt_size;
    int views = 0;
    float view_aspect = 0;
    float lens_pitch = 0;   ///< Pixels along a row from one lens to the next.
    float lens_slope = 0;   ///< Rows that a lens climbs for each pixel that it leans to the left.
    float lens_centre = 0;  ///< In lenses. This one is added to the panel's.

    bool operator==(const PanelOverrides&) const = default;
};

struct DisplaySettings {
    Display kind = Display::view;
    /// Of a view, or of a lenticular panel. Empty for the eye's or the panel's own.
    Size size;
    Framing framing = Framing::fit;
    Glasses glasses = Glasses::red_cyan;
    bool reverse_views = false;

    AutoDepth auto_depth = AutoDepth::multi_view;
    float depth_budget = 0;    ///< Parallax between the outermost views, in percent of the width; 0 for the usual.
    float depth_strength = 1;  ///< Eye separations between the outermost views; a factor on the automatic one.
    float convergence = 0;     ///< The disparity that lies in the screen's plane; an offset to the automatic one.

    std::string panel = "portrait";
    PanelOverrides overrides;
    float view_blend = 1;
    bool test_card = false;

    /// Where on the screen the picture's top left pixel lies. No parameter: a window sets it, so that rows, columns
    /// and checkerboards keep their eyes when it moves.
    int screen_x = 0;
    int screen_y = 0;

    void declare(Parameters& parameters);
    bool operator==(const DisplaySettings&) const = default;
};

/// The most views that one picture may hold, and its longest side.
inline constexpr int kMaxViews = 128;
inline constexpr int kMaxPictureSide = 16384;
inline constexpr float kMaxDepthStrength = 3;

inline bool is_multi_view(Display kind) {
    return kind == Display::quilt || kind == Display::lenticular;
}

inline bool fits_depth(const DisplaySettings& settings) {
    return settings.auto_depth == AutoDepth::multi_view ? is_multi_view(settings.kind)
                                                        : settings.auto_depth == AutoDepth::on;
}

/// Whether the picture only works if each of its pixels is one of the screen's.
inline bool must_be_unscaled(Display kind) {
    return kind == Display::rows || kind == Display::columns || kind == Display::checker || kind == Display::lenticular;
}

}  // namespace midview
