#include "app/window/partners.hpp"

#include <algorithm>
#include <cmath>

#include "render/display/panel.hpp"

namespace midview {
namespace {

void order_penalties(const SgmSettings& before, SgmSettings& sgm) {
    if (sgm.p1 <= sgm.p2) return;
    if (sgm.p1 != before.p1) {
        sgm.p2 = sgm.p1;
    } else {
        sgm.p1 = sgm.p2;
    }
}

/// OpenGL runs the local matcher only.
void suit_matcher_and_backend(const Settings& before, Settings& settings) {
    if (settings.backend.backend != Backend::gl || settings.stereo.matcher == MatcherKind::local) return;
    if (before.backend.backend == Backend::gl) {
        settings.backend.backend = Backend::automatic;
    } else {
        settings.apply(Preset::fast);
    }
}

void fit_views_and_grid(const PanelOverrides& before, PanelOverrides& panel) {
    Size& grid = panel.quilt_grid;
    if (grid.empty()) return;
    if (grid == before.quilt_grid) {
        // Without a grid of its own, the quilt gets one that suits the views.
        if (panel.views != before.views && panel.views > int(grid.area())) grid = {};
        return;
    }
    if (grid.width > before.quilt_grid.width) {
        grid.height = std::min(grid.height, kMaxViews / grid.width);
    } else {
        grid.width = std::min(grid.width, kMaxViews / grid.height);
    }
    panel.views = std::min(panel.views, int(grid.area()));
}

void skip_gap(float& value, float least) {
    if (value != 0 && std::abs(value) < least) value = std::copysign(least, value);
}

}  // namespace

void move_partners(const Settings& before, Settings& settings) {
    order_penalties(before.stereo.sgm, settings.stereo.sgm);
    suit_matcher_and_backend(before, settings);
    PanelOverrides& panel = settings.render.display.overrides;
    fit_views_and_grid(before.render.display.overrides, panel);
    skip_gap(panel.view_aspect, kLeastViewAspect);
    skip_gap(panel.lens_pitch, kLeastLensPitch);
    skip_gap(panel.lens_slope, kLeastLensSlope);
}

}  // namespace midview
