#include "app/window/pictures/cut_out.hpp"

#include <gmock/gmock.h>
#include <opencv2/imgcodecs.hpp>

#include "media/formats/still.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using testing::HasSubstr;
using testing::Not;

// The scene is a disc before a wall of the same colours, between black bars. The window shows it at twice its size.
constexpr Size kFrame{320, 180};
constexpr int kBar = 20;
constexpr int kWallDisparity = 4;
constexpr int kDiscDisparity = 24;
constexpr int kRadius = 24;
constexpr Pixel kCentre{170, 80};  ///< The disc's centre in the left eye.

/// Returns how far a pixel of the view at that position lies outside the disc.
double beyond_disc(int x, int y, int position) {
    return std::hypot(x + position * kDiscDisparity - kCentre.x, y - kCentre.y) - kRadius;
}

Image<Rgb> eye(int position) {
    return make_image(kFrame, [&](int x, int y) {
        if (y < kBar || y >= kFrame.height - kBar) return Rgb{};
        const bool on_disc = beyond_disc(x, y, position) < 0;
        return without_alpha(colour_texture(x + position * (on_disc ? kDiscDisparity : kWallDisparity), y, on_disc));
    });
}

/// Returns the area in which `is_subject(x, y)` differs from the disc, as a share of the disc's. The rim does not
/// count.
template <class IsSubject>
double error_of(int position, IsSubject is_subject) {
    int wrong = 0;
    for (int y = kBar; y < kFrame.height - kBar; ++y) {
        for (int x = 0; x < kFrame.width; ++x) {
            const double beyond = beyond_disc(x, y, position);
            wrong += std::abs(beyond) > 2 && is_subject(x, y) != (beyond < 0);
        }
    }
    return wrong / (M_PI * kRadius * kRadius);
}

class CuttingOut : public DesktopTest {
protected:
    void start_at(int position, const Words& more = {}) {
        for (const int side : {0, 1}) write_still(folder / (side ? "right.png" : "left.png"), eye(side));
        start(Words{folder / "left.png", folder / "right.png", "--range", "0:31", "--preset", "balanced",
                    "--no-controls", "--position", std::to_string(position)} +
              more);
    }

    /// Drags a box around the disc, which the window shows at `middle` and at that scale.
    void drag_box(Pixel middle, double scale) {
        const int reach = int(scale * (kRadius + 8));
        press("x");
        drag({middle.x + reach, middle.y - reach}, {middle.x - reach, middle.y + reach});
    }

    void expect_to_save_the_disc() {
        press("shift+x");
        const cv::Mat_<cv::Vec4b> saved = cv::imread(wait_for_message("saved "), cv::IMREAD_UNCHANGED);
        ASSERT_EQ(saved.size(), cv::Size(kFrame.width, kFrame.height - 2 * kBar));
        EXPECT_LT(error_of(0, [&](int x, int y) { return saved(y - kBar, x)[3] > 0; }), 0.05);
    }
};

TEST_F(CuttingOut, ShowsTheSubjectFromAnyViewpointAndConvergesOnIt) {
    start_at(2);
    drag_box({2 * (kCentre.x - 2 * kDiscDisparity), 2 * kCentre.y}, 2);
    expect_to_save_the_disc();

    for (const int position : {1, 0}) {
        write_file(folder / "move.toml", "position = " + std::to_string(position));
        choose_file("ctrl+l", folder / "move.toml");
        wait_for_message("loaded ");
        const Image<Rgb> shown = saved_picture();
        const Image<Rgb> plain = eye(position);
        const auto as_it_was = [&](int x, int y) {
            return colour_distance(opaque(shown(x, y)), opaque(plain(x, y))) < 6;
        };
        EXPECT_LT(error_of(position, as_it_was), 0.1) << "at position " << position;
    }

    press("shift+c");
    EXPECT_NEAR(std::stod(wait_for_message("converged on a disparity of ")), kDiscDisparity, 0.5);
    EXPECT_THAT(command_line(), HasSubstr("--convergence"));
}

TEST_F(CuttingOut, FindsTheBoxUnderZoomPanAndConvergence) {
    start_at(0, {"--convergence", "40"});
    press("equal");  // Zooms to a scale of 3, about the centre.
    drag({300, 100}, {200, 130}, kRightButton);
    const int in_view = kCentre.x - 40 / 2;
    drag_box({320 + 3 * (in_view - kFrame.width / 2) - 100, 180 + 3 * (kCentre.y - kFrame.height / 2) + 30}, 3);
    expect_to_save_the_disc();
}

TEST_F(CuttingOut, ShiftDragPausesAndTheCutLastsUntilEscapeOrAnotherFrame) {
    start(kDemo + Words{"--preset", "paper", "--no-controls"});
    const auto shift_drag = [&] {
        const auto settled = [&] {
            press("c");  // With Shift held, this key answers with a message.
            return !wait_for_message("no cut-out").empty();
        };
        xdotool({"keydown", "shift"});
        settled();
        drag({200, 80}, {440, 330}, settled, settled);
        xdotool({"keyup", "shift"});
        settle();
    };
    shift_drag();
    EXPECT_THAT(title(), HasSubstr(", frame "));
    EXPECT_THAT(command_line(), Not(HasSubstr("--position")));
    const Image<Rgb> cut = saved_picture();
    press("Escape");
    EXPECT_LT(psnr(saved_picture(), cut), 20);

    shift_drag();
    EXPECT_TRUE(same_pixels(saved_picture(), cut));
    press("Right");
    wait_until([&] { return psnr(saved_picture(), cut) < 20; }, "the next frame to be whole");
}

TEST(BoxInLeftEye, HoldsTheNearerHalfOfWhatTheViewShows) {
    const auto map_with_subject = [](int width) {
        return make_image({200, 10},
                          [=](int x, int) { return Disparity((x >= 80 && x < 80 + width ? 20 : 4) * kSubpixels); });
    };
    const ViewBox seen{{55, 2, 50, 6}, 1};
    EXPECT_EQ(box_in_left_eye(seen, map_with_subject(40)), (Rect{75, 2, 50, 6}));
    EXPECT_EQ(box_in_left_eye(seen, map_with_subject(10)), (Rect{59, 2, 66, 6}));
    EXPECT_EQ(box_in_left_eye({seen.box, 0}, map_with_subject(10)), seen.box);
}

}  // namespace
}  // namespace midview
