// Tests of cameras, with a simulated Video4Linux driver.
#include <gmock/gmock.h>
#include <linux/videodev2.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "media/formats/still.hpp"
#include "tests/media/fake_driver.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

/// A simulated camera. The driver's file is its buffer. It offers 96x32 and 192x32.
class FakeCamera {
public:
    struct Format {
        std::uint32_t code;
        unsigned highest_rate;
    };

    static constexpr unsigned kHeight = 32;
    static constexpr unsigned kBufferBytes = 1 << 16;

    explicit FakeCamera(std::vector<Format> formats = {{V4L2_PIX_FMT_YUYV, 60}})
        : formats_(std::move(formats)), format_(formats_[0]) {}

    std::string input() const { return "camera:" + driver_.path(); }
    std::uint32_t pixel_format() const { return format_.code; }

    /// Returns a YUYV picture with one grey level in each half.
    std::string halves(int left, int right) const {
        std::string yuyv;
        for (unsigned index = 0; index < width_ * kHeight; ++index) {
            yuyv += {char(index % width_ < width_ / 2 ? left : right), char(128)};
        }
        return yuyv;
    }

    /// Handles one V4L2 request. Returns an errno, or 0.
    int answer(unsigned request, void* argument) {
        if (const int code = failure) return code;
        if (request == VIDIOC_ENUM_FMT) {
            auto& entry = *static_cast<v4l2_fmtdesc*>(argument);
            if (entry.index >= formats_.size()) return EINVAL;
            entry.pixelformat = formats_[entry.index].code;
        } else if (request == VIDIOC_S_FMT || request == VIDIOC_G_FMT) {
            negotiate(static_cast<v4l2_format*>(argument)->fmt.pix, request == VIDIOC_S_FMT);
        } else if (request == VIDIOC_S_PARM || request == VIDIOC_G_PARM) {
            v4l2_fract& period = static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe;
            if (request == VIDIOC_S_PARM) rate_ = std::min(period.denominator / period.numerator, format_.highest_rate);
            period = {1, rate_};
        } else if (request == VIDIOC_QUERYBUF) {
            static_cast<v4l2_buffer*>(argument)->length = kBufferBytes;
        } else if (request == VIDIOC_DQBUF) {
            deliver(*static_cast<v4l2_buffer*>(argument));
        }
        return 0;
    }

    std::atomic<int> failure = 0;
    unsigned padding = 0;  ///< The spare bytes after each row.
    /// Gives the bytes of the picture of an instant. Instants are one period of the frame rate apart.
    std::function<std::string(int instant)> picture = [this](int) { return halves(16, 235); };
    /// Says whether the driver loses the picture of an instant.
    std::function<bool(int instant)> drops = [](int) { return false; };

private:
    void negotiate(v4l2_pix_format& format, bool change) {
        if (change) {
            width_ = format.width == 192 ? 192 : 96;
            const auto known = std::ranges::find(formats_, format.pixelformat, &Format::code);
            format_ = known == formats_.end() ? formats_[0] : *known;
        }
        format = {};
        format.width = width_;
        format.height = kHeight;
        format.pixelformat = format_.code;
        format.bytesperline = (format_.code == V4L2_PIX_FMT_YUYV ? 2 : 1) * width_ + padding;
    }

    void deliver(v4l2_buffer& buffer) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        while (drops(instant_)) ++instant_;
        const std::string bytes = picture(instant_);
        std::fstream(driver_.path(), std::ios::in | std::ios::out | std::ios::binary) << bytes;
        const long microseconds = 1'000'000L * instant_++ / rate_;
        buffer.bytesused = bytes.size();
        buffer.flags = V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC;
        buffer.timestamp = {microseconds / 1'000'000, microseconds % 1'000'000};
    }

    std::vector<Format> formats_;
    Format format_;
    unsigned width_ = 96;
    unsigned rate_ = 30;
    int instant_ = 0;
    FakeDriver driver_{std::string(kBufferBytes, 0),
                       [this](unsigned request, void* argument) { return answer(request, argument); }};
};

std::vector<RgbFrame> first_frames(const std::vector<std::string>& inputs, int count, CameraSettings camera = {}) {
    SourceSettings settings = with_layout(inputs.size() == 1 ? Layout::sbs : Layout::automatic);
    settings.frames.end = count;
    settings.camera = camera;
    return read_frames(inputs, settings);
}

std::string jpeg_of(Rgb colour) {
    const ScratchFolder folder;
    write_still(folder / "a.jpg", plain_picture({96, 32}, colour));
    return read_file(folder / "a.jpg");
}

bool is_red(Rgb colour) {
    return colour.r > 245 && colour.g < 10 && colour.b < 10;
}

std::string refusal(const std::string& input) {
    return failure_of([&] { open_source({input}, {}, Device::cpu()); });
}

TEST(Camera, GivesBothEyesInTheModeAskedFor) {
    FakeCamera camera;
    SourceSettings settings = with_layout(Layout::sbs);
    settings.camera = {{192, 32}, 60, CameraSettings::Format::yuyv};
    const auto source = open_source({camera.input()}, settings, Device::cpu());
    EXPECT_TRUE(source->info().live);
    EXPECT_EQ(source->info().rate, 60);
    const RgbFrame result = to_rgb_frame(source->next());
    EXPECT_TRUE(same_pixels(result.left, plain_picture({96, 32}, {0, 0, 0})));
    EXPECT_TRUE(same_pixels(result.right, plain_picture({96, 32}, {255, 255, 255})));
    EXPECT_GT(source->next()->time, result.frame->time);
}

