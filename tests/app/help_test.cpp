#include "app/help.hpp"

#include <gmock/gmock.h>

namespace midview {
namespace {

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

}  // namespace
}  // namespace midview
