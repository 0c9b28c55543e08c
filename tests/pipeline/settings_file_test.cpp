#include "pipeline/settings_file.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "pipeline/settings.hpp"
#include "tests/support/comma_locale.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class SettingsFile : public testing::Test {
protected:
    SettingsFile() { settings.declare(parameters); }

    Settings load(const std::string& contents, Preset before = Preset::balanced) const {
        write_file(path, contents);
        Settings loaded;
        loaded.apply(before);
        Parameters declared;
        loaded.declare(declared);
        load_settings(path, declared);
        return loaded;
    }

    void expect_refusal(const std::string& contents, const std::string& line, const std::string& cause) const {
        EXPECT_THAT([&] { load(contents); }, ThrowsMessage<Error>(AllOf(HasSubstr(path + line), HasSubstr(cause))));
    }

    std::string command_line(const std::vector<std::string>& words) const {
        Settings usual;
        Parameters defaults;
        usual.declare(defaults);
        return settings_as_command_line(words, parameters, defaults);
    }

    void set(const char* name, const char* value) const { parameters.find(name)->assign(value); }

    ScratchFolder folder;
    std::string path = folder / "settings.toml";
    Settings settings;
    Parameters parameters;
};

TEST_F(SettingsFile, EveryPresetComesBackWithItsAdjustments) {
    for (const std::string& preset : parameters.find("preset")->choices) {
        set("preset", preset.c_str());
        set("position", "0.1");
        set("range", "-12:40");
        set("subpixel", "false");
        set("panel", "C:\\it's \"here\"\t# \xC3\xA9.json");
        set("disparity", "a, b.pfm\nc.pfm");
        EXPECT_TRUE(load(settings_as_toml(parameters)) == settings) << preset;
    }
}

TEST_F(SettingsFile, AFileOfTheFirstReleaseIsReadWhole) {
    const std::string stored = read_file("tests/fixtures/settings-v1.toml");
    const std::string usual = settings_as_toml(parameters);
    settings = load(stored);
    const std::string loaded = settings_as_toml(parameters);
    int keys = 0;
    for (const std::string_view line : split(stored, '\n')) {
        if (line.empty() || line.starts_with('#') || line.starts_with("format-version")) continue;
        EXPECT_THAT(loaded, HasSubstr(fmt::format("\n{}\n", line)));
        EXPECT_THAT(usual, Not(HasSubstr(fmt::format("\n{}\n", line))));
        ++keys;
    }
    EXPECT_EQ(keys, 74);
    // Text alone would not show the parts of a value changing places.
    EXPECT_EQ(settings.source.frames, (FrameRange{12, 340}));
    EXPECT_EQ(settings.render.display.overrides.quilt_grid, (Size{9, 5}));
    EXPECT_EQ(settings.rig.bars, (Bars{138, 136, 4, 2}));
    EXPECT_EQ(settings.stereo.local.window, (Size{7, 9}));
}

TEST_F(SettingsFile, AFileOfTheFirstReleaseKeepsTheRules) {
    const auto on_a_card = [&](const std::string& contents) {
        return with_chosen_preset(load(contents, Preset::automatic), {.on_cuda = true});
    };
    for (const std::string& best :
         {read_file("tests/fixtures/settings-v1-best.toml"), std::string("preset = 'best'")}) {
        EXPECT_EQ(on_a_card(best).stereo.refine, (RefineSettings{.fill_directions = 16}));
        EXPECT_EQ(on_a_card(best).render.synthesis, Synthesis::thorough);
    }
    EXPECT_FALSE(uses_networks(on_a_card(read_file("tests/fixtures/settings-v1.toml"))));
    settings.render.position = 0.25f;
    EXPECT_TRUE(on_a_card(read_file("tests/fixtures/settings-v1-no-preset.toml")) == settings);
}

TEST_F(SettingsFile, AFileThatIsPlainlyNewerAllowsTheNetworks) {
    for (const char* contents : {"preset = 'auto'", "refinement = 'learned'", "format-version = 2\nposition = 1",
                                 "format-version = 2\npreset = 'best'"}) {
        const Settings chosen = with_chosen_preset(load(contents, Preset::automatic), {.on_cuda = true});
        EXPECT_EQ(chosen.stereo.refine.kind, Refinement::learned) << contents;
    }
    EXPECT_TRUE(uses_networks(load("position = 1", Preset::best))) << "the file leaves the preset alone";
}

TEST_F(SettingsFile, AFileThatWasSavedUnderAutoReopensAsAuto) {
    std::string stored = read_file("tests/fixtures/settings-v2.toml");
    EXPECT_EQ(load(stored).preset, Preset::automatic);
    EXPECT_EQ(choose_preset(load(stored), {.on_cuda = true}).preset, Preset::best);
    EXPECT_FALSE(uses_networks(resolve(load(stored))));

    stored.replace(stored.find("peak-area = 80"), 14, "peak-area = 40");
    EXPECT_EQ(choose_preset(load(stored), {.on_cuda = true}).preset, Preset::balanced);
}

TEST_F(SettingsFile, AFileOfTheSecondReleaseKeepsItsNewKeys) {
    settings = load(read_file("tests/fixtures/settings-v2-release-1.1.toml"));
    const std::pair<const char*, const char*> saved[] = {
        {"preset", "best"},     {"viewpoint", "0.25,0.5,1"}, {"sweep-path", "circle"},    {"pan", "0.5"},
        {"tilt", "-0.5"},       {"edges", "crop"},           {"parallax-tag", "false"},   {"flip", "off"},
        {"look", "10,5,90"},    {"mount", "keep"},           {"sample-bits", "12"},       {"sync", "3"},
        {"deinterlace", "off"}, {"depth-near", "dark"},      {"input-projection", "flat"}};
    for (const auto& [key, value] : saved) EXPECT_EQ(parameters.find(key)->text(), value) << key;
}

