// The settings that describe the display for which the picture is made.
#pragma once

#include <string>

#include "core/camera.hpp"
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

/// How a source is shown on a display of another aspect ratio: whole between bars, or cropped to fill it.
/// `automatic` crops about the subject for quilts and lenticular panels, and fits on other displays.
enum class Framing { fit, crop, automatic };

/// What becomes of a strip at a view's edge that no camera saw: it is inpainted, or zoomed out of the picture.
enum class Edges { fill, crop, automatic };

enum class AutoDepth {
    multi_view,  ///< Automatic depth is on only for quilts and lenticular panels.
    on,
    off,
    automatic,  ///< As multi_view, but anaglyphs and sweeps are also fitted if they would be uncomfortable.
};

/// The user's overrides of a panel's values. A zero keeps the panel's value.
struct PanelOverrides {
    Size quilt_grid;
    Size quilt_size;
    int views = 0;
    float view_aspect = 0;
    float lens_pitch = 0;   ///< Pixels along a row from one lens to the next.
    float lens_slope = 0;   ///< Rows that a lens climbs for each pixel that it leans to the left.
    float lens_centre = 0;  ///< An offset, in lenses, that is added to the panel's centre.

    bool operator==(const PanelOverrides&) const = default;
};

/// The defaults are those of the library. The program starts with choose_comfortable_defaults().
struct DisplaySettings {
    Display kind = Display::view;
    /// The size of a view, or of a lenticular panel. An empty size means that of the eye or the panel.
    Size size;
    Framing framing = Framing::fit;
    Point pan;  ///< Where a cropped picture is moved to, from -1 to 1 of the room that it has along each axis.
    Edges edges = Edges::fill;
    Glasses glasses = Glasses::red_cyan;
    bool reverse_views = false;

    AutoDepth auto_depth = AutoDepth::multi_view;
    float depth_budget = 0;    ///< The outermost views' parallax, in percent of the width; 0 for the default.
    float depth_strength = 1;  ///< Baselines between the outermost views, or a factor on the fitted strength.
    float convergence = 0;     ///< The disparity in the screen's plane, or an offset to the fitted one.
    bool parallax_tag = true;  ///< Without a fit, `convergence` is an offset to the frame's own.

    std::string panel = "portrait";
    PanelOverrides overrides;
    float view_blend = 1;
    bool test_card = false;

    /// The screen position of the picture's top left pixel. It is not a parameter: the window sets it, so that
    /// interleaved rows, columns and checkerboards still reach the correct eye when the window moves.
    int screen_x = 0;
    int screen_y = 0;

    void choose_comfortable_defaults() {
        framing = Framing::automatic;
        edges = Edges::automatic;
        auto_depth = AutoDepth::automatic;
    }

    void declare(Parameters& parameters);
    bool operator==(const DisplaySettings&) const = default;
};

/// The limits of one picture: its number of views, and its longest side in pixels.
inline constexpr int kMaxViews = 128;
inline constexpr int kMaxPictureSide = 16384;
inline constexpr float kMaxDepthStrength = 3;

inline bool is_multi_view(Display kind) {
    return kind == Display::quilt || kind == Display::lenticular;
}

inline bool has_several_views(Display kind) {
    return kind != Display::view && kind != Display::rgbd;
}

/// Returns whether depth strength and convergence are fitted to every scene, comfortable or not.
inline bool fits_depth(const DisplaySettings& settings) {
    return settings.auto_depth == AutoDepth::on ||
           (settings.auto_depth != AutoDepth::off && is_multi_view(settings.kind));
}

/// Returns whether a source of another aspect ratio is cropped to fill the display.
inline bool fills_display(const DisplaySettings& settings) {
    return settings.framing == Framing::crop ||
           (settings.framing == Framing::automatic && is_multi_view(settings.kind));
}

/// Returns whether two views alternate from one pixel of the screen to the next.
inline bool is_interleaved(Display kind) {
    return kind == Display::rows || kind == Display::columns || kind == Display::checker;
}

/// Returns whether the picture works only when its pixels map one to one to the screen's.
inline bool must_be_unscaled(Display kind) {
    return is_interleaved(kind) || kind == Display::lenticular;
}

}  // namespace midview
