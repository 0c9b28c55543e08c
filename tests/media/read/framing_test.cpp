#include <gmock/gmock.h>

#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using Kind = Projection::Kind;

constexpr Size kSquare{200, 200};

Rgb scene(int x, int y) {
    return without_alpha(colour_texture(x, y));
}

/// Returns a square eye that is black wherever `is_lit(u, v)` is false. Both run from -1 to 1.
template <class Shape>
Image<Rgb> outlined(Shape is_lit) {
    return make_image(kSquare, [&](int x, int y) {
        return is_lit((x + 0.5) / 100 - 1, (y + 0.5) / 100 - 1) ? Rgb{Grey(80 + scene(x, y).r / 2), 90, 60} : Rgb{};
    });
}

Image<Rgb> disc(double radius, double centre = 0) {
    return outlined([&](double u, double v) { return std::hypot(u - centre, v) < radius; });
}

class Framings : public testing::Test {
protected:
    RgbFrame read(const Image<Rgb>& picture, const std::string& name = "eyes_sbs.png") const {
        write_still(folder / name, picture);
        return std::move(read_frames({folder / name}, settings).at(0));
    }

    Projection projection_of(const Image<Rgb>& eye, const std::string& name = "eyes_sbs.png") const {
        return read(side_by_side(eye, eye), name).frame->projection;
    }

    const ScratchFolder folder;
    SourceSettings settings;
};

TEST(ProjectionFromName, KnowsTheUsualWords) {
    for (const char* name : {"a/Walk_VR180.mp4", "walk-180-sbs.mp4", "walk_LR_180.mp4", "walk_180x180_3dh.mp4"}) {
        EXPECT_EQ(projection_from_name(name).kind, Kind::equirectangular) << name;
    }
    for (const char* name : {"IMG_180.jpg", "vr180/walk_sbs.mp4", "walk_1800_sbs.mp4"}) {
        EXPECT_EQ(projection_from_name(name).kind, Kind::unknown) << name;
    }
    EXPECT_EQ(projection_from_name("walk_vr180_FISHEYE190.mp4"), (Projection{Kind::fisheye, -95, 95}));
}

TEST_F(Framings, EachFisheyesCircleIsMeasured) {
    const Image<Rgb> dark_rim = outlined([](double u, double v) { return std::hypot(u - 0.04, v) < 0.9 && v < 0.75; });
    for (const bool swap : {false, true}) {
        settings.swap_eyes = swap;
        const Projection projection = read(side_by_side(disc(0.9, -0.06), dark_rim)).frame->projection;
        ASSERT_EQ(projection.kind, Kind::fisheye);
        EXPECT_NEAR(projection.circles[swap].x, 0.47, 0.002);
        EXPECT_NEAR(projection.circles[!swap].x, 0.52, 0.002);
        EXPECT_NEAR(projection.circles[!swap].y, 0.5, 0.002);
        EXPECT_NEAR(projection.circles[!swap].radius_y, 0.45, 0.004);
    }
    EXPECT_NEAR(projection_of(disc(1.1)).circles[0].radius_x, 0.55, 0.006);
}

TEST_F(Framings, Vr180IsToldFromOtherDarkCorners) {
    const auto lens_of_160_degrees = [](double u, double v) { return std::cos(u * 1.57) * std::cos(v * 1.57) > 0.17; };
    EXPECT_EQ(projection_of(outlined(lens_of_160_degrees)).kind, Kind::equirectangular);

    const auto slide = [](double u, double v) {
        return std::hypot(std::max(std::abs(u) - 0.75, 0.0), std::max(std::abs(v) - 0.75, 0.0)) < 0.15;
    };
    for (const Image<Rgb>& eye : {outlined(slide), disc(2), disc(1.25), disc(0.7), disc(0)}) {
        EXPECT_EQ(projection_of(eye).kind, Kind::flat);
    }
}

TEST_F(Framings, BlackBarsAreNoImageCircle) {
    for (const double bow : {0.0, 0.01}) {  // A lens bends the edge of a matte a little.
        const auto within = [&](double along, double across) { return std::abs(across) < 0.825 - bow * along * along; };
        EXPECT_EQ(projection_of(outlined(within)).kind, Kind::flat);
        EXPECT_EQ(projection_of(outlined([&](double u, double v) { return within(v, u); })).kind, Kind::flat);
    }
}

