#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "media/formats/still.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using ::testing::HasSubstr;

double figure(const std::string& report, const std::string& label) {
    return std::stod(report.substr(report.find(label) + label.size()));
}

/// Draws a board of 6x4 inner corners and 30 mm squares, as a camera of focal length 400 px at `camera_x` mm sees it.
Image<Rgb> photograph(int pose, float camera_x) {
    const float yaw = 0.45f * std::cos(1.3f * float(pose));
    const float pitch = 0.45f * std::sin(1.3f * float(pose));
    const Homography ray_of_board{
        {{std::cos(yaw), std::sin(yaw) * std::sin(pitch), 30 + 12 * std::sin(float(pose)) - camera_x},
         {0, std::cos(pitch), 40 * std::cos(2 * float(pose))},
         {-std::sin(yaw), std::cos(yaw) * std::sin(pitch), 460}}};
    const Homography board_of_pixel = (Homography{{{400, 0, 200}, {0, 400, 150}, {0, 0, 1}}} * ray_of_board).inverse();
    return make_image({400, 300}, [&](int x, int y) {
        const Point at = board_of_pixel({float(x), float(y)});
        const Point square{at.x / 30 + 3.5f, at.y / 30 + 2.5f};
        const auto wave = [](float t) { return std::clamp(7 * std::sin(t * std::numbers::pi_v<float>), -1.0f, 1.0f); };
        const bool on_board = square.x > 0 && square.x < 7 && square.y > 0 && square.y < 5;
        const auto level = Grey(on_board ? 125 - 100 * wave(square.x) * wave(square.y) : 225);
        return Rgb{level, level, level};
    });
}

class CalibrateCommand : public ::testing::Test {
protected:
    void shoot(int number, int left_pose, int right_pose) const {
        write_still(folder / fmt::format("left{}.ppm", number), photograph(left_pose, 0));
        write_still(folder / fmt::format("right{}.ppm", number), photograph(right_pose, 60));
    }

    Outcome calibrate(std::vector<std::string> inputs, const char* option = "--layout=auto") const {
        for (std::string& input : inputs) input = folder / input;
        inputs.insert(inputs.begin(),
                      {"calibrate", "--board", "6x4", "--square", "30", option, "-o", folder / "rig.yml"});
        return run_midview(inputs);
    }

    ScratchFolder folder;
};

TEST_F(CalibrateCommand, RecoversTheRigAndNamesThePairsThatItCannotUse) {
    for (int number = 0; number < 7; ++number) shoot(number, number, number == 2 ? 9 : number);
    write_still(folder / "right4.ppm", without_alpha(blank_eyes({400, 300}, 200).left));
    write_still(folder / "left7.ppm", photograph(7, 0));
    const Outcome outcome = calibrate({"left*.ppm", "right*.ppm"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("5 of 8"));
    EXPECT_NEAR(figure(outcome.out, "Baseline"), 60, 0.5);
    EXPECT_LT(figure(outcome.out, "Error"), 0.2);
    for (const char* words : {"right2.ppm: it is", "right4.ppm: the right eye", "left7.ppm: the other eye"}) {
        EXPECT_THAT(outcome.err, HasSubstr(words));
    }
    const Outcome used = run_midview(
        {"inspect", folder / "left0.ppm", folder / "right0.ppm", "--json", "--calibration", folder / "rig.yml"});
    EXPECT_NEAR(double(nlohmann::json::parse(used.out).at("focal_px")), 400, 15);
}

TEST_F(CalibrateCommand, TakesFootageAndPatternsThatTheShellExpanded) {
    for (int number = 0; number < 4; ++number) shoot(number, number, number);
    const Outcome footage = calibrate({"left%d.ppm", "right%d.ppm"});
    EXPECT_THAT(footage.out, HasSubstr("4 of 4")) << footage.err;
    const Outcome expanded = calibrate(
        {"left0.ppm", "left1.ppm", "left2.ppm", "left3.ppm", "right0.ppm", "right1.ppm", "right2.ppm", "right3.ppm"});
    EXPECT_EQ(expanded.out, footage.out);
}

TEST_F(CalibrateCommand, WritesNothingFromPairsThatSettleNothing) {
    for (int number = 0; number < 3; ++number) shoot(number, 0, 0);
    EXPECT_THAT(calibrate({"left*", "right*"}).err, HasSubstr("tilted"));
    for (int number = 1; number < 3; ++number) shoot(number, number, number);
    EXPECT_THAT(calibrate({"left*", "right*"}, "--swap-eyes").err, HasSubstr("to the right of the second"));
    const Outcome few = calibrate({"left[01]*", "right[01]*"});
    EXPECT_EQ(few.exit_code, 1);
    EXPECT_THAT(few.err, HasSubstr("--board"));
    EXPECT_FALSE(std::filesystem::exists(folder / "rig.yml"));
    EXPECT_EQ(run_midview({"calibrate", "left*", "right*", "-o", folder / "rig.yml"}).exit_code, 2);
}

TEST_F(CalibrateCommand, CalibratesARealCamera) {
    SKIP_WITHOUT_DATA("calibration/bumblebee2");
    const std::string data = real_data("calibration/bumblebee2/");
    const Outcome made = run_midview({"calibrate", data + "chessboard/left*", data + "chessboard/right*", "--board",
                                      "4x6", "--square", "30", "-o", folder / "rig.yml"});
    ASSERT_EQ(made.exit_code, 0) << made.err;
    EXPECT_LT(figure(made.out, "Error"), 0.5);
    EXPECT_NEAR(figure(made.out, "Baseline"), 120, 2);
    for (const std::string scene : {"chair01", "sundial01"}) {
        const Outcome seen = run_midview({"inspect", data + scene + "_left.jpg", data + scene + "_right.jpg", "--json",
                                          "--calibration", folder / "rig.yml"});
        EXPECT_LT(double(nlohmann::json::parse(seen.out).at("vertical_error_px")), 0.5) << scene;
    }
}

}  // namespace
}  // namespace midview
