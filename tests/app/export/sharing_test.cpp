// Tests of the files that are made to be passed on: animations, MPO and JPS.
#include <gmock/gmock.h>

#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Sharing : public testing::Test {
protected:
    void SetUp() override {
        SKIP_WITHOUT_FFMPEG();
        write_eyes({64, 48});
    }

    void write_eyes(Size size) const {
        write_still(folder / "l.png", smooth_picture(size, 0));
        write_still(folder / "r.png", smooth_picture(size, 1));
    }

    static std::string render(const std::string& arguments) {
        return "\"$MIDVIEW\" render --preset fast --backend cpu --align off --colour-match off --range 0:7 " +
               arguments;
    }

    /// Returns the width, the height, the rate and the number of pictures.
    std::string describe(const std::string& name) const {
        return shell(folder, "ffprobe -count_frames -show_entries stream=width,height,r_frame_rate,nb_read_frames " +
                                 name + " | xargs");
    }

    const ScratchFolder folder;
};

TEST_F(Sharing, AGifOfAPhotographSweepsByItselfAtASmallSize) {
    write_eyes({600, 450});
    shell(folder, render("l.png r.png -o a.gif"));
    EXPECT_EQ(describe("a.gif"), "480 360 20/1 24\n");
    shell(folder, render("l.png r.png --no-sweep -o b.gif"));
    EXPECT_THAT(describe("b.gif"), testing::MatchesRegex("600 450 .* 1\n"));
}

TEST_F(Sharing, TypedValuesAndSettingsFilesOverrideAnAnimationsDefaults) {
    write_file(folder / "slow.toml", "sweep-period = 0.5\n");
    const Outcome outcome =
        run_shell(folder, render("l.png r.png --config slow.toml --sequence-rate 10 --display-size 32x24 -o a.gif"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("no effect")));
    EXPECT_EQ(describe("a.gif"), "32 24 10/1 5\n");
}

TEST_F(Sharing, PngAndWebpAreStillsUnlessAnAnimationIsAskedFor) {
    const auto is_animated = [&](const std::string& arguments, const std::string& name) {
        shell(folder, render(arguments + " -o " + name));
        const std::string bytes = read_file(folder / name);
        return bytes.find("ANMF") != std::string::npos || bytes.find("acTL") != std::string::npos;
    };
    EXPECT_FALSE(is_animated("l.png r.png", "a.webp"));
    EXPECT_FALSE(is_animated("l.png r.png --sweep", "a.png"));
    EXPECT_FALSE(is_animated("demo --demo-size 64x36 --frames 0:3 --sweep", "a.webp"));
    EXPECT_TRUE(is_animated("l.png r.png --sweep", "a.webp"));
    EXPECT_TRUE(is_animated("l.png r.png --animate", "a.png"));
    EXPECT_TRUE(is_animated("demo --demo-size 64x36 --frames 0:3 --animate", "a.webp"));
}

TEST_F(Sharing, MpoAndJpsAreReadBackUnderAnyName) {
    for (const std::string output :
         {"a.mpo", "a.jps", "b.mpo --display sbs --reverse-views", "b.jps --display sbs --reverse-views"}) {
        SCOPED_TRACE(output);
        shell(folder, render("l.png r.png -o " + output) + " && mv " + output.substr(0, 5) + " copy.jpg");
        const std::vector<RgbFrame> frames = read_frames({folder / "copy.jpg"});
        EXPECT_GT(psnr(frames.at(0).left, smooth_picture({64, 48}, 0)), 30);
        EXPECT_GT(psnr(frames.at(0).right, smooth_picture({64, 48}, 1)), 30);
    }
    EXPECT_EQ(run_shell(folder, render("l.png r.png --display anaglyph -o c.mpo")).exit_code, 2);
}

TEST_F(Sharing, AnotherReaderFindsTheEyesOfMpoAndJps) {
    if (!has_program("exiftool")) GTEST_SKIP() << "exiftool is not installed";
    shell(folder, render("l.png r.png -o a.mpo") + " && " + render("l.png r.png -o a.jps"));
    EXPECT_THAT(shell(folder, "exiftool -a -s3 -validate -NumberOfImages -MPImageType a.mpo | xargs"),
                "OK 2 Multi-frame Disparity Multi-frame Disparity\n");
    EXPECT_THAT(shell(folder, "exiftool -s3 -validate -JPS:all a.jps"),
                AllOf(HasSubstr("OK"), HasSubstr("Side By Side")));
    shell(folder, "exiftool -b -MPImage2 a.mpo > second.jpg && ffmpeg -i a.jps -vf crop=64:48:0:0 first_half.png");
    for (const char* name : {"second.jpg", "first_half.png"}) {
        EXPECT_GT(psnr(read_still(folder / name), smooth_picture({64, 48}, 1)), 30) << name;
    }
}

}  // namespace
}  // namespace midview
