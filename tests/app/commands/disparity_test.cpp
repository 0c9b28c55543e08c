#include <gmock/gmock.h>

#include "media/formats/map_files.hpp"
#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class DisparityCommand : public testing::Test {
protected:
    /// The right eye is the left one moved by 8 pixels.
    DisparityCommand() {
        for (const int shift : {0, 8}) {
            write_still(folder / (shift ? "r.png" : "l.png"),
                        make_image(kSize, [&](int x, int y) { return colour_texture(x + shift, y); }));
        }
    }

    static std::string disparity(const std::string& arguments) {
        return "\"$MIDVIEW\" disparity l.png r.png --preset balanced --range=-15:16 " + arguments;
    }

    static constexpr Size kSize = {96, 64};
    const ScratchFolder folder;
};

TEST_F(DisparityCommand, WritesPixelsOrColours) {
    for (const std::string name : {"a.pfm", "a.png"}) {
        shell(folder, disparity("-o " + name));
        EXPECT_NEAR(read_disparity(folder / name)(48, 32), 8 * kSubpixels, 3) << name;
    }
    shell(folder, disparity("--colour -o b.png"));
    const Rgb near = read_still(folder / "b.png")(48, 32);
    EXPECT_GT(near.r, 2 * near.b);
}

TEST_F(DisparityCommand, NegativeDisparitiesPointToPfm) {
    const Outcome outcome = run_shell(folder, disparity("--swap-eyes -o a.png"));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("a.png"), HasSubstr("PFM")));
    EXPECT_FALSE(std::filesystem::exists(folder / "a.png"));
}

TEST_F(DisparityCommand, UsesGivenMapsAndNeverReplacesThem) {
    write_disparity(folder / "given.pfm", make_image(kSize, [](int, int) { return Disparity(5 * kSubpixels); }));
    shell(folder, disparity("-o a.pfm --disparity given.pfm"));
    EXPECT_EQ(read_disparity(folder / "a.pfm")(48, 32), 5 * kSubpixels);
    EXPECT_EQ(run_shell(folder, disparity("-o given.pfm --disparity given.pfm")).exit_code, 2);
}

TEST_F(DisparityCommand, WritesMetresWithACalibration) {
    EXPECT_EQ(run_shell(folder, disparity("-o a.ply")).exit_code, 2);
    write_file(folder / "calib.txt",
               "cam0=[200 0 48; 0 200 32; 0 0 1]\ncam1=[200 0 48; 0 200 32; 0 0 1]\ndoffs=0\n"
               "baseline=100\nwidth=96\nheight=64\n");
    shell(folder, disparity("--depth -o a.pfm --calibration calib.txt"));
    EXPECT_NEAR(parse_pfm("a", read_file(folder / "a.pfm"))(48, 32), 0.1 * 200 / 8, 0.06);
    shell(folder, disparity("-o a.ply --calibration calib.txt"));
    EXPECT_THAT(read_file(folder / "a.ply"), AllOf(StartsWith("ply\n"), HasSubstr("element vertex 6144")));
}

}  // namespace
}  // namespace midview
