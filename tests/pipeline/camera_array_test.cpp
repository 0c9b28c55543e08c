#include <gmock/gmock.h>

#include "media/demo/demo_scene.hpp"
#include "tests/pipeline/runs.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

using testing::AllOf, testing::HasSubstr;

const DemoScene& scene() {
    static const DemoScene demo({384, 216}, {0, 48});
    return demo;
}

Image<Rgba> true_view(const Camera& camera) {
    Image<Rgb> view(scene().size());
    scene().draw(1, camera, view);
    return make_image(view.size(), [&](int x, int y) { return opaque(view(x, y)); });
}

std::vector<Image<Rgba>> true_views(const std::vector<Camera>& cameras) {
    std::vector<Image<Rgba>> views;
    std::ranges::transform(cameras, std::back_inserter(views), true_view);
    return views;
}

Pipeline::Input array_of(const std::vector<Image<Rgba>>& pictures, int rows = 1) {
    ArrayViews array{{int(pictures.size()) / rows, rows}, {}, {}};
    for (const Image<Rgba>& picture : pictures) {
        array.views.push_back({Raster(without_alpha(picture)), {picture.size()}});
        array.names.push_back(fmt::format("cam{}", array.names.size()));
    }
    const auto frame = std::make_shared<DecodedFrame>(array.views[0].raster, array.views[1].raster);
    frame->array = array;
    return frame;
}

class Arrays : public OnEachDevice {
protected:
    ArrayGeometry surveyed(const std::vector<Image<Rgba>>& pictures, int rows = 1, const RigSettings& settings = {}) {
        CameraArray array(device);
        array.take(array_of(pictures, rows), settings);
        return array.geometry();
    }

    static Image<Rgb> view_from(PipelineRun& run, const Pipeline::Input& input, const Camera& camera) {
        run.settings.render.set_viewpoint(camera);
        return view_of(run, input);
    }
};
ON_EACH_DEVICE(Arrays);

const std::vector<Camera> kEven{{0}, {0.25f}, {0.5f}, {0.75f}, {1}};

TEST_P(Arrays, FindUnevenSpacingOrTakeItAsStated) {
    const std::vector<Camera> places{{0}, {0.15f}, {0.55f}, {0.75f}, {1}};
    const ArrayGeometry geometry = surveyed(true_views(places));
    for (std::size_t n = 0; n < places.size(); ++n) {
        EXPECT_NEAR(geometry.cameras[n].place.x, places[n].x, 0.015f) << n;
        EXPECT_EQ(geometry.cameras[n].to_array, Homography{}) << n;
    }
    EXPECT_EQ(surveyed(true_views(kEven)).cameras[1].place.x, 0.25f);
    RigSettings stated;
    stated.camera_positions = {10, 13, 21, 25, 30};
    EXPECT_FLOAT_EQ(surveyed(true_views(places), 1, stated).cameras[2].place.x, 0.55f);
}

TEST_P(Arrays, CorrectOnlyTheCameraThatIsOutOfLine) {
    for (const int flawed : {0, 2}) {
        std::vector<Image<Rgba>> pictures = true_views(kEven);
        const Image<Rgba> shifted = remapped(pictures[flawed], [](Point p) { return Point{p.x - 6, p.y}; });
        pictures[flawed] = tinted(tilted(shifted, 3, 0.5f), {0.8f, 0.8f, 0.9f});
        const ArrayGeometry geometry = surveyed(pictures);
        for (int n = 0; n < 5; ++n) {
            EXPECT_EQ(geometry.cameras[n].to_array != Homography{}, n == flawed) << n << " with " << flawed;
            EXPECT_EQ(geometry.cameras[n].colour != ColourMatch{}, n == flawed) << n << " with " << flawed;
        }
        PipelineRun run(device);
        const Rect inner = grown(whole(scene().size()), -12);
        EXPECT_GT(psnr(view_from(run, array_of(pictures), kEven[flawed]).view().crop(inner),
                       without_alpha(true_view(kEven[flawed])).view().crop(inner)),
                  30);
    }
}

