#include <gmock/gmock.h>

#include "core/error.hpp"
#include "render/display/layout.hpp"
#include "render/display/panel.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/comma_locale.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Lenticular : public testing::Test {
protected:
    Lenticular() {
        display.kind = Display::lenticular;
        display.view_blend = 0;
        display.overrides.quilt_size = {8, 6};
    }

    void calibrate(const std::string& more) {
        display.panel = folder / "visual.json";
        write_file(display.panel,
                   R"({"configVersion": "3.0", "serial": "X", "pitch": {"value": 52}, "slope": {"value": -7},
            "center": {"value": 0.5}, "DPI": {"value": 324}, "screenW": {"value": 1536}, "screenH": {"value": 2048})" +
                       more + "}");
    }

    /// Returns the views that a pixel's red, green and blue show, by composing a quilt whose tiles hold their numbers.
    glsl::vec3 views_at(int x, int y) const {
        const Panel panel = find_panel(display);
        Frame scene;
        scene.size = {3, 4};
        scene.content = {0, 0, 3, 4};
        const ViewLayout layout = lay_out(scene, display, panel);
        const Image<Rgba> quilt = make_image({8, 6}, [](int column, int row) {
            const auto view = Grey(column + 8 * (5 - row));
            return Rgba{view, view, view, 255};
        });
        const glsl::vec4 colour =
            glsl::compose(quilt, {}, layout.views, composition_for(layout, {}, display, panel).value(), {x, y});
        return glsl::floor(glsl::vec3(colour) * 2550.0f + 0.5f) / 10.0f;
    }

    ScratchFolder folder;
    DisplaySettings display;
};

TEST_F(Lenticular, ThePortraitTemplateGivesTheViewsOfThePublishedFormula) {
    for (const bool from_file : {false, true}) {
        if (from_file) calibrate("");
        EXPECT_EQ(views_at(0, 0), glsl::vec3(42, 40, 37));
        EXPECT_EQ(views_at(100, 200), glsl::vec3(22, 19, 17));
        EXPECT_EQ(views_at(1535, 2047), glsl::vec3(26, 23, 21));
    }
}

TEST_F(Lenticular, AppliesTheFilesFlipFlags) {
    calibrate(R"(, "invView": {"value": 0})");
    EXPECT_EQ(views_at(0, 0), glsl::vec3(5, 7, 10));
    calibrate(R"(, "flipSubp": {"value": 1})");
    EXPECT_EQ(views_at(0, 0), glsl::vec3(37, 40, 42));
    calibrate(R"(, "flipImageX": {"value": 1})");
    const Lenses mirrored = find_panel(display).lenses.value();
    EXPECT_DOUBLE_EQ(mirrored.lean, 1 / 7.0);
    EXPECT_DOUBLE_EQ(mirrored.cells[0].x[2], -2 / 3.0);
    EXPECT_DOUBLE_EQ(mirrored.centre, 0.5 + 0.5);
}

TEST_F(Lenticular, CellsFollowTheirPattern) {
    const std::string stripes =
        R"({"ROffsetX": 0, "ROffsetY": 0, "GOffsetX": 0.33333, "GOffsetY": 0, "BOffsetX": 0.66667, "BOffsetY": 0})";
    // Seven rows up, a lens of this slope has moved one pixel to the right.
    const std::string reversed =
        R"({"ROffsetX": 0.66667, "ROffsetY": 0, "GOffsetX": 0.83333, "GOffsetY": 3.5, "BOffsetX": 0, "BOffsetY": 0})";
    for (int mode = 0; mode <= 4; ++mode) {
        for (const auto& [x, y] : {std::pair(0, 0), std::pair(100, 200), std::pair(1535, 2047), std::pair(7, 10)}) {
            calibrate("");
            const glsl::vec3 plain = views_at(x, y);
            calibrate(fmt::format(R"(, "CellPatternMode": {{"value": {}}}, "subpixelCells": [{}, {}, {}])", mode,
                                  stripes, reversed, reversed));
            const int up = 2047 - y;
            const int cell = std::array{0, (x + up) % 2, x % 2, (up + 2 * (x % 2)) % 4, up % 2}[mode] % 3;
            EXPECT_EQ(views_at(x, y), cell == 0 ? plain : glsl::vec3(plain.z, plain.y, plain.x)) << mode << " at " << x;
        }
    }
}

