#include "app/command_call.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"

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

}  // namespace
}  // namespace midview
