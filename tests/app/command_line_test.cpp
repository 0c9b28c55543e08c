#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "app/command.hpp"
#include "app/command_line.hpp"
#include "app/help.hpp"
#include "core/cuda_detection.hpp"
#include "core/error.hpp"
#include "pipeline/settings.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

CommandCall call_of(std::string_view name, std::string_view line) {
    const CommandInfo& command = *find_command(name);
    const std::vector<std::string_view> words = split(line, ' ');
    return parse_call(command, DeclaredCommand(command).options, Arguments(words.begin(), words.end()));
}

auto refused_with(const std::string& words) {
    return ThrowsMessage<UsageError>(HasSubstr(words));
}

TEST(CommandCall, AListBeforeTheArgumentsLeavesThemAlone) {
    struct Case {
        std::string_view command, line, option, value;
        Arguments arguments;
    };
    for (const Case& typed : std::vector<Case>{
             {"play", "--calibration rig.yml film.mkv", "calibration", "rig.yml", {"film.mkv"}},
             {"play", "--calibration=rig.yml camera:0 camera:2", "calibration", "rig.yml", {"camera:0", "camera:2"}},
             {"render",
              "--calibration a.yml b.YML l.png r.png -o v.png",
              "calibration",
              "a.yml\nb.YML",
              {"l.png", "r.png"}},
             {"render", "film.mkv --calibration a.yml b.xml", "calibration", "a.yml\nb.xml", {"film.mkv"}},
             {"play", "--calibration a.yml --calibration b.xml", "calibration", "a.yml\nb.xml", {}},
             {"render", "--disparity map.png -- sbs.png", "disparity", "map.png", {"sbs.png"}},
             {"bench", "--input l.png r.jpg sgm4", "input", "l.png\nr.jpg", {"sgm4"}},
             {"cut", "--foreground 1,2,3,4 5,6 photo.jpg", "foreground", "1,2,3,4\n5,6", {"photo.jpg"}}}) {
        const CommandCall call = call_of(typed.command, typed.line);
        EXPECT_EQ(call.values.at(std::string(typed.option)), typed.value) << typed.line;
        EXPECT_EQ(call.arguments, typed.arguments) << typed.line;
    }
    EXPECT_THAT([] { call_of("render", "--disparity map.png sbs.png"); }, refused_with("--disparity took all"));
}

TEST(CommandCall, TheLastValueWinsAndEverySwitchTurnsOff) {
    const CommandCall call =
        call_of("play", "--range 0:9 --range -8:20 --sweep --no-sweep --paused --loop=false -- -a.png");
    EXPECT_EQ(call.values, (std::map<std::string, std::string>{
                               {"range", "-8:20"}, {"sweep", "false"}, {"paused", "true"}, {"loop", "false"}}));
    EXPECT_THAT(call.arguments, ElementsAre("-a.png"));
}

TEST(CommandCall, AMistakeIsNamedWithItsRemedy) {
    EXPECT_THAT([] { call_of("play", "--postion=0.3"); },
                refused_with("no option --postion; the nearest is --position"));
    EXPECT_THAT([] { call_of("devices", "--all"); }, refused_with("no option --all; see"));
    EXPECT_THAT([] { call_of("play", "--position"); }, refused_with("--position needs a value"));
    EXPECT_THAT([] { call_of("render", "a b c"); },
                refused_with("too many arguments; the form is `midview render INPUT"));
}

using testing::HasSubstr;

TEST(CommandLine, HelpListsTheCommandsAndTheirOptions) {
    EXPECT_THAT(run_midview({"--help"}).out, HasSubstr("render"));
    const Outcome help = run_midview({"render", "--help"});
    EXPECT_EQ(help.exit_code, 0);
    EXPECT_THAT(help.out, HasSubstr("--preset paper|fast|balanced|best|auto"));
    EXPECT_EQ(run_midview({"help", "render"}).out, help.out);
}

TEST(CommandLine, AMistypedCommandIsNotTakenForAnInput) {
    const Outcome outcome = run_midview({"rendr", "demo"});
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("the nearest command is render"));
}

TEST(CommandLine, AWrongCallExitsWithTwoAndNamesTheOption) {
    const ScratchFolder folder;
    for (const std::vector<std::string>& wrong : std::vector<std::vector<std::string>>{
             {"--position", "nan"}, {"--range", "9:3"}, {"--range", "0:1024"}, {"--p1", "90"}, {"--no-such-option"}}) {
        std::vector<std::string> words{"render", "demo", "-o", folder / "out.png"};
        words.insert(words.end(), wrong.begin(), wrong.end());
        const Outcome outcome = run_midview(words);
        EXPECT_EQ(outcome.exit_code, 2) << outcome.err;
        EXPECT_THAT(outcome.err, HasSubstr(wrong.front()));
    }
    EXPECT_TRUE(folder.names().empty());
}

