#include "rig/calibration/file_pairs.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using Names = std::vector<std::string>;
using Pairs = std::vector<Names>;

TEST(FilePairs, AMissingPictureSpoilsOnlyItsOwnPair) {
    const FilePairs files = pair_files({"cam0/1.png", "cam0/10.png", "cam0/2.png"}, {"cam1/002.png", "cam1/010.png"});
    EXPECT_EQ(files.pairs, (Pairs{{"cam0/2.png", "cam1/002.png"}, {"cam0/10.png", "cam1/010.png"}}));
    EXPECT_EQ(files.unpaired, Names{"cam0/1.png"});
}

TEST(FilePairs, NamesWithoutSharedNumbersArePairedInOrder) {
    EXPECT_EQ(pair_files({"L41", "L42"}, {"R07", "R08"}).pairs, (Pairs{{"L41", "R07"}, {"L42", "R08"}}));
    EXPECT_EQ(pair_files({"far-l", "near-l"}, {"far-r", "near-r"}).pairs,
              (Pairs{{"far-l", "far-r"}, {"near-l", "near-r"}}));
    EXPECT_THROW(pair_files({"far-l", "near-l"}, {"far-r"}), Error);
}

TEST(FilePairs, PatternsExpandToSortedFiles) {
    const ScratchFolder folder;
    for (const char* name : {"l2.png", "l1.png", "r[1].png"}) write_file(folder / name, "");
    EXPECT_EQ(expand_pattern(folder / "l*.png"), (Names{folder / "l1.png", folder / "l2.png"}));
    EXPECT_EQ(expand_pattern(folder / "r[1].png"), Names{folder / "r[1].png"});
    EXPECT_THROW(expand_pattern(folder / "x*"), Error);
}

}  // namespace
}  // namespace midview
