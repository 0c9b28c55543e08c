#include "media/output_file.hpp"

#include <gmock/gmock.h>

#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(OutputFile, LeavesTheOldFileAloneUntilCommitted) {
    const ScratchFolder folder;
    write_file(folder / "a.txt", "old");
    OutputFile(folder / "a.txt").write("new");
    EXPECT_EQ(read_file(folder / "a.txt"), "old");
    EXPECT_THAT(folder.names(), ElementsAre("a.txt"));
    write_whole_file(folder / "a.txt", "new");
    EXPECT_EQ(read_file(folder / "a.txt"), "new");
}

TEST(OutputFile, APartialReplacesNothingAndDropsItsReserve) {
    const ScratchFolder folder;
    write_file(folder / "a.partial.mp4", "earlier");
    OutputFile file(folder / "a.mp4");
    file.reserve(5000);
    file.write("later");
    EXPECT_EQ(read_file(file.keep_as_partial()), "later");
    EXPECT_THAT(folder.names(), ElementsAre("a-2.partial.mp4", "a.partial.mp4"));
}

TEST(OutputFile, RefusesAnInputUnderAnyName) {
    const ScratchFolder folder;
    write_file(folder / "in003.png", "x");
    std::filesystem::create_symlink("in003.png", folder / "link.png");
    for (const char* output : {"in003.png", "./in003.png", "link.png", "in%03d.png"}) {
        EXPECT_THROW(check_output(folder / output, {folder / "in003.png"}), UsageError) << output;
    }
    EXPECT_THAT(failure_of([&] { check_output(folder / "no/a.png", {}); }), HasSubstr("folder does not exist"));
    check_output(folder / "out%03d.png", {folder / "in003.png"});
    EXPECT_THAT(folder.names(), ElementsAre("in003.png", "link.png"));
}

}  // namespace
}  // namespace midview
