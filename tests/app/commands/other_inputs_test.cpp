// The inputs that are no stereo pair, through the command line: many cameras, and one picture with its depth.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "media/formats/map_files.hpp"
#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

using testing::AllOf, testing::HasSubstr;

class OtherInputs : public testing::Test {
protected:
    Image<Rgb> true_view(float position) const {
        Image<Rgb> view(scene.size());
        scene.draw(1, {position}, view);
        return view;
    }

    void write_cameras(const std::vector<std::pair<std::string, float>>& cameras) const {
        for (const auto& [name, position] : cameras)
            write_still(folder / name, ImageView<const Rgb>(true_view(position)));
    }

    Image<Rgb> rendered(const std::string& words) const {
        shell(folder, "$MIDVIEW render --preset balanced -o out.png " + words);
        return read_still(folder / "out.png");
    }

    std::string refusal(const std::string& words) const {
        const Outcome outcome = run_shell(folder, "$MIDVIEW render -o refused.png " + words);
        EXPECT_NE(outcome.exit_code, 0) << words;
        return outcome.err;
    }

    ScratchFolder folder;
    DemoScene scene{{320, 180}, {0, 32}};
};

TEST_F(OtherInputs, CamerasAreFilesAFolderOrFilms) {
    SKIP_WITHOUT_FFMPEG();
    shell(folder, "mkdir rig");
    write_cameras({{"rig/cam8.png", 0}, {"rig/cam9.png", 0.2f}, {"rig/cam10.png", 0.7f}, {"rig/cam11.png", 1}});
    const Image<Rgb> view = rendered("--cameras rig/cam{8,9,10,11}.png --position 0.45");
    EXPECT_GT(psnr(view, true_view(0.45f)), 30);
    EXPECT_TRUE(same_pixels(rendered("--cameras rig --position 0.45"), view));
    EXPECT_TRUE(same_pixels(rendered("--cameras rig/cam{11,10,9,8}.png --swap-eyes --position 0.45"), view));
    EXPECT_TRUE(same_pixels(rendered("--cameras rig --camera-positions 0 2 7 10 --position 0.7"), true_view(0.7f)));

    shell(folder,
          "for n in 8 9 10 11; do ffmpeg -loop 1 -i rig/cam$n.png -frames:v 3 -c:v ffv1 $n.mkv; done;"
          "$MIDVIEW render --preset balanced --cameras {8,9,10,11}.mkv --position 0.45 --frames 1: -o film%d.png");
    EXPECT_GT(psnr(read_still(folder / "film2.png"), view), 38);

    const auto report = nlohmann::json::parse(shell(folder, "$MIDVIEW inspect --cameras rig --json"));
    EXPECT_EQ(report["cameras"][2]["input"], "rig/cam10.png");
    EXPECT_NEAR(report["cameras"][2]["position"].get<double>(), 0.7, 0.02);
    EXPECT_THAT(shell(folder, "$MIDVIEW inspect --cameras rig"), HasSubstr("rig/cam11.png stands at 1.000"));
}

TEST_F(OtherInputs, AQuiltReadsBackAsARowOfCameras) {
    write_cameras({{"l.png", 0}, {"r.png", 1}});
    shell(folder,
          "$MIDVIEW render l.png r.png --preset fast --display quilt --auto-depth off --quilt-grid 3x3 --quilt-size "
          "960x540 "
          "--view-aspect 1.7778 -o a_qs3x3a1.7778.png; cp a_qs* plain.png");
    EXPECT_TRUE(same_pixels(rendered("a_qs3x3a1.7778.png --position 1"), true_view(1)));
    EXPECT_GT(psnr(rendered("--cameras plain.png --camera-grid 3x3 --position 0.3"), true_view(0.3f)), 27);
    EXPECT_THAT(refusal("--cameras plain.png"), AllOf(HasSubstr("plain.png"), HasSubstr("--camera-grid")));
}

TEST_F(OtherInputs, WrongCountsAndSizesNameTheFile) {
    write_cameras({{"a.png", 0}, {"b.png", 0.5f}, {"c.png", 1}});
    write_still(folder / "small.png", ImageView<const Rgb>(smooth_picture({64, 48})));
    EXPECT_THAT(refusal("--cameras a.png b.png"), AllOf(HasSubstr("3 to 64"), HasSubstr("b.png")));
    EXPECT_THAT(refusal("--cameras $(yes a.png | head -n 65)"), HasSubstr("are 65"));
    EXPECT_THAT(refusal("--cameras a.png small.png c.png"), HasSubstr("small.png is 64x48"));
    EXPECT_THAT(refusal("--cameras a.png b.png c.png --camera-grid 2x2"), HasSubstr("needs 4 cameras"));
    EXPECT_THAT(refusal("--cameras a.png b.png c.png --camera-positions 0 2 1"), HasSubstr("rise from left to right"));
}

