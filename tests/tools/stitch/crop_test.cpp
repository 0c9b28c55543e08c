#include "tools/stitch/crop.hpp"

#include "tests/support/images.hpp"

namespace midview {
namespace {

Rect largest_in(const std::vector<std::string>& rows) {
    return largest_opaque_rect(make_image({int(rows[0].size()), int(rows.size())},
                                          [&](int x, int y) { return rows[y][x] == '#' ? opaque({}) : Rgba{}; }));
}

TEST(LargestOpaqueRect, AvoidsRaggedEdgesAndHoles) {
    EXPECT_EQ(largest_in({"..##...", ".######", "#######", "##.###."}), (Rect{1, 1, 6, 2}));
    EXPECT_EQ(largest_in({"##", "##"}), (Rect{0, 0, 2, 2}));
    EXPECT_EQ(largest_in({".."}), Rect{});
}

}  // namespace
}  // namespace midview
