#include <gmock/gmock.h>

#include <opencv2/imgcodecs.hpp>

#include "media/formats/still.hpp"
#include "tests/support/files.hpp"
#include "tests/tools/stitch/sweep.hpp"

namespace midview {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class StitchCommand : public ::testing::Test {
protected:
    StitchCommand() {
        write_still(left, stitching::TestCamera{}.photograph());
        write_still(right, stitching::TestCamera{.pan = 20}.photograph());
        write_still(stray, stitching::TestCamera{.pan = 140}.photograph());
    }

    Outcome stitch(std::vector<std::string> words) const {
        words.insert(words.begin(), {"stitch", "-o", output});
        return run_midview(words);
    }

    const ScratchFolder folder;
    const std::string left = folder / "left.png";
    const std::string right = folder / "right.png";
    const std::string stray = folder / "stray.png";
    const std::string output = folder / "panorama.png";
};

TEST_F(StitchCommand, NamesAStrayAndLeavesTheCornersTransparent) {
    const Outcome outcome = stitch({left, stray, right});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("stray.png is left out"));
    const cv::Mat_<cv::Vec4b> result = cv::imread(output, cv::IMREAD_UNCHANGED);
    EXPECT_NEAR(result.cols, 378, 2);
    EXPECT_EQ(result(0, 0)[3], 0);
    EXPECT_EQ(result(result.rows / 2, 0)[3], 255);
}

TEST_F(StitchCommand, CropsAndScalesIntoAnyFormat) {
    for (const char* name : {"out.jpg", "out.ppm", "out.tif"}) {
        ASSERT_EQ(run_midview({"stitch", left, right, "--crop", "--scale", "0.5", "-o", folder / name}).exit_code, 0);
        const Size size = read_still(folder / name).size();
        EXPECT_NEAR(size.width, 189, 2);
        EXPECT_NEAR(size.height, 90, 2);
    }
}

TEST_F(StitchCommand, ACalibrationSaysWhatADistortionDoes) {
    write_still(left, stitching::TestCamera{.k1 = -0.1f}.photograph());
    write_still(right, stitching::TestCamera{.pan = 20, .k1 = -0.1f}.photograph());
    ASSERT_EQ(stitch({left, right, "--distortion", "-0.1"}).exit_code, 0);
    const Image<Rgb> by_distortion = read_still(output);
    write_file(folder / "camera.yaml",
               "image_width: 480\nimage_height: 360\n"
               "camera_matrix: {rows: 3, cols: 3, data: [300, 0, 239.5, 0, 300, 179.5, 0, 0, 1]}\n"
               "distortion_coefficients: {rows: 1, cols: 5, data: [-0.1, 0, 0, 0, 0]}\n");
    const Outcome outcome = stitch({left, right, "--calibration", folder / "camera.yaml"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_GT(psnr(read_still(output), by_distortion), 45);
}

TEST_F(StitchCommand, RefusesWrongCallsAndWritesNothing) {
    const Outcome apart = stitch({left, stray});
    EXPECT_EQ(apart.exit_code, 1);
    EXPECT_THAT(apart.err, HasSubstr("overlap"));
    EXPECT_THAT(stitch(std::vector<std::string>(65, "missing.png")).err, HasSubstr("limit of 64"));
    EXPECT_THAT(stitch({left, folder / "missing.png"}).err, HasSubstr("missing.png"));
    EXPECT_EQ(stitch({left}).exit_code, 2);
    for (const char* distortion : {"", "2", "0,0,0", "nan", "barrel"}) {
        EXPECT_EQ(stitch({left, right, "--distortion", distortion}).exit_code, 2) << distortion;
    }
    EXPECT_EQ(stitch({left, right, "--distortion", "0.1", "--calibration", "lens.yml"}).exit_code, 2);
    EXPECT_NE(run_midview({"stitch", left, right, "-o", right}).exit_code, 0);
    EXPECT_THAT(folder.names(), ::testing::ElementsAre("left.png", "right.png", "stray.png"));
}

TEST_F(StitchCommand, JoinsRealPhotographsAndNoStranger) {
    SKIP_WITHOUT_DATA("panorama");
    const Outcome outcome = stitch({real_data("panorama/mountain_roll/1.jpg"), real_data("panorama/cave/1.jpg"),
                                    real_data("panorama/mountain_roll/2.jpg"), "--scale", "0.25"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("cave/1.jpg is left out"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("mountain_roll")));
}

}  // namespace
}  // namespace midview
