#include "media/file_names.hpp"

#include <gtest/gtest.h>

#include "media/formats/packing.hpp"

namespace midview {
namespace {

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
    const auto hint = [](const char* name) -> std::string {
        const std::optional<Packing> packing = packing_from_name(name);
        if (!packing) return "none";
        return layout_name(packing->layout) + (packing->size_stated ? "" : "?") + (packing->right_first ? " rl" : "");
    };
    const std::pair<const char*, const char*> cases[] = {
        {"a.JPS", "sbs rl"},       {"a.pns", "sbs rl"},           {"Film.2010.Half-SBS.x264.mkv", "half-sbs"},
        {"a_hou.mp4", "half-tb"},  {"a-rlq.mp4", "half-sbs rl"},  {"a-bt.png", "tb? rl"},
        {"a_LR.mp4", "half-sbs"},  {"a_LRF_Full_SBS.mp4", "sbs"}, {"a_TBF_fulltb.mp4", "tb"},
        {"sbs.mp4", "sbs?"},       {"a-sbs-rl.jpg", "sbs? rl"},   {"a_2x1.jpg", "sbs"},
        {"sbs/house.jpg", "none"}, {"crab.jpg", "none"},          {"tb-ward.jpg", "none"}};
    for (const auto& [name, expected] : cases) EXPECT_EQ(hint(name), expected) << name;
}

}  // namespace
}  // namespace midview
