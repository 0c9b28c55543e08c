#include "tools/stitch/link.hpp"

#include <gmock/gmock.h>

namespace midview::stitching {
namespace {

using ::testing::ElementsAre;

Link link(int first, int second, int support) {
    return {first, second, 0, 0, {{}, support}};
}

TEST(Tree, StartsInTheMiddleOfTheLargestGroupAndTakesTheBestLinks) {
    const std::vector links{link(0, 1, 900), link(2, 4, 50), link(2, 3, 20), link(3, 4, 70)};
    const Tree tree = central_tree(links, std::vector<std::size_t>(6, 100));
    EXPECT_THAT(tree.photographs, ElementsAre(4, 3, 2));
    EXPECT_THAT(tree.links, ElementsAre(3, 1));
}

TEST(Tree, OfTwoTheLargerLeadsAndElseTheFirst) {
    const std::vector links{link(0, 1, 10)};
    EXPECT_THAT(central_tree(links, std::vector<std::size_t>{100, 200}).photographs, ElementsAre(1, 0));
    EXPECT_THAT(central_tree(links, std::vector<std::size_t>{100, 100}).photographs, ElementsAre(0, 1));
}

}  // namespace
}  // namespace midview::stitching