TEST_F(SettingsFile, AChoiceMayBeInCapitals) {
    EXPECT_EQ(load("preset = 'FAST'\nmatcher = 'Sgm'"), load("preset = 'fast'\nmatcher = 'sgm'"));
}

TEST_F(SettingsFile, ThePresetIsAppliedFirstWhereverItStands) {
    set("preset", "paper");
    set("matcher", "sgm");
    EXPECT_TRUE(load("matcher = 'sgm'\npreset = 'paper'\n") == settings);
}

TEST_F(SettingsFile, TakesWhatPeopleType) {
    set("position", "1");
    set("swap-eyes", "true");
    set("occlusion-threshold", "30");
    EXPECT_TRUE(load("\xEF\xBB\xBFposition = 1\r\n[Input]\r\nswap_eyes = true\r\nocclusion-threshold = 30.0") ==
                settings);
}

TEST_F(SettingsFile, TheLocaleOfTheProcessChangesNothing) {
    set("position", "0.25");
    set("align", "1.5:0.25");
    set("volume-limit", "12345");
    const std::string text = settings_as_toml(parameters), line = command_line({"midview"});
    const CommaLocale locale;
    if (!locale.active()) GTEST_SKIP() << "localedef cannot make a locale";
    EXPECT_EQ(settings_as_toml(parameters), text);
    EXPECT_EQ(command_line({"midview"}), line);
    EXPECT_TRUE(load(text) == settings);
}

TEST_F(SettingsFile, TheDeepestTablesThatFitAreRead) {
    std::string text;
    while (text.size() < 32'700) text += "a.";
    EXPECT_TRUE(load(text + "sweep = true").render.sweep);
}

TEST_F(SettingsFile, NamesTheLineAndTheCause) {
    expect_refusal("\npositoin = 1", ":2:", "the nearest is \"position\"");
    expect_refusal("\n\nposition = nan", ":3:", "expected a number from -1 to 2");
    expect_refusal("position = [1]", ":1:", "expected one number");
    expect_refusal("POSITION = 1", ":1:", "the nearest is \"position\"");
    expect_refusal("format-verson = 1", ":1:", "the nearest is \"format-version\"");
    expect_refusal("position = {}", ":1:", "expected one number");
    expect_refusal("preset = fast", ":1:", "needs \"quotes\"");
    expect_refusal("range = 0:63", ":1:", "needs \"quotes\"");
    expect_refusal("\r\nposition = 0,25\r\n", ":2:", "not a comma");
    expect_refusal("position = '0,25'", ":1:", "with a point");
    expect_refusal(R"(panel = "C:\Users\visual.json")", ":1:", "single quotes");
    expect_refusal("preset\xC2\xA0= 'fast'", ":1:", "no-break space");
    expect_refusal("p1 =\u00A0 12", ":1:", "no-break space");
    expect_refusal("preset = \u201Cfast\u201D", ":1:", "straight quotes");
    expect_refusal("position: 1", ":1:", "name = value");
    expect_refusal("format-version = '1'", ":1:", "unquoted");
    expect_refusal("[a]\nformat_version = 3", ":2:", "a newer one");
    expect_refusal(std::string("\xFF\xFEp\0", 4), "", "not UTF-8");
    expect_refusal("swap-eyes = true\nswap_eyes = false", ":", "set twice");
    expect_refusal("novelty = 1\nformat-version = 3", ":2:", "a newer one");
    expect_refusal(std::string(2 << 20, '#'), "", "32 KiB");
}

TEST_F(SettingsFile, WillNotWriteWhatItCouldNotRead) {
    set("panel", "latin\xE9.json");
    EXPECT_THAT([&] { settings_as_toml(parameters); }, ThrowsMessage<Error>(HasSubstr("panel")));
}

TEST_F(SettingsFile, ACommandLineHoldsOnlyWhatThePresetDoesNotGive) {
    set("preset", "paper");
    set("range", "-4:20");
    set("sweep", "true");
    EXPECT_EQ(command_line({"midview"}), "midview --preset paper --sweep --range=-4:20");
}

TEST_F(SettingsFile, ACommandLineNamesAMethodOnlyWhereAnOptionDoesNotImplyIt) {
    set("peak-area", "9");
    set("refinement", "learned");
    EXPECT_EQ(command_line({"midview"}), "midview --peak-area 9 --refinement learned");
    set("preset", "best");
    set("peak-area", "9");
    EXPECT_EQ(command_line({"midview"}), "midview --preset best --peak-area 9");
}

TEST_F(SettingsFile, AShellTakesACommandLinesTextsAsTheyAre) {
    for (const std::string ending : {"", "\n1", "\xE9"}) {
        const std::string awkward = "it's $(echo a) `echo b` \"c\" \\ * ~.png" + ending;
        settings.render.display.panel = awkward;
        const std::string line = command_line({"printf", "[%s]", ""});
        EXPECT_EQ(printable(line), line);
        EXPECT_EQ(run_program({"bash", "-c", line}).out, "[][--panel][" + awkward + "]");
    }
}

}  // namespace
}  // namespace midview
