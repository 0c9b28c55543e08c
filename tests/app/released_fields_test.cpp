// Users' scripts read these fields and run these benchmarks.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <map>

#include "app/bench/bench.hpp"
#include "core/text.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using Json = nlohmann::json;

TEST(ReleasedFields, AllStillExist) {
    const ScratchFolder folder;
    const std::string demo = " demo --demo-size 240x136 --preset fast --frames 0:1 ";
    const auto json_of = [&](const std::string& words) {
        return Json::parse(run_shell(folder, "\"$MIDVIEW\" " + words + " --json").out);
    };
    for (const std::string position : {"0", "0.5", "1"})
        run_shell(folder, "\"$MIDVIEW\" render" + demo + "--position " + position + " -o at" + position + ".png");
    write_file(folder / "a.csv", read_file("tests/fixtures/trace-v1-release-1.1.csv"));
    const std::map<std::string, Json, std::less<>> outputs{
        {"bench", json_of("bench local --size 64x48 --disparities 8")},
        {"inspect", json_of("inspect" + demo)},
        {"cameras", json_of("inspect --cameras at0.png at0.5.png at1.png")},
        {"evaluate", json_of("evaluate" + demo)},
        {"trace", json_of("trace a.csv")}};

    const std::string list = read_file("tests/app/released_fields.txt");
    ASSERT_THAT(list, testing::HasSubstr("median_ms"));
    for (const std::string_view line : split(list, '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        const std::vector<std::string_view> words = split(line, ' ');
        const Json::json_pointer pointer(words[1] == "." ? "" : std::string(words[1]));
        const Json& object = outputs.at(std::string(words[0])).at(pointer);
        for (std::size_t at = 2; at < words.size(); ++at)
            EXPECT_TRUE(object.contains(words[at])) << words[at] << " in: " << line;
    }
}

TEST(ReleasedBenchRows, AllStillExist) {
    std::vector<std::string> names;
    for (const BenchRow& row : all_bench_rows()) names.push_back(row.name);
    EXPECT_THAT(names, testing::IsSupersetOf({"bp", "cut", "features", "frame-balanced", "frame-best", "frame-fast",
                                              "frame-lenticular", "frame-paper", "local", "paradigms", "rig", "sgm4",
                                              "sgm8", "stitch", "stream", "sweep", "track"}));
    // New in 1.1.
    EXPECT_THAT(names, testing::IsSupersetOf({"decode", "sgm4-both", "depth-convolutions", "depth-net", "frame-cameras",
                                              "frame-free", "frame-lenticular-best", "redraw", "stream-best",
                                              "view-convolutions", "view-net"}));
}

}  // namespace
}  // namespace midview
