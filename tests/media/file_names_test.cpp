#include "media/file_names.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "media/formats/packing.hpp"

namespace midview {
namespace {

std::string hint(const std::string& name) {
    const std::optional<Packing> packing = packing_from_name(name);
    if (!packing || packing->unusable) return packing ? "unusable" : "none";
    return layout_name(packing->layout) + (packing->size_stated ? "" : "?") + (packing->right_first ? " rl" : "");
}

TEST(FileNames, OnlyANumberFormatMakesASequence) {
    EXPECT_EQ(numbered_or_same("a/view%03d.png", 7), "a/view007.png");
    EXPECT_EQ(numbered_or_same("100% view_%d.png", 12), "100% view_12.png");
    for (const char* plain : {"50%done.png", "my%20dog.png", "%s%n.png", "take%03d/view.png", "view%"}) {
        EXPECT_EQ(numbered_or_same(plain, 7), plain);
    }
}

TEST(FileNames, PasswordsAreHidden) {
    EXPECT_EQ(without_password("rtsp://ann:p@ss/w?rd@camera.invalid:554/a"), "rtsp://ann:***@camera.invalid:554/a");
    EXPECT_EQ(without_password("srt://camera.invalid:9?passphrase=x&y"), "srt://camera.invalid:9?passphrase=***&y");
    for (const char* harmless : {"rtsp://ann@camera.invalid:554/a", "a:b@c.mp4", "why?a=b://c.mp4", "camera:0"}) {
        EXPECT_EQ(without_password(harmless), harmless);
    }
}

TEST(FileNames, HintAtThePacking) {
    const std::pair<const char*, const char*> cases[] = {
        {"a.JPS", "sbs rl"},       {"a.pns", "sbs rl"},           {"Film.2010.Half-SBS.x264.mkv", "half-sbs"},
        {"a_hou.mp4", "half-tb"},  {"a-rlq.mp4", "half-sbs rl"},  {"a-bt.png", "tb? rl"},
        {"a_LR.mp4", "half-sbs"},  {"a_LRF_Full_SBS.mp4", "sbs"}, {"a_TBF_fulltb.mp4", "tb"},
        {"sbs.mp4", "sbs?"},       {"a-sbs-rl.jpg", "sbs? rl"},   {"a_2x1.jpg", "sbs"},
        {"sbs/house.jpg", "none"}, {"crab.jpg", "none"},          {"tb-ward.jpg", "none"}};
    for (const auto& [name, expected] : cases) EXPECT_EQ(hint(name), expected) << name;
}

TEST(FileNames, TheUsualSpellingsAreKnownAnywhereInAName) {
    const std::pair<const char*, std::vector<const char*>> cases[] = {
        {"half-sbs", {"HSBS", "H-SBS", "H.SBS", "HalfSBS", "Half SBS", "3DHSBS", "SBS-Half", "(Half Side-by-Side)"}},
        {"half-tb", {"HOU", "H-OU", "HalfOU", "H-TAB", "HTAB", "Half-TAB", "HalfTB", "3D-HTB", "Half Over-Under"}},
        {"half-sbs", {"Half-LR", "halfwidth_sbs", "SBS (half width)"}},
        {"half-tb", {"Half-Height-TB"}},
        {"half-sbs rl", {"Half-RL"}},
        {"sbs", {"FSBS", "F-SBS", "Full-SBS", "FullSBS", "180_LR", "LR_180", "VR180.SBS", "180x180_3dh"}},
        {"tb", {"Full-OU", "F-TAB", "FullTB", "3D.FOU"}},
        {"sbs?", {"SBS", "3DSBS", "SideBySide", "side_by_side", "[3D-SBS]"}},
        {"tb?", {"3D.TAB", "3D OU", "3DTAB", "OverUnder", "Top-and-Bottom", "3dv"}},
        {"sbs? rl", {"crosseyed", "Cross-Eye", "X-Eye", "SBS_RL"}},
        {"sbs rl", {"RLF_cross", "180_RL"}},
        {"none", {"Tab", "le fou", "toi ou moi", "Hours", "Half Time", "Red Cross", "180", "qsx", "qs8"}}};
    for (const auto& [expected, spellings] : cases) {
        for (const char* spelling : spellings) {
            EXPECT_EQ(hint(fmt::format("Trip.2015.{}.x264.mkv", spelling)), expected) << spelling;
        }
    }
    EXPECT_EQ(hint("trip_180x180_LR.mp4"), "sbs");
    for (const char* quilt : {"a_qs8x6a0.75.png", "a_sbs_QS11x6.mp4", "a_2x2.jpg"}) EXPECT_EQ(hint(quilt), "unusable");
}

TEST(FileNames, TheMarksOfEyesMakePairs) {
    std::vector<std::string> found;
    for (const NamedPhotograph& photograph :
         pair_by_name({"l/a_L.jpg", "l/a_R.JPG", "l/b-l.png", "l/b-R.png", "l/IMG07L.tif", "l/IMG07R.tif", "l/left.png",
                       "l/right.png", "l/left01.png", "l/right01.png", "l/toyLeft.jpg", "l/toyRight.jpg", "l/cal.jpg",
                       "l/car.jpg", "l/lone_L.jpg", "l/x_L_1.jpg", "l/x_R_1.jpg"})) {
        found.push_back(fmt::format("{}: {}", photograph.stem, fmt::join(photograph.files, " ")));
    }
    EXPECT_EQ(found,
              (std::vector<std::string>{
                  "IMG07: l/IMG07L.tif l/IMG07R.tif", "a: l/a_L.jpg l/a_R.JPG", "b: l/b-l.png l/b-R.png",
                  "cal: l/cal.jpg", "car: l/car.jpg", "pair: l/left.png l/right.png", "01: l/left01.png l/right01.png",
                  "lone_L: l/lone_L.jpg", "toy: l/toyLeft.jpg l/toyRight.jpg", "x_1: l/x_L_1.jpg l/x_R_1.jpg"}));
}

}  // namespace
}  // namespace midview
