#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "media/formats/still.hpp"
#include "tests/rig/lens_flaws.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using ::testing::HasSubstr;

constexpr Size kEye{240, 160};

nlohmann::json inspect(std::vector<std::string> words) {
    words.insert(words.begin(), {"inspect", "--json"});
    const Outcome outcome = run_midview(words);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
}

TEST(InspectCommand, ReportsAPackedStillInJsonWordsAndAPicture) {
    const ScratchFolder folder;
    const Eyes eyes = bands(kEye, {-8, 10});
    const Image<Rgba> right = tilted(eyes.right, 3.1f, 0.4f);
    write_still(folder / "photo.png",
                make_image({240, 320}, [&](int x, int y) { return y < 160 ? eyes.left(x, y) : right(x, y - 160); }));
    const auto json = inspect({folder / "photo.png"});
    EXPECT_EQ(json.at("layout"), "tb");
    EXPECT_EQ(json.at("eye_width"), 240);
    EXPECT_EQ(json.at("eye_height"), 160);
    EXPECT_LT(json.at("range_min"), -8);
    EXPECT_GT(json.at("range_max"), 10);
    EXPECT_NEAR(double(json.at("vertical_offset_px")), 3.1, 0.1);
    EXPECT_NEAR(double(json.at("roll_degrees")), 0.4, 0.05);
    EXPECT_EQ(json.at("eyes_look_swapped"), false);

    EXPECT_THAT(run_midview({"inspect", folder / "photo.png", "-o", folder / "matches.png"}).out,
                HasSubstr("3.1 px low"));
    EXPECT_EQ(read_still(folder / "matches.png").size(), kEye);
    EXPECT_NE(run_midview({"inspect", folder / "photo.png", "-o", folder / "photo.png"}).exit_code, 0);
}

TEST(InspectCommand, NamesTheSofterEyeAndItsBlur) {
    const ScratchFolder folder;
    const Eyes eyes = bands(kEye, {-8, 10});
    write_still(folder / "left.ppm", without_alpha(eyes.left));
    write_still(folder / "soft.ppm", without_alpha(blurred(eyes.left, 1.5)));
    write_still(folder / "right.ppm", without_alpha(eyes.right));
    const auto json = inspect({folder / "soft.ppm", folder / "right.ppm"});
    EXPECT_EQ(json.at("softer_eye"), "left");
    EXPECT_NEAR(double(json.at("focus_mismatch_px")), 1.5, 0.2);
    EXPECT_TRUE(inspect({folder / "left.ppm", folder / "right.ppm"}).at("softer_eye").is_null());
}

TEST(InspectCommand, OffersToPinOnlyWhatItFoundItself) {
    const ScratchFolder folder;
    const Eyes eyes = bands(kEye, {5});
    write_still(folder / "left.ppm", without_alpha(eyes.left));
    write_still(folder / "right.ppm", without_alpha(tinted(tilted(eyes.right, 3, 0), {0.7f, 0.7f, 0.7f})));
    const std::string report = run_midview({"inspect", folder / "left.ppm", folder / "right.ppm", "--align=3"}).out;
    EXPECT_THAT(report, HasSubstr("--colour-match="));
    EXPECT_THAT(report, ::testing::Not(HasSubstr("--align=")));
}

TEST(InspectCommand, SamplesAllThroughClipsOfUnequalLength) {
    const ScratchFolder folder;
    for (int frame = 0; frame < 9; ++frame) {
        const Eyes eyes = frame == 0 ? blank_eyes(kEye) : bands(kEye, {frame < 6 ? 5 : 60});
        write_still(folder / fmt::format("left{}.ppm", frame), without_alpha(eyes.left));
        if (frame < 7) write_still(folder / fmt::format("right{}.ppm", frame), without_alpha(eyes.right));
    }
    const auto json = inspect({folder / "left%d.ppm", folder / "right%d.ppm", "--samples", "3"});
    EXPECT_EQ(json.at("frames_sampled"), 3);
    EXPECT_EQ(json.at("scene_min"), 5);
    EXPECT_EQ(json.at("scene_max"), 60);
    EXPECT_TRUE(inspect({folder / "left0.ppm", folder / "right0.ppm"}).at("vertical_offset_px").is_null());
}

TEST(InspectCommand, RefusesAFlatPicture) {
    const ScratchFolder folder;
    write_still(folder / "photo.png", bands({400, 300}, {0}).left);
    const Outcome outcome = run_midview({"inspect", folder / "photo.png"});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("2D"));
}

}  // namespace
}  // namespace midview
