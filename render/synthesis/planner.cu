#include "render/synthesis/planner.hpp"

#include "core/for_each_pixel.hpp"
#include "core/trace.hpp"

namespace midview {
namespace {

using namespace glsl;

struct TakeNearest {
    ImageView<const Landings> stack;
    Views views;
    ImageView<PlanEntry> plan;

    MIDVIEW_HD static int nearest(Landings landings) {
        return max(landings.left.disparity(), landings.right.disparity());
    }

    MIDVIEW_HD int background(const Landings* row, int x) const {
        int before = x, after = x;
        while (before > 0 && nearest(row[before]) == kUnknownDisparity) --before;
        while (after < stack.width - 1 && nearest(row[after]) == kUnknownDisparity) ++after;
        const int a = nearest(row[before]), b = nearest(row[after]);
        return a == kUnknownDisparity || b == kUnknownDisparity ? max(a, b) : min(a, b);
    }

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const int index = stack_row / views.window.y;
        const View view = view_number(views, index);
        const Landings here = stack(x, stack_row);
        const int disparity = background(stack.row(stack_row), x);
        const vec2 sight(here.left.disparity() > disparity - 2 * kSubpixels,
                         here.right.disparity() > disparity - 2 * kSubpixels);
        const auto right = std::uint8_t(right_share(view.position, sight) * 255 + 0.5f);
        const auto kind = std::uint8_t(sight.x * sight.y > 0 ? kSeenByBoth : kLayered);
        plan(view.plan_corner.x + x, view.plan_corner.y + stack_row - index * views.window.y) = {
            Disparity(disparity), 0, right, 0, 0, kind};
    }
};

}  // namespace

ImageView<const PlanEntry> Planner::plan(const Device& device, const Material& material, const Views& views,
                                         Synthesis) {
    const TraceScope scope(device, "project");
    project(device, material.disparity, views, landings_);
    plan_.resize(device, {views.grid.x * views.window.x, views.grid.y * views.window.y});
    for_each_pixel(device, landings_.size(), TakeNearest{landings_, views, plan_});
    return plan_;
}

}  // namespace midview
