#include <gmock/gmock.h>

#include <opencv2/imgcodecs.hpp>

#include "media/demo/demo_scene.hpp"
#include "media/formats/still.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

/// The demo's ball is red, gold, blue and white, as are the tiles and the water behind it.
class CutCommand : public ::testing::Test {
protected:
    CutCommand() {
        Image<Rgb> view(scene.size());
        for (const int eye : {0, 1}) {
            scene.draw(0, {float(eye)}, view);
            write_still(eye == 0 ? left : right, view);
        }
    }

    Outcome cut(std::vector<std::string> words) const {
        words.insert(words.begin(), {"cut", "--box", "245,200,305,250", left});
        return run_midview(words);
    }

    int wrong_pixels() const {
        Image<Disparity> map(scene.size());
        scene.draw_disparity(0, {0}, map);
        const Image<Rgb> result = read_still(mask);
        int count = 0;
        for (int y = 200; y < 250; ++y) {
            for (int x = 245; x < 305; ++x) count += (result(x, y).r == 255) != (map(x, y) == map(273, 224));
        }
        return count;
    }

    const DemoScene scene{{480, 270}, {0, 31}};
    const ScratchFolder folder;
    const std::string left = folder / "left.png";
    const std::string right = folder / "right.png";
    const std::string mask = folder / "mask.png";
};

TEST_F(CutCommand, ASecondEyeHalvesTheErrors) {
    ASSERT_EQ(cut({"--mask", mask}).exit_code, 0);
    const int by_colour = wrong_pixels();
    ASSERT_EQ(cut({right, "--mask", mask}).exit_code, 0);
    const int by_depth_too = wrong_pixels();
    RecordProperty("wrong_by_colour", by_colour);
    RecordProperty("wrong_by_depth_too", by_depth_too);
    EXPECT_LT(2 * by_depth_too, by_colour);
}

TEST_F(CutCommand, WritesATransparentPictureThatFollowsTheStrokes) {
    const std::string cutout = folder / "cutout.png";
    ASSERT_EQ(cut({"-o", cutout, "--foreground", "250,205", "--background", "268,224,278,224"}).exit_code, 0);
    const cv::Mat_<cv::Vec4b> result = cv::imread(cutout, cv::IMREAD_UNCHANGED);
    EXPECT_EQ(result(205, 250)[3], 255);
    EXPECT_EQ(result(205, 250)[2], read_still(left)(250, 205).r);
    EXPECT_EQ(result(224, 273)[3], 0);
    EXPECT_EQ(result(5, 5)[3], 0);
}

TEST_F(CutCommand, TakesSwappedEyesAndTellsOfAStrokeThatMisses) {
    const Outcome outcome = run_midview({"cut", right, left, "--swap-eyes", "--layout", "auto", "--box",
                                         "245,200,305,250", "--mask", mask, "--foreground", "10,10,20,20"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, ::testing::HasSubstr("10,10,20,20 misses the box"));
    EXPECT_LT(wrong_pixels(), 150);
}

TEST_F(CutCommand, RefusesWrongCallsAndWritesNothing) {
    EXPECT_EQ(cut({}).exit_code, 2);
    EXPECT_EQ(cut({"-o", folder / "cutout.jpg"}).exit_code, 2);
    EXPECT_EQ(cut({"-o", mask, "--mask", mask}).exit_code, 2);
    EXPECT_THAT(cut({"--mask", mask, "--foreground", "1,2,3"}).err, ::testing::HasSubstr("--foreground"));
    for (const char* box : {"1,2,3", "5,5,5,90", "a,b,c,d"}) {
        EXPECT_EQ(run_midview({"cut", left, "--mask", mask, "--box", box}).exit_code, 2);
    }
    EXPECT_EQ(run_midview({"cut", left, "--mask", mask, "--box", "500,0,600,90"}).exit_code, 1);
    EXPECT_THAT(folder.names(), ::testing::ElementsAre("left.png", "right.png"));
}

}  // namespace
}  // namespace midview
