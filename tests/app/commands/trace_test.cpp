#include <gmock/gmock.h>

#include "tests/support/files.hpp"

namespace midview {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST(TraceCommand, PrintsPercentilesAndComparesTwoRuns) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", "trace version,frame ms,CUDA/match ms\n1,4,1\n1,4,2\n1,4,6\n");
    write_file(folder / "b.csv", "trace version,frame ms,GL/warp ms\n1,5,1\n");
    EXPECT_THAT(run_midview({"trace", folder / "a.csv"}).out,
                ContainsRegex("CUDA/match ms +3 +3.000 +2.000 +6.000 +6.000 +6.000"));
    const std::string comparison = run_midview({"trace", folder / "a.csv", folder / "b.csv"}).out;
    EXPECT_THAT(comparison, ContainsRegex("frame ms +4.000 +5.000 +\\+25.0%"));
    EXPECT_THAT(comparison, ContainsRegex("GL/warp ms +- +1.000 +-"));
}

TEST(TraceCommand, NamesAFileThatItCannotRead) {
    const Outcome outcome = run_midview({"trace", "no-such-trace.json"});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("no-such-trace.json: No such file"));
}

}  // namespace
}  // namespace midview
