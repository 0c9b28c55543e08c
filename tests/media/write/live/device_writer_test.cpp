// Tests of the virtual camera, against a stand-in for v4l2loopback that keeps what is written to it.
#include <gmock/gmock.h>
#include <linux/videodev2.h>

#include "media/write/sink.hpp"
#include "tests/media/fake_driver.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

class VirtualCamera : public testing::Test {
protected:
    int answer(unsigned request, void* argument) {
        if (request == VIDIOC_QUERYCAP) {
            auto& offer = *static_cast<v4l2_capability*>(argument);
            offer.capabilities = V4L2_CAP_DEVICE_CAPS | V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_OUTPUT;
            offer.device_caps = abilities;
        } else if (request == VIDIOC_S_FMT) {
            auto& wanted = *static_cast<v4l2_format*>(argument);
            if (wanted.type != V4L2_BUF_TYPE_VIDEO_OUTPUT) return EINVAL;
            if (format.width == 0) format = wanted.fmt.pix;
            wanted.fmt.pix = format;
        } else if (request == VIDIOC_S_PARM) {
            const v4l2_fract period = static_cast<v4l2_streamparm*>(argument)->parm.output.timeperframe;
            rate = double(period.denominator) / period.numerator;
        }
        return 0;
    }

    /// Returns what the device has received.
    std::string feed(const std::vector<Image<Rgb>*>& pictures) const {
        SourceInfo source;
        source.rate = 50;
        Sink sink(driver.path(), {}, source, Device::cpu());
        for (int index = 0; index < std::ssize(pictures); ++index)
            sink.write(*pictures[index], {index, index / 50.0, 0.02});
        sink.finish();
        return read_file(driver.path());
    }

    std::uint32_t abilities = V4L2_CAP_VIDEO_OUTPUT;
    v4l2_pix_format format = {};  ///< Once it is set, it stays, as it does while a program is watching.
    double rate = 0;
    FakeDriver driver{"", [this](unsigned request, void* argument) { return answer(request, argument); }};
};

TEST_F(VirtualCamera, GetsEachPictureAsAWebcamWouldGiveIt) {
    Image<Rgb> red = plain_picture({1280, 720}, {255, 0, 0}), white = plain_picture({1280, 720}, {255, 255, 255});
    const std::string bytes = feed({&red, &white});
    EXPECT_EQ(format.pixelformat, V4L2_PIX_FMT_YUV420);
    EXPECT_EQ((Size{int(format.width), int(format.height)}), red.size());
    EXPECT_EQ(rate, 50);
    constexpr std::size_t kLuma = 1280 * 720;
    ASSERT_EQ(bytes.size(), 2 * kLuma * 3 / 2);
    // These are red's values in BT.601, although the picture has the size of HD.
    EXPECT_NEAR(Grey(bytes[0]), 81, 1);
    EXPECT_NEAR(Grey(bytes[kLuma]), 90, 1);
    EXPECT_NEAR(Grey(bytes[kLuma * 5 / 4]), 240, 1);
    EXPECT_EQ(Grey(bytes[kLuma * 3 / 2]), 235);
}

TEST_F(VirtualCamera, PicturesAreFittedToAFormatThatTheDriverKeeps) {
    format.width = 32;
    format.height = 16;
    format.pixelformat = V4L2_PIX_FMT_YUYV;
    Image<Rgb> square = plain_picture({64, 64}, {255, 255, 255});
    const std::string bytes = feed({&square});
    ASSERT_EQ(bytes.size(), 32u * 16 * 2);
    EXPECT_EQ(Grey(bytes[0]), 16);
    EXPECT_EQ(Grey(bytes[2 * 16]), 235);
}

TEST_F(VirtualCamera, ADeviceThatCannotBeFedIsNamedWithTheRemedy) {
    Image<Rgb> picture = plain_picture({8, 8}, {});
    format.width = format.height = 8;
    format.pixelformat = V4L2_PIX_FMT_MJPEG;
    EXPECT_THAT(failure_of([&] { feed({&picture}); }), HasSubstr("close the programs"));
    abilities = V4L2_CAP_VIDEO_CAPTURE;
    EXPECT_THAT(failure_of([&] { feed({}); }), HasSubstr("modprobe v4l2loopback"));
    EXPECT_THAT(failure_of([&] { Sink(driver.path() + "1", {}, {}, Device::cpu()); }), HasSubstr("no such device"));
}

}  // namespace
}  // namespace midview