TEST_P(Arrays, MoveScannedFramesNoFurtherThanNeededAndCropWhatTheyLeaveEmpty) {
    std::vector<Image<Rgba>> pictures = true_views({{0}, {1.0f / 3}, {2.0f / 3}, {1}});
    constexpr float kShifts[] = {-3, 9, -12, 3};
    for (int n = 0; n < 4; ++n)
        pictures[n] = remapped(pictures[n], [&](Point p) { return Point{p.x - kShifts[n], p.y}; });
    const Point margin = surveyed(pictures).margin;
    EXPECT_NEAR(margin.x, 14, 6);
    PipelineRun run(device);
    run.settings.render.display.edges = Edges::crop;
    const Rect shown = run.process(array_of(pictures))->box_in_scene(whole(scene().size())).value().box;
    EXPECT_NEAR(shown.width, float(scene().size().width) - 2 * margin.x, 3);
}

TEST_P(Arrays, AreSurveyedOnTheFirstFrameWithDetail) {
    const Eyes blank = blank_eyes(scene().size());
    std::vector<Image<Rgba>> dark(3);
    for (Image<Rgba>& picture : dark) picture = to_host(Device::cpu(), blank.left.view());
    CameraArray array(device);
    array.take(array_of(dark), {});
    EXPECT_FALSE(array.geometry().measured);
    array.take(array_of(true_views({{0}, {0.3f}, {1}})), {});
    EXPECT_NEAR(array.geometry().cameras[1].place.x, 0.3f, 0.02f);
}

TEST_P(Arrays, NameTheCameraThatIsOutOfOrderOrThereTwice) {
    EXPECT_THAT(failure_of([&] {
                    surveyed(true_views({{0}, {0.5f}, {0.25f}, {0.75f}, {1}}));
                }),
                HasSubstr("cam2 stands left of cam1"));
    EXPECT_THAT(failure_of([&] {
                    surveyed(true_views({{0.25f}, {0}, {0.5f}, {0.75f}}));
                }),
                HasSubstr("cam1 stands left of cam0"));
    EXPECT_THAT(failure_of([&] {
                    surveyed(true_views({{0}, {0.5f}, {0.5f}, {1}}));
                }),
                HasSubstr("cam1 and cam2 show the same"));
    RigSettings stated;
    stated.camera_positions = {0, 1, 2};
    EXPECT_THAT(failure_of([&] { surveyed(true_views(kEven), 1, stated); }),
                AllOf(HasSubstr("3 numbers"), HasSubstr("cam4")));
}

TEST_P(Arrays, DrawEachCameraAsItIsAndPassItWithoutAJump) {
    const Pipeline::Input input = array_of(true_views(kEven));
    for (const Preset preset : {Preset::balanced, Preset::best}) {
        PipelineRun run(device);
        run.settings.apply(preset);
        EXPECT_TRUE(same_pixels(view_from(run, input, {0.5f}), without_alpha(true_view({0.5f}))));
        EXPECT_GT(psnr(view_from(run, input, {0.375f}), without_alpha(true_view({0.375f}))), 32);
        run.settings.render.display.convergence = 20;
        for (const float down : {0.0f, 0.1f}) {
            EXPECT_GT(psnr(view_from(run, input, {0.4999f, down}), view_from(run, input, {0.5001f, down})),
                      down == 0 ? 50 : 40)
                << down;
        }
    }
}

TEST_P(Arrays, MatchOnlyThePairThatTheViewNeeds) {
    std::vector<Image<Rgba>> pictures = true_views(kEven);
    PipelineRun run(device);
    const Pipeline::Input first = array_of(pictures);
    const Image<Rgb> expected = view_from(run, first, {0.1f});
    // The last two cameras are gone from the next frame, so reading them would crash.
    const auto next = std::make_shared<DecodedFrame>(*first);
    next->array->views[3].raster = next->array->views[4].raster = {};
    EXPECT_TRUE(same_pixels(view_of(run, next), expected));
    const Frame pair = run.analyse(next);
    EXPECT_EQ(pair.eye(Side::right).camera.x, 0.25f);
}

