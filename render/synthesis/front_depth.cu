#include "render/synthesis/front_depth.hpp"

#include "core/for_each_pixel.hpp"
#include "render/synthesis/holes.hpp"

namespace midview {
namespace {

struct TakeFront {
    ImageView<const Landings> window;
    ImageView<PlanEntry> plan;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Landing front = window(x, y).front();
        const Landing shown = front.empty() ? Hole(window.row(y), window.width, x).background() : front;
        plan(x, y) = {Disparity(shown.disparity()), 0, 0, 0, 0, 0};
    }
};

}  // namespace

ImageView<const PlanEntry> FrontDepth::plan(const Device& device, const DisparityPair& maps, const glsl::Views& views) {
    project(device, maps, views, landings_);
    for_each_pixel(device, landings_.size(), TakeFront{landings_, plan_.resize(device, landings_.size())});
    return plan_;
}

}  // namespace midview
