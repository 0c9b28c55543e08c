#include <gmock/gmock.h>

#include "media/formats/still.hpp"
#include "tests/support/devices.hpp"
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

    /// Returns whether a call loads cuFFT, according to the dynamic loader's log.
    static bool loads_cufft(std::vector<std::string> words) {
        words.insert(words.begin(), {"env", "LD_DEBUG=files", midview_program()});
        const Outcome outcome = run_program(words);
        EXPECT_EQ(outcome.exit_code, 0);
        EXPECT_THAT(outcome.err, ::testing::HasSubstr("libc.so"));
        return outcome.err.find("libcufft") != std::string::npos;
    }

    const ScratchFolder folder;
    const std::string input = folder / "in.png";
};

TEST_F(DeblurCommand, UndoesThePicturedSpread) {
    // This point spread function shifts the picture one pixel to the right.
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
    write_still(folder / "wide.png", make_image({514, 1}, [](int, int) { return Grey(9); }));
    EXPECT_EQ(deblur(folder / "wide.png"), 1);
    EXPECT_THAT(folder.names(), ::testing::ElementsAre("in.png", "wide.png"));
}

TEST_F(DeblurCommand, TheCpuNeedsNoCufft) {
    EXPECT_FALSE(loads_cufft({"deblur", input, "--psf", "disc:2", "--backend", "cpu", "-o", folder / "out.png"}));
}

TEST_F(DeblurCommand, OnCudaItAloneLoadsCufft) {
    SKIP_WITHOUT_CUDA();
    EXPECT_TRUE(loads_cufft({"deblur", input, "--psf", "disc:2", "--backend", "cuda", "-o", folder / "out.png"}));
    EXPECT_FALSE(loads_cufft({"track", input, input, "--backend", "cuda", "-o", folder / "out.flo"}));
}

}  // namespace
}  // namespace midview
