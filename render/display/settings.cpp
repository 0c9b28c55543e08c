#include "render/display/settings.hpp"

#include "core/prerequisites.hpp"
#include "core/stereo.hpp"

namespace midview {
namespace {

void declare_depth(Parameters& parameters, DisplaySettings& display) {
    parameters.group("Depth on the display");
    const auto end_comfort_fit = [&display] {
        if (display.auto_depth == AutoDepth::automatic) display.auto_depth = AutoDepth::multi_view;
    };
    parameters
        .number("depth-strength", display.depth_strength, {0, kMaxDepthStrength}, "",
                "Eye separations between the outermost views, or a factor on the fitted strength")
        .needs(prerequisite::kSeveralViewpoints)
        .implies(end_comfort_fit);
    parameters
        .number("convergence", display.convergence, {-kMaxDisparity, kMaxDisparity}, "px",
                "The disparity that lies in the screen's plane, or an offset to the fitted one")
        .implies(end_comfort_fit)
        .implies([&display] { display.parallax_tag = false; });
    // These two follow the numbers, so that they override what those imply.
    parameters
        .flag("parallax-tag", display.parallax_tag,
              "Converge where an MPO's camera was set to; giving a convergence turns this off")
        .needs(prerequisite::kStills);
    parameters.choice("auto-depth", display.auto_depth,
                      {{"auto", AutoDepth::automatic},
                       {"multi-view", AutoDepth::multi_view},
                       {"on", AutoDepth::on},
                       {"off", AutoDepth::off}},
                      "When strength and convergence are fitted to the scene; auto adds uncomfortable anaglyphs and "
                      "sweeps to multi-view");
    parameters
        .number("depth-budget", display.depth_budget, {0, 30}, "%",
                "Parallax between the outermost views that the fit aims at, of their width; 0 suits the display")
        .needs(prerequisite::kDepthFit);
}

void declare_panel(Parameters& parameters, DisplaySettings& display) {
    PanelOverrides& own = display.overrides;
    const Prerequisite quilt{"--display quilt or lenticular", [&display] { return is_multi_view(display.kind); }};
    const Prerequisite lenses{"--display lenticular", [&display] { return display.kind == Display::lenticular; }};
    parameters.group("Panel");
    parameters.needing(quilt, [&] {
        parameters.text("panel", display.panel, "NAME|visual.json",
                        "A Looking Glass model, such as portrait or go, or a unit's calibration file");
        parameters.size("quilt-grid", own.quilt_grid, {0, kMaxViews},
                        "Columns and rows of the quilt; 0 for the panel's");
        parameters.size("quilt-size", own.quilt_size, {0, kMaxPictureSide},
                        "The quilt's size in pixels; 0 for the panel's");
        parameters.number("views", own.views, {0, kMaxViews}, "", "How many views there are; 0 to fill the grid");
        parameters.number("view-aspect", own.view_aspect, {0, 10}, "",
                          "Width over height of a view as shown; 0 for the panel's");
    });
    parameters.needing(lenses, [&] {
        parameters.number("lens-pitch", own.lens_pitch, {0, 128}, "px",
                          "Along a row from one lens to the next; 0 for the panel's");
        parameters.number("lens-slope", own.lens_slope, {-1000, 1000}, "",
                          "Rows that a lens climbs for each pixel that it leans left; 0 for the panel's, or upright");
        parameters.number("lens-centre", own.lens_centre, {-1, 1}, "lenses",
                          "Turns the cone of views from side to side");
        parameters.number("view-blend", display.view_blend, {0, 1}, "",
                          "How far neighbouring views are blended under a lens");
    });
    parameters.flag("test-card", display.test_card, "Show each view's number instead of the scene");
}

}  // namespace

void DisplaySettings::declare(Parameters& parameters) {
    parameters.group("Display");
    parameters.choice("display", kind,
                      {{"view", Display::view},
                       {"anaglyph", Display::anaglyph},
                       {"sbs", Display::side_by_side},
                       {"half-sbs", Display::half_side_by_side},
                       {"tb", Display::top_bottom},
                       {"half-tb", Display::half_top_bottom},
                       {"rows", Display::rows},
                       {"columns", Display::columns},
                       {"checker", Display::checker},
                       {"rgbd", Display::rgbd},
                       {"quilt", Display::quilt},
                       {"lenticular", Display::lenticular}},
                      "What the picture is made for");
    parameters.size("display-size", size, {0, kMaxEyeSide},
                    "The size of a view or of a lenticular panel; 0 for the eye's or the panel's");
    parameters
        .choice("framing", framing, {{"auto", Framing::automatic}, {"fit", Framing::fit}, {"crop", Framing::crop}},
                "Where the aspects differ: show all between bars, or fill the display; auto fills a quilt about the "
                "subject")
        .needs({"--display-size, a quilt or a panel",
                [this] { return !size.empty() || is_multi_view(kind) || must_be_unscaled(kind); }});
    parameters.needing({"a --framing that crops", [this] { return fills_display(*this); }}, [&] {
        parameters.number("pan", pan.x, {-1, 1}, "", "Moves a cropped picture towards the source's left or right edge");
        parameters.number("tilt", pan.y, {-1, 1}, "",
                          "Moves a cropped picture towards the source's top or bottom edge");
    });
    parameters.choice("edges", edges, {{"auto", Edges::automatic}, {"fill", Edges::fill}, {"crop", Edges::crop}},
                      "Inpaint the strips that no camera saw, or zoom past them; auto zooms for sweeps, quilts and "
                      "shifted convergence");
    parameters
        .choice("glasses", glasses,
                {{"red-cyan", Glasses::red_cyan},
                 {"green-magenta", Glasses::green_magenta},
                 {"amber-blue", Glasses::amber_blue}},
                "The colours of the anaglyph glasses, left first")
        .needs({"--display anaglyph", [this] { return kind == Display::anaglyph; }});
    parameters.flag("reverse-views", reverse_views, "Put the views in the opposite order, the right one first")
        .needs({"a --display of several views", [this] { return has_several_views(kind); }});
    declare_depth(parameters, *this);
    declare_panel(parameters, *this);
}

}  // namespace midview