TEST(Camera, TwoCamerasArePairedByTheDriversTimestamps) {
    FakeCamera left, right;
    left.picture = right.picture = [&](int instant) { return left.halves(16 + 8 * instant, 16); };
    left.drops = [](int instant) { return instant == 8; };
    right.drops = [](int instant) { return instant < 3 || instant == 5; };
    const std::vector<RgbFrame> frames = first_frames({left.input(), right.input()}, 6);
    const int instants[] = {3, 4, 6, 7, 9, 10};
    ASSERT_EQ(frames.size(), 6u);
    for (std::size_t index = 0; index < frames.size(); ++index) {
        EXPECT_TRUE(same_pixels(frames[index].left, frames[index].right)) << index;
        EXPECT_NEAR(frames[index].frame->time - frames[0].frame->time, (instants[index] - 3) / 30.0, 1e-5);
    }
}

TEST(Camera, MjpegIsChosenOnlyWhereItIsFaster) {
    using enum CameraSettings::Format;
    const std::tuple<unsigned, CameraSettings, std::uint32_t> cases[] = {{5, {}, V4L2_PIX_FMT_MJPEG},
                                                                         {30, {}, V4L2_PIX_FMT_YUYV},
                                                                         {30, {{}, 60}, V4L2_PIX_FMT_MJPEG},
                                                                         {5, {{}, 0, yuyv}, V4L2_PIX_FMT_YUYV},
                                                                         {30, {{}, 0, mjpeg}, V4L2_PIX_FMT_MJPEG}};
    for (const auto& [yuyv_rate, wanted, expected] : cases) {
        FakeCamera camera({{V4L2_PIX_FMT_YUYV, yuyv_rate}, {V4L2_PIX_FMT_MJPEG, 60}});
        if (expected == V4L2_PIX_FMT_MJPEG) camera.picture = [](int) { return jpeg_of({}); };
        first_frames({camera.input()}, 1, wanted);
        EXPECT_EQ(camera.pixel_format(), expected) << yuyv_rate << " " << wanted.rate;
    }
}

TEST(Camera, EmptyAndBrokenMjpegBuffersAreSkipped) {
    FakeCamera camera({{V4L2_PIX_FMT_MJPEG, 30}});
    const std::string jpeg = jpeg_of({255, 0, 0}), buffers[] = {"", jpeg, jpeg.substr(0, 40)};
    camera.picture = [&](int instant) { return buffers[instant % 3]; };
    testing::internal::CaptureStderr();
    const std::vector<RgbFrame> frames = first_frames({camera.input()}, 3);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("damaged pictures"));
    ASSERT_EQ(frames.size(), 3u);
    EXPECT_TRUE(is_red(frames[2].right(9, 9)));
    EXPECT_NEAR(frames[2].frame->time - frames[0].frame->time, 6 / 30.0, 1e-5);
}

TEST(Camera, RedIsRedInEveryPlanarFormat) {
    constexpr char kLuma = 81, kCb = 90, kCr = char(240);
    constexpr unsigned kPadding = 32, kPlaneBytes = (96 + kPadding) * FakeCamera::kHeight;
    std::string cb_cr, cr_cb;
    while (cb_cr.size() < kPlaneBytes / 2) cb_cr += {kCb, kCr}, cr_cb += {kCr, kCb};
    const std::string cb(kPlaneBytes / 4, kCb), cr(kPlaneBytes / 4, kCr);
    const std::pair<std::uint32_t, std::string> cases[] = {{V4L2_PIX_FMT_NV12, cb_cr},
                                                           {V4L2_PIX_FMT_NV21, cr_cb},
                                                           {V4L2_PIX_FMT_YUV420, cb + cr},
                                                           {V4L2_PIX_FMT_YVU420, cr + cb}};
    for (const auto& format : cases) {
        FakeCamera camera({{format.first, 30}});
        camera.padding = kPadding;
        camera.picture = [&](int) { return std::string(kPlaneBytes, kLuma) + format.second; };
        const std::vector<RgbFrame> frames = first_frames({camera.input()}, 1);
        EXPECT_TRUE(is_red(frames.at(0).left(0, 0)) && is_red(frames[0].right(47, 31))) << std::hex << format.first;
    }
}

TEST(Camera, UnpluggingEndsAnExportWithTheCause) {
    FakeCamera camera;
    const auto source = open_source({camera.input()}, with_layout(Layout::sbs), Device::cpu());
    camera.failure = ENODEV;
    EXPECT_THAT(failure_of([&] {
                    while (source->next()) {
                    }
                }),
                HasSubstr("plugged in"));
}

TEST(Camera, AnUnusableCameraIsRefusedWithTheCause) {
    FakeCamera camera;
    EXPECT_THAT(refusal(camera.input() + "-absent"), HasSubstr("there is no camera"));
    EXPECT_THAT(refusal("camera:first"), HasSubstr("the form is camera:0"));
    camera.failure = EBUSY;
    EXPECT_THAT(refusal(camera.input()), HasSubstr("busy"));
    camera.failure = EACCES;
    EXPECT_THAT(refusal(camera.input()), HasSubstr("permission"));
    camera.failure = EINVAL;
    EXPECT_THAT(refusal(camera.input()), HasSubstr("try the one before"));
}

}  // namespace
}  // namespace midview
