#include "app/bench/experiments/workload.hpp"

#include <random>

#include "render/display/layout.hpp"
#include "render/settings.hpp"

namespace midview::experiments {

Workload::Workload(Bench& bench, const LocalSettings& matching)
    : device(bench.device()),
      eyes(bench, 0),
      task{{}, eyes.pair(), bench.range(), Cost::colour},
      settings(matching),
      map(device, bench.size()),
      matcher_(device) {
    settings.subpixel = false;
    match();

    const RenderSettings render;
    drawing.frame = eyes.frame();
    drawing.frame.range = task.range;
    drawing.layout = lay_out(drawing.frame, render.display, {});
    place_cameras(drawing.layout, {.middle = kPosition});
    drawing.layout.views.occlusion_threshold = (float(render.occlusion_threshold) + 0.5f) / 255;
    drawing.sources = ViewScaler().scale(device, drawing.frame, drawing.layout);
    // The plan only views `map`, so that each later match() changes what is painted.
    const auto view_of_map = [this](const Frame& /*frame*/, float /*position*/) {
        return SharedImage<Disparity>(nullptr, map);
    };
    drawing.plan = ClassicSynthesizer(device).matching_with(view_of_map).plan(drawing, render);
}

void Workload::match() {
    matcher_.match_view(task, settings, kPosition, map);
}

Image<Grey> make_occlusion_mask(Size size, int percent) {
    constexpr Size kStrip{10, 45};  // Out of step with warps and raster tiles.
    Image<Grey> mask(size);
    std::mt19937 random;
    for (int top = 0; top < size.height; top += kStrip.height) {
        for (int left = 0; left < size.width; left += kStrip.width) {
            const Grey value = int(random() % 100) < percent ? 255 : 0;
            for (int y = top; y < std::min(top + kStrip.height, size.height); ++y) {
                std::fill_n(&mask(left, y), std::min(kStrip.width, size.width - left), value);
            }
        }
    }
    return mask;
}

}  // namespace midview::experiments
