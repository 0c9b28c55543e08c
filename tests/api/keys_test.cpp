#include "tests/api/footage.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

TEST(LibrarySettings, GoByTheFlagsNames) {
    Engine engine;
    EXPECT_EQ(engine.get("preset"), "balanced");
    engine.set("preset", "fast");
    engine.set("range", "-4:27");
    engine.set("position", 0.3f);
    engine.set("views", 45);
    engine.set("subpixel", false);
    EXPECT_EQ(engine.get("matcher"), "local");
    EXPECT_EQ(engine.get("range"), "-4:27");
    EXPECT_EQ(engine.get("position"), "0.3");
    EXPECT_EQ(engine.get("views"), "45");
    EXPECT_EQ(engine.get("subpixel"), "false");
}

TEST(LibrarySettings, StayAsTheyWereAfterARefusal) {
    Engine engine;
    EXPECT_TRUE(fails([&] { engine.set("postion", 1); }, "the nearest is \"position\""));
    EXPECT_TRUE(fails([&] { engine.set("position", 9); }, "position 9: expected"));
    EXPECT_TRUE(fails([&] { engine.set("frames", "3:9"); }, "reading files"));
    EXPECT_EQ(engine.get("position"), "0.5");
    EXPECT_EQ(engine.get("frames"), Engine().get("frames"));
}

TEST(LibrarySettings, LoadAWholeFileOrNoneOfIt) {
    const ScratchFolder folder;
    write_file(folder / "good.toml", "position = 0.25\nframes = \"3:9\"\n");
    write_file(folder / "bad.toml", "position = 0.75\nviews = 999\n");
    Engine engine;
    engine.load_settings(folder / "good.toml");
    EXPECT_TRUE(fails([&] { engine.load_settings(folder / "bad.toml"); }, "bad.toml:2", Exception::Kind::failure));
    EXPECT_EQ(engine.get("position"), "0.25");
}

}  // namespace
}  // namespace midview
