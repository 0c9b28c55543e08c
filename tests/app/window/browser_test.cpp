// Going from input to input in the window, and what the window remembers.
#include <gmock/gmock.h>

#include <csignal>
#include <span>
#include <thread>

#include "app/run_options.hpp"
#include "app/window/browser.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

class Browsing : public DesktopTest {
protected:
    /// Makes an album of a photograph, a pair of files, a damaged photograph, a note and another photograph.
    Browsing() {
        const auto render = [&](const char* name, const Words& options) {
            run_midview(Words{"render", "--preset", "fast", "-o", album / name} + kDemo + options);
        };
        render("a-fsbs.png", {"--display", "sbs"});
        render("b_L.png", {"--position", "0"});
        render("b_R.png", {"--position", "1"});
        write_file(album / "c.png", read_file(album / "b_L.png").substr(0, 40));
        write_file(album / "c.txt", "no photograph");
        render("d-fsbs.png", {"--display", "sbs", "--demo-size", "96x54"});
    }

    ScratchFolder album;
};

TEST_F(Browsing, PageKeysStepThroughTheFolderAndPastADamagedFile) {
    start({album / "", "--preset", "fast", "--position", "0.25"});
    EXPECT_THAT(title(), HasSubstr("a-fsbs.png"));
    press("Prior");
    wait_for_message("no photograph comes before");
    press("Next");
    wait_for_message("2 of 4: b");
    EXPECT_THAT(command_line(), HasSubstr(album / "b_L.png " + album / "b_R.png --preset fast --position 0.25"));
    press("Next");
    EXPECT_THAT(wait_for_message("error: "), HasSubstr("c.png"));
    press("Next");
    wait_for_title("d-fsbs.png");
    EXPECT_EQ(saved_picture().size(), (Size{96, 54}));
    press("Next");
    wait_for_message("no photograph comes after");
    xdotool({"key", "Prior", "Prior", "Prior"});
    wait_for_title("a-fsbs.png");
    EXPECT_THAT(UserState(state_folder()).recent(), ElementsAre(ElementsAre(album / "a-fsbs.png")));
}

TEST_F(Browsing, ADroppedFolderOpensItsFirstPhotograph) {
    Notices notices;
    Choices choices(RunOptions().settings, {}, notices);
    Player player({{"demo"}, Device::cpu(), open_source({"demo"}, {}, Device::cpu())}, choices, notices,
                  [](const Player::Switch&) {});
    UserState state("");
    Browser(player, choices, state, notices).open({album / ""});
    for (; player.opening(); std::this_thread::yield()) player.update(0, false, false);
    EXPECT_THAT(player.input_names(), ElementsAre(album / "a-fsbs.png"));
}

TEST_F(Browsing, ALaterRunOpensARecentInput) {
    start({album / "b_L.png", album / "b_R.png", "--preset", "fast"});
    choose_file("ctrl+o", album / "c.png");
    wait_for_message("error: ");
    choose_file("ctrl+o", album / "d-fsbs.png");
    wait_for_title("d-fsbs.png");
    EXPECT_EQ(stop(SIGTERM), 0);
    EXPECT_EQ(play({album / "a-fsbs.png", "--preset", "fast", "--quit-after", "1"}).exit_code, 0);

    start(kPausedDemo);
    press("Next");
    wait_for_message("lies in no folder");
    press("ctrl+2");
    wait_for_title("b_");
    EXPECT_THAT(command_line(), HasSubstr(album / "b_L.png " + album / "b_R.png"));
    EXPECT_EQ(UserState(state_folder()).recent().size(), 2u) << "the demo, a failure and an unattended run add none";
}

TEST_F(Browsing, OnlyTheFirstUseIsExplained) {
    std::filesystem::remove_all(state_folder());
    const auto picture_area = [&] {
        const Image<Rgb> window = saved_picture("shift+s");
        return make_image({440, 200}, [&](int x, int y) { return window(x, 110 + y); });
    };
    start(kPausedDemo);
    const Image<Rgb> first = picture_area();
    press("Escape");
    const Image<Rgb> dismissed = picture_area();
    EXPECT_LT(psnr(first, dismissed), 20);
    EXPECT_EQ(stop(SIGTERM), 0);
    start(kPausedDemo);
    EXPECT_TRUE(same_pixels(picture_area(), dismissed));
}

TEST(UserState, KeepsTheLatestInputsOfAllWindowsWhateverTheirNames) {
    const ScratchFolder folder;
    const UserState::Input odd = {"/a \"b\" \\ \n2 \xE9.png", "/right.png"};
    UserState first(folder / "state"), second(folder / "state");
    for (int number = 0; number < 20; ++number) first.add_recent({"/" + std::to_string(number)});
    second.add_recent(odd);
    first.add_recent({"/19"});
    const UserState later(folder / "state");
    ASSERT_EQ(later.recent().size(), UserState::kMostRecent);
    EXPECT_THAT(std::span(later.recent()).first(3), ElementsAre(ElementsAre("/19"), odd, ElementsAre("/18")));
    first.clear_recent();
    EXPECT_THAT(UserState(folder / "state").recent(), IsEmpty());
}

TEST(UserState, SurvivesADamagedListAndAFolderThatCannotBeMade) {
    const ScratchFolder folder;
    write_file(folder / "recent", "1 \"/whole\"\n2000000000 \"/cut");
    EXPECT_THAT(UserState(folder / "").recent(), ElementsAre(ElementsAre("/whole")));
    UserState homeless(folder / "recent/below a file");
    homeless.add_recent({"/one"});
    homeless.add_recent({"/two"});
    EXPECT_EQ(homeless.recent().size(), 2u);
}

}  // namespace
}  // namespace midview