TEST_F(Lenticular, TakesUpToSixteenCells) {
    const std::string cell =
        R"({"ROffsetX": 0.66667, "ROffsetY": 0, "GOffsetX": 0.33333, "GOffsetY": 0, "BOffsetX": 0, "BOffsetY": 0})";
    std::string cells = R"(, "CellPatternMode": 3, "subpixelCells": [)" + cell;
    for (int count = 1; count < 16; ++count) cells += ", " + cell;
    calibrate(cells + "]");
    EXPECT_EQ(views_at(0, 0), glsl::vec3(37, 40, 42));
    calibrate(cells + ", " + cell + "]");
    EXPECT_THAT([&] { find_panel(display); }, ThrowsMessage<Error>(HasSubstr("at most 16 cells")));
}

TEST_F(Lenticular, OverriddenLensesBlendNeighbouringViews) {
    display.overrides.lens_pitch = 16;
    display.view_blend = 1;
    EXPECT_EQ(views_at(3, 9), glsl::vec3(37, 36, 35));  // 3.5 / 16 of the way down from view 47.5.
    display.overrides.lens_centre = 0.25f / 48;
    EXPECT_NEAR(views_at(3, 700).x, 37.25, 0.06);
}

TEST_F(Lenticular, APanelThatCannotBeUsedIsRefusedWithItsCause) {
    const auto refusal = [&](const std::string& cause) {
        EXPECT_THAT([&] { find_panel(display); }, ThrowsMessage<Error>(HasSubstr(cause)));
    };
    display.panel = folder / "visual.json";
    refusal("No such file");
    display.panel = "go";
    display.overrides = {};
    refusal("--lens-pitch");
    display.panel = "gone";
    refusal("portrait, go");
}

TEST(Panels, QuiltsAreNamedAsPlayersExpect) {
    DisplaySettings display;
    EXPECT_EQ(name_suffix(display), "");
    display.kind = Display::quilt;
    EXPECT_EQ(name_suffix(display), "_qs8x6a0.75");
    display.panel = "16-landscape";
    EXPECT_EQ(name_suffix(display), "_qs7x7a1.77778");
    display.overrides.views = 128;
    EXPECT_EQ(name_suffix(display), "_qs16x8a1.77778");
    display.overrides.quilt_grid = {8, 6};
    EXPECT_THROW(find_panel(display), UsageError);
    display.overrides = {.quilt_grid = {12, 11}, .quilt_size = {}};
    EXPECT_THROW(find_panel(display), UsageError);
}

using testing::HasSubstr;

class VisualJsonFile : public testing::Test {
protected:
    /// Writes and reads a file that begins with `start` and has `pitch` as the value of "pitch", on line 2.
    PanelCalibration read(const std::string& pitch, const std::string& start = "") const {
        write_file(path, start + R"({"slope": -7.5, "center": 0.25, "DPI": 324, "screenW": 1536, "screenH": 2048,)" +
                             "\r\n\t\"pitch\" : " + pitch + " }  \r\n\r\n");
        return read_visual_json(path);
    }

    const ScratchFolder folder;
    const std::string path = folder / "visual.json";
};

TEST_F(VisualJsonFile, TakesWhatEditorsSave) {
    const PanelCalibration panel = read(R"({"value": 52.5} /* measured */)", "\xEF\xBB\xBF");
    EXPECT_EQ(panel.screen, (Size{1536, 2048}));
    EXPECT_EQ(panel.lenses.pitch, pitch_in_pixels(52.5, -7.5, 324));
    EXPECT_EQ(panel.lenses.centre, 0.25);
}

TEST_F(VisualJsonFile, TheLocaleOfTheProcessChangesNothing) {
    const CommaLocale locale;
    if (!locale.active()) GTEST_SKIP() << "localedef cannot make a locale";
    EXPECT_EQ(read("52.5").lenses.pitch, pitch_in_pixels(52.5, -7.5, 324));
}

TEST_F(VisualJsonFile, NamesTheLineAndTheCause) {
    const std::pair<std::string, const char*> cases[] = {
        {"0", ":2: \"pitch\" is 0, outside"},
        {"\"52,5\"", ":2: \"pitch\" is not a number"},
        {"{\"value\": 52,5}", ":2: write decimals with a point"},
        {"fifty", ":2: syntax error"},
        {"52, \"pitch\": 53", ":2: \"pitch\" is given twice"},
        {"1e999", ": a number is too large"},
        {"52, \"subpixelCells\": [{}]", ": it has no \"ROffsetX\""},
        {"52, \"subpixelCells\": " + std::string(30'000, '[') + std::string(30'000, ']'), ": it has no \"ROffsetX\""}};
    for (const auto& bad : cases) EXPECT_THAT(failure_of([&] { read(bad.first); }), HasSubstr(path + bad.second));
}

}  // namespace
}  // namespace midview
