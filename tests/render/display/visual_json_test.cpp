#include "render/display/visual_json.hpp"

#include <gmock/gmock.h>

#include "tests/support/clips.hpp"
#include "tests/support/comma_locale.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

class VisualJsonFile : public testing::Test {
protected:
    /// With the pitch on line 2, and whatever follows it.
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
