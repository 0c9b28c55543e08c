#include <gmock/gmock.h>

#include "media/still.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

class DeblurCommand : public ::testing::Test {
protected:
    DeblurCommand() {
        write_still(input, make_image({64, 48}, [](int x, int y) { return colour_texture(x, y); }));
    }

    int deblur(const std::string& psf) const {
        return run_midview({"deblur", input, "--psf", psf, "--noise", "0.3", "-o", folder / "out.png"}).exit_code;
    }

    const ScratchFolder folder;
    const std::string input = folder / "in.png";
};

TEST_F(DeblurCommand, UndoesThePicturedSpread) {
    // A point that has landed one pixel right of the centre.
    write_still(folder / "psf.png", make_image({3, 3}, [](int x, int y) { return Grey(x == 2 && y == 1 ? 200 : 0); }));
    ASSERT_EQ(deblur(folder / "psf.png"), 0);
    const Image<Rgb> before = read_still(input), after = read_still(folder / "out.png");
    EXPECT_GT(psnr(after.view().crop({0, 0, 63, 48}), before.view().crop({1, 0, 63, 48})), 50);
}

TEST_F(DeblurCommand, RefusesABadSpreadAndWritesNothing) {
    for (const char* psf : {"gaussian:0", "gaussian:nan", "disc:1e9", "disc:", "gauss:2", ""}) {
        EXPECT_EQ(deblur(psf), 2) << psf;
    }
    EXPECT_EQ(deblur(folder / "missing.png"), 1);
    EXPECT_THAT(folder.names(), ::testing::ElementsAre("in.png"));
}

}  // namespace
}  // namespace midview