TEST_F(OtherInputs, ADepthMapOfAnyKindGivesTheSameViews) {
    write_cameras({{"photo.png", 0.5f}});
    Image<Disparity> truth(scene.size());
    scene.draw_disparity(1, {0.5f}, truth);
    write_disparity(folder / "map.pfm", truth);
    write_disparity(folder / "16.png", truth);
    const auto write_grey = [&](const char* name, int step, int black, int sign) {
        const Image<Grey> map = make_image({truth.width() / step, truth.height() / step}, [&](int x, int y) {
            return Grey(black + sign * truth(x * step + step / 2, y * step + step / 2) * 7 / kSubpixels);
        });
        write_still(folder / name, map.view());
    };
    write_grey("8.png", 1, 0, 1);
    write_grey("dark.png", 1, 255, -1);
    write_grey("small.png", 4, 0, 1);

    EXPECT_TRUE(same_pixels(rendered("photo.png --depth-map map.pfm"), true_view(0.5f)));
    // The budget is the scene's own depth. The map's middle lies in the screen's plane, which this convergence undoes.
    const std::string as_shot = " --position 0.75 --depth-budget 9.5 --convergence=-16 --edges fill";
    const Image<Rgb> view = rendered("photo.png --depth-map map.pfm" + as_shot);
    EXPECT_GT(psnr(view, true_view(0.75f)), psnr(true_view(0.5f), true_view(0.75f)) + 6);
    EXPECT_GT(psnr(rendered("photo.png --depth-map map.pfm --preset best" + as_shot), view), 29);
    for (const char* map : {"16.png", "8.png", "dark.png --depth-near dark"}) {
        EXPECT_GT(psnr(rendered(std::string("photo.png --depth-map ") + map + as_shot), view), 38) << map;
    }
    EXPECT_GT(psnr(rendered("photo.png --depth-map small.png" + as_shot), view), 25);
    EXPECT_THAT(refusal("photo.png --depth-map photo.png"), HasSubstr("must be grey"));
    EXPECT_THAT(refusal("photo.png photo.png --depth-map 8.png"), HasSubstr("one ordinary photograph"));
}

TEST_F(OtherInputs, ASensorsHolesAreNotNear) {
    write_cameras({{"photo.png", 0.5f}});
    const auto write_millimetres = [&](const char* name, bool with_hole) {
        const auto distance = [&](int x, int y) {
            return Disparity(with_hole && x / 20 == 4 && y / 20 == 4 ? kUnknownDisparity : 300 - y);
        };
        write_disparity(folder / name, make_image(scene.size(), distance));
    };
    write_millimetres("whole.png", false);
    write_millimetres("holed.png", true);
    const std::string options = "photo.png --depth-near dark --position 1 --depth-map ";
    EXPECT_GT(psnr(rendered(options + "holed.png"), rendered(options + "whole.png")), 50);
    EXPECT_THAT(refusal("photo.png --layout rgbd"), HasSubstr("the right half of photo.png is in colour"));
}

TEST_F(OtherInputs, OwnRgbdOutputReadsBackAsAStillAndAsAFilm) {
    SKIP_WITHOUT_FFMPEG();
    const std::string demo = "demo --demo-size 320x180 --preset balanced --frames 0:3 ";
    shell(folder, "$MIDVIEW render " + demo + "--display rgbd -o a_RGBD.png; $MIDVIEW render " + demo +
                      "-o plain.png;"
                      "$MIDVIEW render " +
                      demo +
                      "--display rgbd --codec ffv1 -o film.mkv;"
                      "ffmpeg -i film.mkv -vf crop=320:180:0:0 -c:v ffv1 colour.mkv -vf crop=320:180:320:0 -frames:v 2 "
                      "-c:v ffv1 depth.mkv");
    EXPECT_TRUE(same_pixels(rendered("a_RGBD.png"), read_still(folder / "plain.png")));
    const Image<Rgb> moved = rendered("film.mkv --layout rgbd --position 1 --frames 1:");
    EXPECT_LT(psnr(moved, rendered("film.mkv --layout rgbd --frames 1:")), 28);
    EXPECT_TRUE(same_pixels(rendered("colour.mkv --depth-map depth.mkv --position 1 --frames 1:"), moved));
    EXPECT_THAT(refusal("colour.mkv --depth-map depth.mkv --frames 2:"), HasSubstr("fewer frames"));
    EXPECT_EQ(rendered("a_RGBD.png --display sbs").size(), (Size{640, 180}));
}

}  // namespace
}  // namespace midview
