// Scripts and settings files in users' hands spell out these names.
#include <gmock/gmock.h>

#include <algorithm>

#include "app/command.hpp"
#include "pipeline/settings.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

/// `words` are a flag and its choices.
void expect_known(const Parameters& options, const std::vector<std::string_view>& words) {
    const auto option = std::ranges::find_if(options.all(), [flag = words.front()](const Parameter& known) {
        return flag.starts_with("--") ? known.name == flag.substr(2) : known.letter == flag.back();
    });
    ASSERT_TRUE(option != options.all().end()) << "the flag is gone";
    for (std::size_t at = 1; at < words.size(); ++at) EXPECT_NO_THROW(option->assign(words[at])) << words[at];
}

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
