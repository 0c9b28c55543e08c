#include "media/uploader.hpp"

#include <cmath>

#include "media/formats/colour_conversion.hpp"
#include "media/formats/packing.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

class Upload : public OnEachDevice {
protected:
    RgbFrame split_and_show(Image<Rgb> packed, Layout layout, double pixel_aspect = 1) const {
        const Raster raster(std::move(packed));
        return to_rgb_frame(std::make_shared<DecodedFrame>(split({raster, {raster.size}, pixel_aspect}, layout)),
                            device);
    }
};

/// Noise in every plane.
Raster yuv_raster(Size size, const YuvCoding& coding) {
    const int bytes = coding.bits > 8 ? 2 : 1, pitch = 4 * size.width + 4;
    const auto storage = std::make_shared<Image<Grey>>(make_image({pitch, 3 * size.height}, [&](int x, int y) {
        return Grey(grey_texture(x, y) & (coding.bits == 10 && x % 2 ? 3 : 255));
    }));
    const Size chroma{ceil_div(size.width, 1 << coding.chroma_shift_x),
                      ceil_div(size.height, 1 << coding.chroma_shift_y)};
    Raster raster;
    raster.size = size;
    raster.yuv = coding;
    raster.owner = storage;
    raster.planes[0] = storage->view().crop({0, 0, size.width * bytes, size.height});
    const int chroma_bytes = chroma.width * bytes * (coding.interleaved_chroma ? 2 : 1);
    for (int plane = 1; plane < (coding.interleaved_chroma ? 2 : 3); ++plane) {
        raster.planes[plane] = storage->view().crop({0, plane * size.height, chroma_bytes, chroma.height});
    }
    return raster;
}

TEST_P(Upload, FullSizeEyesAreExact) {
    const Image<Rgb> left = smooth_picture({33, 17}, 0), right = smooth_picture({33, 17}, 1);
    const RgbFrame shown = split_and_show(side_by_side(left, right), Layout::sbs);
    EXPECT_TRUE(same_pixels(shown.left, left));
    EXPECT_TRUE(same_pixels(shown.right, right));
}

TEST_P(Upload, InterleavedEyesReturnToTheirOwnRowsAndColumns) {
    const Image<Rgb> eyes[] = {smooth_picture({64, 48}, 0), smooth_picture({64, 48}, 1)};
    for (const Layout layout : {Layout::rows, Layout::columns}) {
        const auto eye_at = [&](int x, int y) { return (layout == Layout::rows ? y : x) % 2; };
        const auto weave = [&](const Image<Rgb>& first, const Image<Rgb>& second) {
            return make_image({64, 48}, [&](int x, int y) { return eye_at(x, y) ? second(x, y) : first(x, y); });
        };
        const RgbFrame shown = split_and_show(weave(eyes[0], eyes[1]), layout);
        EXPECT_TRUE(same_pixels(weave(shown.left, shown.right), weave(eyes[0], eyes[1])));
        EXPECT_GT(psnr(shown.left, eyes[0]), 45);
        EXPECT_GT(psnr(shown.right, eyes[1]), 45);
    }
}

TEST_P(Upload, SqueezedEyesKeepACircleRound) {
    const auto disc = [](Size stored) {
        return [=](int x, int y) {
            const double across = (x % stored.width + 0.5) / stored.width - 0.5;
            const double down = (y % stored.height + 0.5) / stored.height - 0.5;
            const Grey level = Grey(255 * std::exp(-20 * (across * across + down * down)));
            return Rgb{level, level, level};
        };
    };
    const Image<Rgb> round = make_image({60, 60}, disc({60, 60}));
    for (const RgbFrame& shown : {split_and_show(make_image({60, 60}, disc({30, 60})), Layout::half_sbs),
                                  split_and_show(make_image({60, 60}, disc({30, 60})), Layout::half_sbs, 2),
                                  split_and_show(make_image({60, 60}, disc({60, 30})), Layout::half_tb),
                                  split_and_show(make_image({90, 60}, disc({45, 60})), Layout::sbs, 4.0 / 3),
                                  split_and_show(make_image({120, 40}, disc({60, 40})), Layout::sbs, 2.0 / 3)}) {
        ASSERT_EQ(shown.right.size(), round.size());
        EXPECT_GT(psnr(shown.right, round), 50);
    }
}

TEST_P(Upload, ACropHoldsWhatEachPixelConvertsTo) {
    const YuvCoding codings[] = {{},
                                 {.interleaved_chroma = true},
                                 {.centred_chroma = true, .full_range = true},
                                 {.bits = 10, .chroma_shift_y = 0}};
    Uploader uploader(device);
    for (const YuvCoding& coding : codings) {
        const Raster raster = yuv_raster({97, 21}, coding);
        for (const Rect crop : {Rect{0, 0, 97, 21}, Rect{1, 3, 96, 8}, Rect{48, 0, 48, 21}, Rect{3, 1, 4, 2}}) {
            const Image<Rgba> eye =
                to_host(device, uploader.upload({raster, {crop.size(), {crop.x, crop.y}}}, crop.size()));
            with_pixels(raster, nullptr, [&](const auto& pixels) {
                const auto pixel = [&](int x, int y) { return pixels({crop.x + x, crop.y + y}); };
                EXPECT_TRUE(same_pixels(eye, make_image(crop.size(), pixel)));
            });
        }
    }
}

ON_EACH_DEVICE(Upload);

TEST(UploadCuda, ConvertsColourAsTheCpuDoes) {
    SKIP_WITHOUT_CUDA();
    const Device cuda = Device::cuda();
    const YuvCoding codings[] = {{},
                                 {.interleaved_chroma = true},
                                 {.chroma_shift_y = 0, .centred_chroma = true, .full_range = true},
                                 {.bits = 10, .chroma_shift_x = 0, .chroma_shift_y = 0, .transfer = Transfer::hlg},
                                 {.bits = 16, .interleaved_chroma = true, .transfer = Transfer::pq}};
    for (const Size size : {Size{2, 1}, Size{97, 61}}) {
        for (const YuvCoding& coding : codings) {
            const auto frame =
                std::make_shared<DecodedFrame>(split({yuv_raster(size, coding), {size}}, Layout::half_sbs));
            const RgbFrame actual = to_rgb_frame(frame, cuda), expected = to_rgb_frame(frame);
            EXPECT_TRUE(same_pixels(actual.left, expected.left));
            EXPECT_TRUE(same_pixels(actual.right, expected.right));
        }
    }
}

}  // namespace
}  // namespace midview