TEST_F(Framings, TheOptionComesBeforeTheNameWhichNeedsSquareEyes) {
    EXPECT_EQ(projection_of(disc(2), "a_vr180_sbs.png").kind, Kind::equirectangular);
    EXPECT_EQ(projection_of(smooth_picture({160, 90}), "a_vr180_sbs.png").kind, Kind::flat);
    settings.projection = Kind::flat;
    EXPECT_EQ(projection_of(disc(0.9), "a_vr180_sbs.png").kind, Kind::flat);
    settings.projection = Kind::fisheye;
    const Projection stated = projection_of(smooth_picture({180, 90}));
    EXPECT_EQ(stated.kind, Kind::fisheye);
    EXPECT_EQ(stated.circles[1], (ImageCircle{0.5f, 0.5f, 0.25f, 0.5f}));
}

TEST_F(Framings, AFilmThatOpensWithBlackIsRecognisedAndNotStretched) {
    SKIP_WITHOUT_FFMPEG();
    write_still(folder / "eyes.png", side_by_side(disc(0.95), disc(0.95)));
    shell(folder, "ffmpeg -loop 1 -i eyes.png -vf fade=in:5:10 -frames:v 20 -pix_fmt yuv420p film_sbs.mp4");
    const std::vector<RgbFrame> frames = read_frames({folder / "film_sbs.mp4"});
    ASSERT_EQ(frames.size(), 20);
    EXPECT_EQ(frames[0].frame->projection.kind, Kind::fisheye);
    EXPECT_EQ(frames[0].frame->size, kSquare);
    EXPECT_NEAR(frames[1].frame->time, 0.04, 1e-3);
    settings.frames.first = 12;
    EXPECT_EQ(read_frames({folder / "film_sbs.mp4"}, settings).at(0).frame->projection, frames[0].frame->projection);
}

constexpr Size kPhotograph{150, 140};

/// Returns a card with two photographs, whose top left corners are at those columns of row 20.
Image<Rgb> card(Rgb mount, int left, int right) {
    return make_image({400, 200}, [&](int x, int y) {
        for (const int start : {left, right}) {
            const bool inside = x >= start && x < start + kPhotograph.width && y >= 20 && y < 20 + kPhotograph.height;
            if (inside) return scene(x - start + (start == right ? 1000 : 0), y - 20);
        }
        const bool lettering = y >= 170 && y < 176 && x > 220 && x < 340 && x % 3 == 0;
        return lettering ? Rgb{90, 90, 90} : mount;
    });
}

void expect_photographs(const RgbFrame& frame) {
    EXPECT_TRUE(same_pixels(frame.left, make_image(kPhotograph, scene)));
    EXPECT_TRUE(same_pixels(frame.right, make_image(kPhotograph, [](int x, int y) { return scene(x + 1000, y); })));
}

TEST_F(Framings, AMountOfAnyColourIsCropped) {
    for (const Rgb mount : {Rgb{255, 255, 255}, Rgb{235, 150, 20}, Rgb{120, 120, 120}, Rgb{}}) {
        expect_photographs(read(card(mount, 60, 210)));
        expect_photographs(read(card(mount, 25, 185)));
    }
    const Image<Rgb> crossed = card({250, 240, 200}, 215, 55);
    expect_photographs(read(crossed, "card_cross-eyed.png"));
    settings.crop_mount = false;
    EXPECT_EQ(read(crossed).frame->size, kSquare);
}

TEST_F(Framings, ACardIsFoundOnAScannersBackground) {
    const Image<Rgb> buff = card({220, 190, 130}, 50, 204);
    expect_photographs(read(make_image({470, 280}, [&](int x, int y) {
        return buff.view().contains(x - 10, y - 12) ? buff(x - 10, y - 12) : Rgb{255, 255, 255};
    })));
}

TEST_F(Framings, SeparateEyesLoseTheirOwnMounts) {
    const Image<Rgb> both = card({255, 255, 255}, 10, 240);
    write_still(folder / "left.png", both.view().crop({0, 0, 200, 200}));
    write_still(folder / "right.png", both.view().crop({200, 0, 200, 200}));
    expect_photographs(read_frames({folder / "left.png", folder / "right.png"}).at(0));
}

TEST_F(Framings, BlackBarsAndPlainBackgroundsAreNoMounts) {
    EXPECT_EQ(read(card({}, 25, 225)).frame->size, kSquare);
    const Image<Rgb> ball = make_image(kSquare, [](int x, int y) {
        return std::hypot(x - 100, y - 100) < 80 ? scene(x, y) : Rgb{255, 255, 255};
    });
    EXPECT_EQ(read(side_by_side(ball, ball)).frame->size, kSquare);
}

}  // namespace
}  // namespace midview
