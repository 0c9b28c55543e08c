#include <gmock/gmock.h>

#include "tests/pipeline/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

constexpr Size kEye{400, 180};

/// A wall, with a card before it that covers `card` in the middle view.
Pipeline::Input card_scene(int wall, int subject, Rect card = {140, 50, 120, 80}, double time = 0) {
    const auto eye = [&](int side) {
        return without_alpha(make_image(kEye, [&](int x, int y) {
            const int on_card = x + side * subject / 2;
            const bool covered =
                on_card >= card.x && on_card < card.x + card.width && y >= card.y && y < card.y + card.height;
            return covered ? colour_texture(on_card, y, 1) : colour_texture(x + side * wall / 2, y);
        }));
    };
    const auto frame = std::make_shared<DecodedFrame>(eye(-1), eye(1));
    frame->time = time;
    frame->starts_shot = time == 0;
    return frame;
}

/// Returns the whole shift, up to 40 pixels, with which `to` best shows a part of `from`.
int shift_between(const Image<Rgb>& from, const Image<Rgb>& to, Rect part) {
    std::vector<double> scores;
    for (int shift = -40; shift <= 40; ++shift)
        scores.push_back(psnr(from.view().crop(part), to.view().crop(moved(part, shift, 0))));
    return int(std::ranges::max_element(scores) - scores.begin()) - 40;
}

class Comfort : public OnEachDevice {
protected:
    Settings usual(Display kind = Display::view) const {
        Settings settings;
        settings.render.display.choose_comfortable_defaults();
        settings.render.display.kind = kind;
        return settings;
    }

    Image<Rgb> drawn(const Pipeline::Input& input, const Settings& settings) {
        PipelineRun run(device, settings);
        testing::internal::CaptureStderr();
        Image<Rgb> picture = view_of(run, input);
        said = testing::internal::GetCapturedStderr();
        return picture;
    }

    Image<Rgb> swept(const Pipeline::Input& input, Settings settings, double time) {
        settings.render.sweep = true;
        settings.render.sweep_time = time;
        return drawn(input, settings);
    }

    std::string said;
};
ON_EACH_DEVICE(Comfort);

TEST_P(Comfort, ASweepHoldsTheSubjectStillAndKeepsToTheBudget) {
    const Pipeline::Input input = card_scene(-60, -30);
    const Image<Rgb> right = swept(input, usual(), 1), left = swept(input, usual(), 3);
    EXPECT_THAT(said, HasSubstr("converges on the subject at -30."));
    EXPECT_EQ(shift_between(left, right, {180, 70, 40, 40}), 0);
    EXPECT_NEAR(shift_between(left, right, {180, 5, 40, 30}), 0.03 * kEye.width, 1);
}

TEST_P(Comfort, AParallaxTagDoesNotMakeASweepShake) {
    const auto tagged = std::make_shared<DecodedFrame>(*card_scene(-34, -30));
    tagged->convergence = -24;
    EXPECT_EQ(shift_between(swept(tagged, usual(), 3), swept(tagged, usual(), 1), {180, 70, 40, 40}), 0);
}

TEST_P(Comfort, AComfortablePairAndAnyGivenValuePassThrough) {
    const auto as_released = [](Settings settings) {
        settings.render.display.auto_depth = AutoDepth::off;
        return settings;
    };
    Settings anaglyph = usual(Display::anaglyph), plain;
    plain.render.display.kind = Display::anaglyph;
    EXPECT_TRUE(same_pixels(drawn(card_scene(-4, 4), plain), drawn(card_scene(-4, 4), anaglyph)));
    EXPECT_EQ(said, "");

    const Pipeline::Input wide = card_scene(-60, -30);
    EXPECT_TRUE(same_pixels(drawn(wide, as_released(anaglyph)), drawn(wide, plain)));
    EXPECT_FALSE(same_pixels(drawn(wide, anaglyph), drawn(wide, plain)));
    for (const char* flag : {"convergence", "depth-strength"}) {
        Settings given = anaglyph;
        Parameters parameters;
        given.declare(parameters);
        parameters.find(flag)->assign("1");
        EXPECT_TRUE(same_pixels(drawn(wide, given), drawn(wide, as_released(given)))) << flag;
    }
}

TEST_P(Comfort, OtherPairsStayAsShotWithAHint) {
    const Pipeline::Input wide = card_scene(-60, -30);
    Settings plain;
    plain.render.display.kind = Display::side_by_side;
    const Image<Rgb> expected = drawn(wide, plain);
    EXPECT_TRUE(same_pixels(drawn(wide, usual(Display::side_by_side)), expected));
    EXPECT_THAT(said, HasSubstr("--auto-depth on would fit it"));
}

TEST_P(Comfort, CroppedEdgesShowOnlyWhatACameraSawAndZoomNoFurther) {
    const Pipeline::Input wall = card_scene(20, 20, {});
    const auto inpainted_columns = [&](Camera camera, Edges edges) {
        Settings settings;
        settings.render.set_viewpoint(camera);
        settings.render.display.edges = edges;
        PipelineRun run(device, settings);
        const std::shared_ptr<const Picture> picture = run.process(wall);
        Image<Grey> mask(kEye);
        picture->read_occlusions(mask);
        const Rect shown = picture->box_in_scene(whole(kEye)).value().box;
        return std::pair(std::count(mask.data(), mask.data() + kEye.area(), 255) / kEye.height, shown.size());
    };
    EXPECT_GE(inpainted_columns({2}, Edges::fill).first, 19);
    EXPECT_EQ(inpainted_columns({2}, Edges::crop), std::pair(0L, Size{360, 161}));
    EXPECT_EQ(inpainted_columns({0, 0.5f}, Edges::crop), std::pair(0L, Size{356, 160}));
    EXPECT_EQ(inpainted_columns({0.5f}, Edges::crop).second, kEye);
}

TEST_P(Comfort, AShotsZoomNeverShrinks) {
    PipelineRun run(device);
    run.settings.render.position = 2;
    run.settings.render.display.edges = Edges::crop;
    run.settings.rig.range = {0, 31};
    const auto shown_width = [&](int wall, double time) {
        return run.process(card_scene(wall, wall, {}, time))->box_in_scene(whole(kEye))->box.width;
    };
    const int first = shown_width(20, 0);
    for (int frame = 1; frame < 8; ++frame) EXPECT_EQ(shown_width(20 - 2 * frame, frame / 4.0), first);
    EXPECT_GT(shown_width(6, 0), first + 20);
}

TEST_P(Comfort, AQuiltIsFilledAboutTheSubjectAndCanBePanned) {
    Settings settings = usual(Display::quilt);
    settings.render.display.overrides = {.quilt_grid = {3, 1}, .quilt_size = {360, 160}};
    const auto shown = [&](float pan) {
        settings.render.display.pan.x = pan;
        PipelineRun run(device, settings);
        const std::shared_ptr<const Picture> picture = run.process(card_scene(0, 12, {190, 20, 130, 140}));
        EXPECT_TRUE(picture->disparity_at(180, 0)) << "there is no bar";
        const Rect box = picture->box_in_scene({120, 0, 120, 160}).value().box;
        return box.x + box.width / 2;
    };
    EXPECT_NEAR(shown(0), 250, 15);
    EXPECT_LT(shown(-1), 90);
    EXPECT_GT(shown(1), 310);
}

}  // namespace
}  // namespace midview
