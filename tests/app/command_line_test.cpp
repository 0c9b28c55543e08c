#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/cuda_detection.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

TEST(CommandLine, HelpListsTheCommandsAndTheirOptions) {
    EXPECT_THAT(run_midview({"--help"}).out, HasSubstr("render"));
    const Outcome help = run_midview({"render", "--help"});
    EXPECT_EQ(help.exit_code, 0);
    EXPECT_THAT(help.out, HasSubstr("--preset paper|fast|balanced|best"));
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

}  // namespace
}  // namespace midview
