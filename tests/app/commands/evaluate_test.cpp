#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "app/evaluate/scores.hpp"
#include "media/formats/map_files.hpp"
#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

using nlohmann::json;
using testing::AllOf, testing::HasSubstr, testing::Not;

class Evaluate : public testing::Test {
protected:
    /// Writes a row of five views as Middlebury has them, and the same pair as KITTI does.
    Evaluate() {
        shell(folder, "mkdir -p set/row kitti/image_2 kitti/image_3 kitti/disp_occ_0");
        for (int view = 1; view <= 5; ++view) {
            Image<Rgb> picture(scene.size());
            scene.draw(1, {float(view - 1) / 4}, picture);
            write_still(folder / fmt::format("set/row/view{}.png", view), std::as_const(picture).view());
        }
        scene.draw_disparity(1, {0}, truth);
        write_disparity(folder / "kitti/disp_occ_0/000001_10.png", truth);
        shell(folder,
              "cp set/row/view1.png kitti/image_2/000001_10.png; cp set/row/view5.png kitti/image_3/000001_10.png;"
              "cp set/row/view1.png kitti/image_2/000001_11.png; cp kitti/disp_occ_0/* set/row/disp1.png;"
              "echo '{\"disparity_scale\": 256}' > set/row/scene.json");
    }

    json evaluated(const std::string& words) const {
        return json::parse(shell(folder, "$MIDVIEW evaluate --json --preset fast " + words));
    }

    ScratchFolder folder;
    DemoScene scene{{200, 120}, {2, 20}};
    Image<Disparity> truth{scene.size()};
};

TEST_F(Evaluate, GivesTheFiguresOfWhatRenderAndDisparityWrite) {
    shell(folder,
          "$MIDVIEW render set/row/view[15].png --preset fast --position 0.25 -o view.png;"
          "$MIDVIEW disparity set/row/view[15].png --preset fast -o map.pfm");
    const Image<Disparity> map = read_disparity(folder / "map.pfm");
    double bad = 0;
    for (std::size_t n = 0; n < map.size().area(); ++n)
        bad += std::abs(map.data()[n] - truth.data()[n]) > 2 * kSubpixels;

    const json row = evaluated("set --position 0.25 --error-maps errors")[0];
    EXPECT_EQ(row["scene"], "row");
    EXPECT_NEAR(row["psnr_db"], psnr(read_still(folder / "view.png"), read_still(folder / "set/row/view2.png")), 1e-6);
    EXPECT_NEAR(row["bad2_percent"], 100 * bad / double(map.size().area()), 1e-6);
    EXPECT_GT(row["bad0.5_percent"], row["bad4_percent"]);
    EXPECT_LT(row["visible_bad2_percent"], row["bad2_percent"]);
    EXPECT_TRUE(row["redrawn_psnr_db"].is_null());
    EXPECT_EQ(read_still(folder / "errors/row-disparity.png").size(), scene.size());

    const json kitti = evaluated("kitti");
    ASSERT_EQ(kitti.size(), 1u);
    EXPECT_EQ(kitti[0]["bad2_percent"], row["bad2_percent"]);
    EXPECT_TRUE(kitti[0]["psnr_db"].is_null());
    EXPECT_EQ(evaluated("set/row/view[15].png --truth set/row/view2.png --position 0.25")[0]["ssim"], row["ssim"]);
    EXPECT_EQ(evaluated("set/row/view[15].png --truth set/row/disp1.png")[0]["bad1_percent"], row["bad1_percent"]);
    EXPECT_TRUE(evaluated("set --eyes 2,4 --position 1.5")[0]["bad2_percent"].is_null());
}

TEST_F(Evaluate, WithoutATruthNamesItsStandIn) {
    EXPECT_THAT(shell(folder, "$MIDVIEW evaluate set/row/view[15].png --preset fast"),
                AllOf(HasSubstr("It is no truth"), Not(HasSubstr("SSIM"))));
    const json rows = evaluated("set/row/view[15].png --vary range=0:23,40:63");
    EXPECT_GT(rows[0]["redrawn_psnr_db"].get<double>(), rows[1]["redrawn_psnr_db"].get<double>() + 3);
}

TEST_F(Evaluate, MeasuresAFilmsFlicker) {
    const json rows = evaluated("demo --demo-size 160x90 --frames 0:6 --vary position=0,0.5");
    EXPECT_EQ(rows[0]["flicker_per_million"], 0);
    EXPECT_GT(rows[1]["flicker_per_million"], 0);
}

TEST_F(Evaluate, TriesEveryCombinationAndSavesTheBest) {
    const std::string table =
        shell(folder,
              "$MIDVIEW evaluate --vary range=40:63,0:23 --vary preset=fast,balanced set --paths 8 "
              "--save-best best.toml --chart chart.svg");
    EXPECT_THAT(table, AllOf(HasSubstr("* range=0:23 preset="), HasSubstr("  range=40:63 preset=fast")));
    EXPECT_THAT(read_file(folder / "best.toml"),
                AllOf(HasSubstr("range = \"0:23\""), testing::ContainsRegex("paths = \"?8")));
    EXPECT_THAT(read_file(folder / "chart.svg"), HasSubstr(">range=40:63 preset=balanced<"));
    EXPECT_THAT(run_shell(folder, "$MIDVIEW evaluate set --vary p3=1,2").err, HasSubstr("the nearest is \"p"));
    EXPECT_EQ(run_shell(folder, "$MIDVIEW evaluate set --vary paths=4,5").exit_code, 2);
}

TEST_F(Evaluate, ABadSceneIsNamedAndStopsNothingAndNamesStayText) {
    shell(folder, "cp -r set/row set/=cmd; cp -r set/row set/broken; echo junk > set/broken/view5.png");
    const Outcome outcome = run_shell(folder, "$MIDVIEW evaluate set --preset fast --csv out.csv");
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("could not score broken"));
    EXPECT_THAT(read_file(folder / "out.csv"), AllOf(HasSubstr("\n\"'=cmd\",,"), HasSubstr("\n\"row\",,")));
    EXPECT_THAT(run_shell(folder, "$MIDVIEW evaluate set --csv set/row/view3.png").err, HasSubstr("input"));
}

TEST(StructuralSimilarity, AgreesWithScikitImage) {
    const ScratchFolder folder;
    if (run_shell(folder, "/usr/bin/python3 -c 'import skimage'").exit_code != 0)
        GTEST_SKIP() << "python3-skimage is not installed";
    const Eyes eyes = bands({67, 45}, {0, 1, 0});
    const Image<Rgb> first = without_alpha(eyes.left), second = without_alpha(tinted(eyes.right, {0.9f, 1, 0.5f}));
    write_still(folder / "a.png", first.view());
    write_still(folder / "b.png", second.view());
    const std::string expected =
        shell(folder,
              "/usr/bin/python3 -c 'from skimage import io, metrics;"
              "print(metrics.structural_similarity(io.imread(\"a.png\"), io.imread(\"b.png\"), channel_axis=2))'");
    EXPECT_NEAR(structural_similarity(first, second), std::stod(expected), 1e-6);
}

}  // namespace
}  // namespace midview