TEST(CommandLine, FlagsAdjustAPresetInEitherOrder) {
    const ScratchFolder folder;
    const auto map_with = [&](const std::string& name, std::vector<std::string> options) {
        options.insert(options.begin(), {"disparity", "demo", "--demo-size", "160x90", "--frames", "0:1", "--range",
                                         "-8:20", "-o", folder / name});
        const Outcome outcome = run_midview(options);
        EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
        return read_file(folder / name);
    };
    const std::string adjusted = map_with("a.pfm", {"--no-subpixel", "--preset", "fast"});
    EXPECT_EQ(adjusted, map_with("b.pfm", {"--preset", "fast", "--no-subpixel"}));
    EXPECT_NE(adjusted, map_with("c.pfm", {"--preset", "fast"}));
}

TEST(CommandLine, AFlagWithoutAnEffectDrawsOneWarning) {
    const ScratchFolder folder;
    const auto messages = [&](const std::string& arguments) {
        const Outcome outcome = run_shell(folder, "\"$MIDVIEW\" " + arguments);
        EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
        return outcome.err;
    };
    messages("render demo --demo-size 48x32 --preset fast --display sbs -o a-fsbs.png");
    const std::string render = "render a-fsbs.png --preset fast -o b.png ";
    struct Case {
        std::string flag, idle, acting;
    };
    for (const auto& [flag, idle, acting] :
         std::vector<Case>{{"--p2 60", "", "--matcher sgm"},
                           {"--local-truncation 9", "", "--cost grey"},
                           {"--sweep", "", "--frames 0:1 -o %d.png"},
                           {"--glasses amber-blue", "--display sbs", "--display anaglyph"},
                           {"--depth-strength 2", "", "--display sbs"},
                           {"--quality 50", "", "-o b.jpg"},
                           {"--look 10,0", "", "--input-projection vr180"},
                           {"--peak-area 9", "--preset paper", ""},
                           {"--median-radius 2", "--refinement learned", "--preset best --synthesis quick"}}) {
        const std::string warning = "warning: " + flag.substr(0, flag.find(' ')) + " has no effect without ";
        const std::string said = messages(render + flag + " " + idle);
        EXPECT_THAT(said, HasSubstr(warning));
        EXPECT_EQ(said.find(warning), said.rfind(warning));
        EXPECT_THAT(messages(render + flag + " " + acting), testing::Not(HasSubstr("no effect")));
    }
    EXPECT_THAT(messages(render + "--camera-rate 9 --steadiness 1"),
                testing::AllOf(HasSubstr("without a camera"), HasSubstr("--steadiness has no effect")));
    EXPECT_THAT(messages(render + "--sync 1 --sequence-rate 5"),
                testing::AllOf(HasSubstr("a track for each eye"), HasSubstr("--sequence-rate has no effect")));
    EXPECT_THAT(messages("render demo --demo-size 48x32 --preset fast --no-parallax-tag -o b.png"),
                HasSubstr("--parallax-tag has no effect"));
    EXPECT_THAT(messages("disparity a-fsbs.png --preset fast --position 1 -o a.pfm"), HasSubstr("--position has no"));
}

TEST(CommandLine, ANameReachesNeitherStreamWithItsControlCharacters) {
    const ScratchFolder folder;
    const std::string name = folder / "holiday\x1B[31m\u009B1m\x7F\r\a";
    const std::string picture = name + "-fsbs.png", trace = name + ".csv";
    for (const std::vector<std::string>& words :
         std::vector<std::vector<std::string>>{{"render", "demo", "--demo-size", "48x32", "--preset", "fast",
                                                "--display", "sbs", "--trace", trace, "-o", picture},
                                               {"inspect", picture},
                                               {"inspect", picture, "--json"},
                                               {"trace", trace, trace},
                                               {"render", name + ".jpg", "-o", picture},
                                               {"render", picture, "--display", name}}) {
        const Outcome outcome = run_midview(words);
        const std::string said = outcome.out + outcome.err;
        EXPECT_THAT(said, HasSubstr("holiday"));
        for (const char* control : {"\x1B", "\u009B", "\x7F", "\r", "\a"})
            EXPECT_EQ(said.find(control), said.npos) << words[0];
    }
}

TEST(CommandLine, ANamedBackEndNeverFallsBack) {
    const bool has_card = !detect_cuda().cards.empty();
    const Outcome outcome = run_midview({"bench", "local", "--backend", "cuda", "--device", "63"});
    EXPECT_EQ(outcome.exit_code, has_card ? 2 : 1);
    EXPECT_THAT(outcome.err, HasSubstr(has_card ? "--device 63" : "CUDA is not available"));
}

