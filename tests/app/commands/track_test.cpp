#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>

#include "media/formats/still.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using ::testing::HasSubstr;

constexpr Size kSize{128, 96};

/// Writes a picture whose content moves right by 3 and up by 2 pixels a step.
void write_step(const std::string& path, int step, Size size = kSize) {
    write_still(path, make_image(size, [=](int x, int y) { return colour_texture(x - 3 * step, y + 2 * step); }));
}

TEST(TrackCommand, WritesTheFlowFromTheFirstPictureToTheSecond) {
    const ScratchFolder folder;
    write_step(folder / "a.png", 0);
    write_step(folder / "b.png", 1);
    ASSERT_EQ(run_midview({"track", folder / "a.png", folder / "b.png", "-o", folder / "flow.flo"}).exit_code, 0);

    const std::string file = read_file(folder / "flow.flo");
    ASSERT_EQ(file.size(), 12 + 8 * kSize.area());
    EXPECT_EQ(file.substr(0, 12), std::string("PIEH\x80\0\0\0\x60\0\0\0", 12));
    float vector[2];
    std::memcpy(vector, &file[12 + 8 * (40 * kSize.width + 60)], sizeof vector);
    EXPECT_NEAR(vector[0], 3, 0.1);
    EXPECT_NEAR(vector[1], -2, 0.1);
}

TEST(TrackCommand, ColoursAnOrdinaryClip) {
    const ScratchFolder folder;
    for (int step = 0; step < 3; ++step) write_step(folder / fmt::format("in{}.png", step), step);
    const Outcome outcome =
        run_midview({"track", folder / "in%d.png", "-o", folder / "out%d.png", "--colour-scale", "3"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;

    const Image<Rgb> picture = read_still(folder / "out2.png");
    ASSERT_EQ(picture.size(), kSize);
    EXPECT_EQ(picture(60, 40).r, 255);
    EXPECT_EQ(picture(60, 40).g, 0);
    EXPECT_NEAR(picture(60, 40).b, 144, 12);
}

TEST(TrackCommand, RefusesWhatHasNoMotion) {
    const ScratchFolder folder;
    write_step(folder / "a.png", 0);
    write_step(folder / "small.png", 1, {64, 48});
    const Outcome sizes = run_midview({"track", folder / "a.png", folder / "small.png", "-o", folder / "flow.flo"});
    EXPECT_EQ(sizes.exit_code, 1);
    EXPECT_THAT(sizes.err, HasSubstr("64x48"));
    EXPECT_EQ(run_midview({"track", folder / "a.png", "-o", folder / "flow.flo"}).exit_code, 2);
    EXPECT_EQ(run_midview({"track", folder / "a.png", "-o", folder / "out.mp4"}).exit_code, 2);
    EXPECT_EQ(run_midview({"track", folder / "a.png", folder / "a.png", "-o", folder / "out.mp4"}).exit_code, 2);
    EXPECT_NE(run_midview({"track", folder / "a.png", folder / "a.png", "-o", folder / "a.png"}).exit_code, 0);
    EXPECT_THAT(folder.names(), ::testing::ElementsAre("a.png", "small.png"));
}

}  // namespace
}  // namespace midview
