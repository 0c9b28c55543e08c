// Replays the fuzzer's seeds and findings. Files named "bad-*" must be refused, and all others accepted.
#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using FuzzCorpus = testing::TestWithParam<std::size_t>;

TEST_P(FuzzCorpus, EachFileIsAcceptedOrRefusedAsItsNameSays) {
    const FuzzTarget& target = fuzz_targets()[GetParam()];
    int accepted = 0;
    for (const auto& file : std::filesystem::directory_iterator("tests/fuzz/corpus/" + std::string(target.name))) {
        SCOPED_TRACE(file.path().string());
        const bool good = !file.path().filename().string().starts_with("bad-");
        EXPECT_EQ(target.accepts(read_file(file.path())), good);
        accepted += good;
    }
    EXPECT_GT(accepted, 0) << "the fuzzer needs a good file to start from";
}

INSTANTIATE_TEST_SUITE_P(, FuzzCorpus, testing::Range<std::size_t>(0, fuzz_targets().size()),
                         [](const auto& index) { return std::string(fuzz_targets()[index.param].name); });

}  // namespace
}  // namespace midview
