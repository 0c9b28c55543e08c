#include "render/comfort.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/log.hpp"

namespace midview {
namespace {

using glsl::vec2;

// The usual parallax between the outermost views, in per cent of their width: for a pair, and for a panel's view cone.
constexpr float kPairBudget = 3;
constexpr float kConeBudget = 10;
/// With a wider span, too much of the outer views would be seen by neither eye.
constexpr float kWidestFittedSpan = 2;
/// A scene that exceeds the budget by this share converges fully on its subject. One that exceeds it by less converges
/// part of the way, so that a film which hovers at the limit does not jump.
constexpr float kExcessAtFullFit = 0.1f;
/// No more than this share is cropped from each edge, which doubles the picture's size.
constexpr float kWidestMargin = 0.25f;

struct DepthFit {
    float span = 1;  ///< The factor on the distances between cameras.
    float convergence = 0;
    bool as_shot = true;
};

/// Returns whether `auto` is in force. A convergence or a strength from the user ends it.
bool is_left_to_auto(const DisplaySettings& display) {
    return display.auto_depth == AutoDepth::automatic && display.convergence == 0 && display.depth_strength == 1 &&
           !is_multi_view(display.kind) && !display.test_card;
}

/// Returns whether a pair that stays as it was shot gets a hint when it is uncomfortable.
bool hints_at_fit(const RenderSettings& settings) {
    return is_left_to_auto(settings.display) && has_several_views(settings.display.kind) && !fits_for_comfort(settings);
}

bool centres_subject(const DisplaySettings& display) {
    return display.framing == Framing::automatic && fills_display(display);
}

/// A camera's parallax tag often puts the whole scene at some distance from the screen, where a sweep would shake it.
float convergence_as_shot(const Frame& frame, const RenderSettings& settings) {
    const bool fitted_sweep = settings.sweep && fits_for_comfort(settings);
    return settings.display.parallax_tag && !fitted_sweep ? frame.convergence : 0;
}

/// Returns the scene's depth, or its greatest distance from the screen's plane if that is more, in the source's pixels.
float parallax_as_shot(const Frame& frame, const RenderSettings& settings) {
    const float screen = convergence_as_shot(frame, settings);
    return std::max(frame.depth_extent.near, screen) - std::min(frame.depth_extent.far, screen);
}

/// Returns the budget in the source's pixels.
float budget_in_pixels(const ViewLayout& layout, const DisplaySettings& display) {
    return depth_budget(display) * float(layout.views.tile.x) / layout.scale;
}

DepthFit fit_depth(const Frame& frame, const ViewLayout& layout, const RenderSettings& settings) {
    const DisplaySettings& display = settings.display;
    const DepthExtent& depth = frame.depth_extent;
    const float budget = depth_budget(display) * float(layout.views.tile.x);
    const float span = budget / std::max((depth.near - depth.far) * layout.scale, 1e-3f);
    if (fits_depth(display)) return {std::min(span, kWidestFittedSpan), (depth.near + depth.far) / 2, false};

    const float as_shot = convergence_as_shot(frame, settings);
    const float excess = parallax_as_shot(frame, settings) / budget_in_pixels(layout, display) - 1;
    // A depth map has been scaled to the budget already.
    if (!fits_for_comfort(settings) || excess <= 0 || !frame.has_two_cameras()) return {.convergence = as_shot};
    return {std::min(span, 1.0f), std::lerp(as_shot, depth.subject, std::min(excess / kExcessAtFullFit, 1.0f)), false};
}

CameraRow cameras_for(const DepthFit& fit, const Frame& frame, const RenderSettings& settings) {
    const float strength = fit.span * settings.display.depth_strength;
    return {.middle = drawn_viewpoint(settings, frame.time, fit.span),
            .span = settings.display.reverse_views ? -strength : strength,
            .convergence = fit.convergence + settings.display.convergence};
}

/// Returns how many pixels a view reaches past the sources at its sides, and at its top and bottom, if the edges of the
/// scene lie at `disparity`.
vec2 overreach(const Camera& camera, float disparity, const CameraRow& cameras, const Frame& frame, bool in_array) {
    const float shift = (0.5f - camera.x) * cameras.convergence, relative = disparity - cameras.convergence;
    const float nearest_camera = frame.has_two_cameras() ? std::clamp(camera.x, 0.0f, 1.0f) : 0.5f;
    float across = std::abs(shift + (camera.x - nearest_camera) * disparity);
    if (frame.has_two_cameras() && !in_array && camera.x > 0 && camera.x < 1) {
        // Between the eyes, each side needs only the eye that sees more of it.
        const auto [least, most] = std::minmax({shift + camera.x * disparity, shift + (camera.x - 1) * disparity});
        across = std::max(least, -most);
    }
    const float growth = camera.z == 0 ? 0 : -camera.z * relative / cameras.optics.focal;
    return vec2(across, std::abs(camera.y * relative)) + growth / 2 * vec2(glsl::to_vector(frame.content.size()));
}

/// Returns the margins that hide what no camera saw, from every view at every moment of a sweep.
vec2 edge_margins(const DepthFit& fit, const CameraRow& cameras, const Frame& frame, const RenderSettings& settings,
                  std::optional<Point> array_margin) {
    std::vector<Camera> middles{cameras.middle};
    if (settings.sweep)
        middles = settings.sweep_path.samples(settings.viewpoint(), fit.span * settings.display.depth_strength);
    const auto [leftmost, rightmost] = std::ranges::minmax(middles, {}, &Camera::x);
    const float half_span = has_several_views(settings.display.kind) ? std::abs(cameras.span) / 2 : 0;
    std::vector<Camera> views;
    for (const Camera& middle : middles) {
        for (const float side : {-half_span, half_span}) views.push_back({middle.x + side, middle.y, middle.z});
    }
    for (const float eye : {0.0f, 1.0f}) {
        if (leftmost.x - half_span <= eye && eye <= rightmost.x + half_span) views.push_back({eye});
    }

    vec2 most(0);
    for (const Camera& view : views) {
        for (const float disparity : {frame.depth_extent.far, frame.depth_extent.near}) {
            most = glsl::max(most, overreach(view, disparity, cameras, frame, array_margin.has_value()));
        }
    }
    if (array_margin) most += vec2(array_margin->x, array_margin->y);
    // Less than half a pixel is not worth a resampling.
    return glsl::min(glsl::floor(most + 0.5f) / vec2(glsl::to_vector(frame.content.size())), kWidestMargin);
}

}  // namespace

float depth_budget(const DisplaySettings& display) {
    const float usual = is_multi_view(display.kind) ? kConeBudget : kPairBudget;
    return (display.depth_budget > 0 ? display.depth_budget : usual) / 100;
}

bool fits_for_comfort(const RenderSettings& settings) {
    return is_left_to_auto(settings.display) &&
           (settings.display.kind == Display::anaglyph || settings.sweeps_about_viewpoint());
}

bool crops_edges(const RenderSettings& settings) {
    const DisplaySettings& display = settings.display;
    if (display.edges != Edges::automatic) return display.edges == Edges::crop;
    return settings.sweep || display.convergence != 0 || is_multi_view(display.kind) || fits_depth(display) ||
           fits_for_comfort(settings);
}

bool needs_depth_extent(const RenderSettings& settings) {
    return fits_depth(settings.display) || fits_for_comfort(settings) || hints_at_fit(settings) ||
           crops_edges(settings) || centres_subject(settings.display) || !settings.stays_on_baseline();
}

Staging ViewFitter::fit(const Frame& frame, const RenderSettings& settings, const Panel& panel,
                        std::optional<Point> array_margin, ShotCrop& shot) {
    const DisplaySettings& display = settings.display;
    RenderSettings lasting = settings;
    lasting.sweep_time.reset();
    lasting.head = {};
    if (lasting != shot.settings) shot = {lasting, frame.time, {}, {}};
    if (std::exchange(shot.time, frame.time) != frame.time) shot.before_last = shot.last;
    const Point subject = centres_subject(display) ? frame.depth_extent.subject_place : Point{0.5f, 0.5f};
    Crop& crop = shot.last.emplace(shot.before_last.value_or(Crop{.centre = {subject.x, subject.y}}));

    // A zoom enlarges the parallax too. So the depth is fitted again after it, which can only need less of a margin.
    ViewLayout layout = lay_out(frame, display, panel);
    DepthFit fit = fit_depth(frame, layout, settings);
    const bool uncomfortable =
        frame.has_two_cameras() && parallax_as_shot(frame, settings) > budget_in_pixels(layout, display);
    CameraRow cameras = cameras_for(fit, frame, settings);
    const Optics optics = cameras.optics = optics_of(frame, cameras.middle, frame.has_two_cameras() && !array_margin);
    if (crops_edges(settings))
        crop.margin = glsl::max(crop.margin, edge_margins(fit, cameras, frame, settings, array_margin));
    layout = lay_out(frame, display, panel, crop);
    if (!fit.as_shot) fit.span = fit_depth(frame, layout, settings).span;
    cameras = cameras_for(fit, frame, settings);
    cameras.optics = optics;

    if (uncomfortable && (fits_for_comfort(settings) || hints_at_fit(settings))) {
        const std::string excess =
            fmt::format("as shot, the parallax is {:.1f} % of the width, over the budget of {:.3g} %",
                        100 * parallax_as_shot(frame, settings) / float(frame.size.width), 100 * depth_budget(display));
        if (hints_at_fit(settings)) {
            say_once("hint", excess + "; it is left so, and --auto-depth on would fit it");
        } else {
            say_once("fit",
                     fmt::format(
                         "{}; so the picture converges on the subject at {:.1f} px, with a depth strength of {:.2f}; "
                         "--auto-depth off leaves it as shot",
                         excess, fit.convergence, fit.span));
        }
    }
    return {layout, cameras};
}

/// Returns the frame's optics with what is unknown filled in. The focal length is then the picture's longer side, and
/// infinity lies at a disparity of 0, or at the farthest surface if that is beyond.
Optics ViewFitter::optics_of(const Frame& frame, const Camera& camera, bool may_calibrate) {
    Optics optics = frame.optics;
    if (optics.focal <= 0) optics.focal = float(std::max(frame.size.width, frame.size.height));
    if (!optics.knows_infinity) optics.infinity = std::min(frame.depth_extent.far, 0.0f);
    if (camera.z != 0 && !optics.knows_infinity) {
        say_once("optics", fmt::format("to move forwards, the focal length is {} {:.0f} px, and the disparity of "
                                       "infinity is assumed to be {:.0f} px{}",
                                       frame.optics.focal > 0 ? "read from the file as" : "assumed to be", optics.focal,
                                       optics.infinity, may_calibrate ? "; --calibration gives the true ones" : ""));
    }
    return optics;
}

void ViewFitter::say_once(const char* topic, const std::string& text) {
    if (said_.insert(topic).second) notice("{}", text);
}

}  // namespace midview
