#include "rig/arrangement.hpp"

#include "tests/support/eyes.hpp"

namespace midview {
namespace {

Arrangement guess_packed(const Eyes& eyes, Size step) {
    const Size eye = eyes.left.size();
    const auto packed = make_image({eye.width + step.width, eye.height + step.height}, [&](int x, int y) {
        return eyes.left.view().contains(x, y) ? eyes.left(x, y) : eyes.right(x - step.width, y - step.height);
    });
    return guess_arrangement(without_alpha(packed));
}

TEST(Arrangement, IsToldByContentWhateverTheShapeAndFlaws) {
    for (Size size : {Size{300, 140}, Size{150, 280}}) {
        Eyes eyes = bands(size, {-6, 3, 20});
        eyes.right = tinted(tilted(eyes.right, 5, 2), {0.8f, 0.7f, 0.9f});
        EXPECT_EQ(guess_packed(eyes, {size.width, 0}), Arrangement::side_by_side);
        EXPECT_EQ(guess_packed(eyes, {0, size.height}), Arrangement::top_bottom);
    }
}

TEST(Arrangement, AMirroredHalfIsAnEyeOnlyIfItShowsDepth) {
    const auto guess_mirrored = [](Eyes eyes) {
        eyes.right = remapped(eyes.right, [](Point p) { return Point{-p.x, p.y}; });
        return guess_packed(eyes, {300, 0});
    };
    EXPECT_EQ(guess_mirrored(bands({300, 200}, {-6, 3, 20})), Arrangement::side_by_side);
    EXPECT_NE(guess_mirrored(bands({300, 200}, {5})), Arrangement::side_by_side);
}

TEST(Arrangement, AnOrdinaryPictureIsFlat) {
    EXPECT_EQ(guess_arrangement(without_alpha(bands({401, 301}, {0}).left)), Arrangement::flat);
}

TEST(Arrangement, BlankAndTinyPicturesAreUndecided) {
    EXPECT_EQ(guess_arrangement(without_alpha(blank_eyes({400, 200}, 90).left)), Arrangement::undecided);
    for (Size size : {Size{1, 1}, Size{2, 2}, Size{24, 12}}) {
        EXPECT_EQ(guess_arrangement(without_alpha(bands(size, {0}).left)), Arrangement::undecided);
    }
}

}  // namespace
}  // namespace midview