TEST_P(Arrays, TakeWhatOneNeighbourCannotSeeFromTheOther) {
    const std::vector<Image<Rgba>> pictures = true_views({{-1}, {0}, {1}});
    Image<Disparity> truth(scene().size());
    scene().draw_disparity(1, {0}, truth);
    const auto wrong_pixels = [&](const Pipeline::Input& input) {
        PipelineRun run(device);
        run.settings.render.position = 0.75f;
        run.settings.rig.range = scene().range();
        const Image<Disparity> map = to_host(device, run.analyse(input).maps().left);
        int wrong = 0;
        for (std::size_t n = 0; n < map.size().area(); ++n)
            wrong += std::abs(map.data()[n] - truth.data()[n]) > 2 * kSubpixels;
        return wrong;
    };
    const int alone =
        wrong_pixels(std::make_shared<DecodedFrame>(without_alpha(pictures[1]), without_alpha(pictures[2])));
    EXPECT_LT(wrong_pixels(array_of(pictures)), 0.9 * alone);
}

TEST_P(Arrays, SpreadAQuiltOverAllTheirPairs) {
    PipelineRun run(device);
    DisplaySettings& display = run.settings.render.display;
    display.kind = Display::quilt;
    display.auto_depth = AutoDepth::off;
    display.overrides = {.quilt_grid = {3, 3}, .quilt_size = {3 * 384, 3 * 216}, .view_aspect = 384.0f / 216};
    const Pipeline::Input input = array_of(true_views(kEven));
    for (const RendererKind renderer : {RendererKind::automatic, RendererKind::gl}) {
        run.settings.render.renderer = renderer;
        const std::shared_ptr<const Picture> picture = run.process(input);
        const Image<Rgb> quilt = pixels_of(*picture);
        for (int view = 0; view < 9; ++view) {
            const Rect tile{view % 3 * 384, (2 - view / 3) * 216, 384, 216};
            EXPECT_GT(psnr(quilt.view().crop(tile), without_alpha(true_view({float(view) / 8}))), 32) << view;
        }
        Image<Disparity> truth(scene().size());
        scene().draw_disparity(1, {1}, truth);
        EXPECT_NEAR(picture->disparity_at(2 * 384 + 190, 205).value(), truth(190, 205) / 16.0, 3);
    }
}

TEST_P(Arrays, InAGridAreBlendedBetweenTheirRows) {
    const std::vector<Image<Rgba>> pictures =
        true_views({{0, 0}, {0.5f, 0}, {1, 0}, {0, 0.3f}, {0.5f, 0.3f}, {1, 0.3f}});
    EXPECT_NEAR(surveyed(pictures, 2).height(), 0.3f, 0.015f);
    PipelineRun run(device);
    const Pipeline::Input input = array_of(pictures, 2);
    EXPECT_TRUE(same_pixels(view_from(run, input, {1, 1}), without_alpha(pictures[5])));
    EXPECT_GT(psnr(view_from(run, input, {0.3f, 0.5f}), without_alpha(true_view({0.3f, 0.15f}))), 28);

    // A convergence moves the picture as a whole, and both rows must agree on by how much.
    run.settings.render.display.convergence = 40;
    const Image<Rgb> converged = view_from(run, input, {0.3f, 0.5f});
    const Rect inner = grown(whole(scene().size()), -20);
    EXPECT_GT(
        psnr(converged.view().crop(inner), without_alpha(true_view({0.3f, 0.15f})).view().crop(moved(inner, 8, -6))),
        28);
}

}  // namespace
}  // namespace midview