TEST(Devices, SaysWhatWouldRun) {
    const Outcome outcome = run_midview({"devices"});
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_THAT(outcome.out,
                HasSubstr(detect_cuda().cards.empty() ? detect_cuda().obstacle : detect_cuda().cards[0].name));
}

TEST(Bench, PrintsItsRowsAsJson) {
    const Outcome outcome =
        run_midview({"bench", "sgm8", "frame-paper", "--size", "64x48", "--disparities", "9", "--json"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    const auto rows = nlohmann::json::parse(outcome.out);
    ASSERT_EQ(rows.size(), 2u);
    EXPECT_EQ(rows[1]["name"], "frame-paper");
    EXPECT_EQ(rows[0]["width"], 64);
    EXPECT_EQ(rows[0]["disparities"], 9);
    EXPECT_GE(rows[0]["p99_ms"], rows[0]["median_ms"]);
    EXPECT_EQ(run_midview({"bench", "no-such-row"}).exit_code, 2);
}

using testing::ElementsAre;

TEST(Help, StatesAnOptionsFormLimitsAndDefault) {
    float period = 4;
    int side = 5;
    bool loop = true;
    Size size;
    std::vector<std::string> files;
    Parameters options;
    options.number("period", period, {0.1, 60}, "s", "How long");
    options.number("side", side, {3, 7, 2}, "", "How wide");
    options.flag("loop", loop, "Go round");
    options.size("size", size, {0, 99}, "How large");
    options.list("output", files, "FILE", "Where").letter = 'o';

    std::vector<std::string> entries;
    for (const Parameter& option : options.all()) entries.push_back(flag_form(option) + ": " + describe(option));
    EXPECT_THAT(entries, ElementsAre("--period X: How long [0.1 to 60 s; default 4]",
                                     "--side N: How wide [3 to 7 in steps of 2; default 5]",
                                     "--[no-]loop: Go round [default on]", "--size WxH: How large",
                                     "-o, --output FILE...: Where"));
}

TEST(Help, GivesEachFormOfACallItsOwnLine) {
    CommandInfo command = *find_command("render");
    command.arguments = "(A | B) C | CLIP";
    EXPECT_THAT(usage_lines(command),
                ElementsAre("midview render (A | B) C [OPTIONS]", "midview render CLIP [OPTIONS]"));
    EXPECT_THAT(usage_lines(*find_command("devices")), ElementsAre("midview devices"));
}

TEST(Help, NamesEveryOptionAndFitsItsWidth) {
    constexpr std::size_t kWidth = 100;
    for (const CommandInfo& command : all_commands()) {
        const std::string text = command_help(command, kWidth);
        for (const std::string_view line : split(text, '\n')) EXPECT_LE(line.size(), kWidth) << line;
        const DeclaredCommand declared(command);
        for (const Parameter& option : declared.options.all()) {
            EXPECT_THAT(text, testing::HasSubstr(flag_form(option)));
            EXPECT_FALSE(option.help.empty()) << option.name;
        }
    }
}

/// Expects that a flag exists and accepts its choices. `words` holds the flag, then the choices.
void expect_known(const Parameters& options, const std::vector<std::string_view>& words) {
    const auto option = std::ranges::find_if(options.all(), [flag = words.front()](const Parameter& known) {
        return flag.starts_with("--") ? known.name == flag.substr(2) : known.letter == flag.back();
    });
    ASSERT_TRUE(option != options.all().end()) << "the flag is gone";
    for (std::size_t at = 1; at < words.size(); ++at) EXPECT_NO_THROW(option->assign(words[at])) << words[at];
}

// Users' scripts and settings files spell out these names.
TEST(ReleasedNames, AllStillExist) {
    const std::string list = read_file("tests/app/released_names.txt");
    ASSERT_THAT(list, testing::HasSubstr("--position"));
    for (const std::string_view line : split(list, '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        const std::vector<std::string_view> words = split(line, ' ');
        for (const std::string_view owner : split(words.front(), ',')) {
            SCOPED_TRACE(testing::Message() << owner << " in: " << line);
            if (owner == "settings") {
                Settings settings;
                Parameters keys;
                settings.declare(keys);
                expect_known(keys, {words.begin() + 1, words.end()});
                continue;
            }
            const CommandInfo* command = find_command(owner);
            ASSERT_TRUE(command) << "the command is gone";
            if (words.size() > 1) expect_known(DeclaredCommand(*command).options, {words.begin() + 1, words.end()});
        }
    }
}

}  // namespace
}  // namespace midview
