#include "render/paint/stages.hpp"

#include "core/for_each_pixel.hpp"
#include "render/synthesis/projection.hpp"

namespace midview {
namespace {

using namespace glsl;

struct ClassicChain {
    Disparities map;
    MIDVIEW_HD vec4 paint(StereoPair eyes, const Views& views, const View& view, ivec2 pixel) const {
        const vec4 warped = classic_warp(eyes.left, eyes.right, map, views, view, pixel);
        return warped.w == 0 ? warped : classic_fill(eyes.left, eyes.right, map, views, view, pixel);
    }
};

struct PlannedChain {
    Plan plan;
    MIDVIEW_HD vec4 paint(StereoPair eyes, const Views& views, const View& view, ivec2 pixel) const {
        const vec4 warped = planned_warp(eyes.left, eyes.right, plan, views, view, pixel);
        return warped.w == 0 ? warped : planned_fill(eyes.left, eyes.right, plan, views, view, pixel);
    }
};

template <class Chain>
struct PaintViews {
    Chain chain;
    StereoPair eyes;
    Views views;
    ImageView<Rgba> picture;

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const auto [index, y] = row_in_stack(views, stack_row);
        const View view = view_number(views, index);
        picture(view.corner.x + x, view.corner.y + y) = to_pixel(chain.paint(eyes, views, view, {x, y}));
    }
};

struct Compose {
    Colours painted;
    Plan plan;
    Views views;
    Composition composition;
    ImageView<Rgba> picture;

    MIDVIEW_HD void operator()(int x, int y) const {
        picture(x, y) = to_pixel(compose(painted, plan, views, composition, {x, y}));
    }
};

struct TakeColours {
    ImageView<const Rgba> picture;
    ImageView<Rgb> colours;
    MIDVIEW_HD void operator()(int x, int y) const { colours(x, y) = without_alpha(picture(x, y)); }
};

struct TakeAlpha {
    ImageView<const Rgba> picture;
    ImageView<Grey> alpha;
    MIDVIEW_HD void operator()(int x, int y) const { alpha(x, y) = picture(x, y).a; }
};

}  // namespace

void paint_views(const Device& device, const Drawing& drawing, Image<Rgba>& picture) {
    const Views& views = drawing.views;
    const Size windows = stack_size(views);
    const StereoPair eyes = drawing.material.doubled;
    picture.resize(device, to_size(views.picture));
    if (windows.area() != picture.size().area()) fill_bytes(device, picture, 0);
    if (drawing.plan.empty()) {
        for_each_pixel(device, windows,
                       PaintViews<ClassicChain>{{drawing.material.view_disparity}, eyes, views, picture});
    } else {
        for_each_pixel(device, windows, PaintViews<PlannedChain>{{drawing.plan}, eyes, views, picture});
    }
}

void compose_picture(const Device& device, const Drawing& drawing, Image<Rgba>& picture) {
    const Composition& composition = drawing.composition.value();
    picture.resize(device, to_size(composition.size));
    for_each_pixel(device, picture.size(), Compose{drawing.painted, drawing.plan, drawing.views, composition, picture});
}

void take_colours(const Device& device, ImageView<const Rgba> picture, ImageView<Rgb> colours) {
    for_each_pixel(device, picture.size(), TakeColours{picture, colours});
}

void take_alpha(const Device& device, ImageView<const Rgba> picture, ImageView<Grey> alpha) {
    for_each_pixel(device, picture.size(), TakeAlpha{picture, alpha});
}

}  // namespace midview
