// A simulated camera: an ordinary file holds its picture, and this program's own ioctl() answers for its driver.
#include <gmock/gmock.h>
#include <linux/videodev2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <thread>

#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

/// Offers YUYV at 96x32 and at 192x32. Its left half is dark and its right half bright.
class FakeCamera {
public:
    static inline std::atomic<FakeCamera*> plugged_in;

    FakeCamera() {
        paint();
        struct stat status = {};
        EXPECT_EQ(stat(path_.c_str(), &status), 0);
        inode_ = status.st_ino;
        plugged_in = this;
    }
    ~FakeCamera() { plugged_in = nullptr; }

    std::string input() const { return "camera:" + path_; }

    bool owns(int descriptor) const {
        struct stat status = {};
        return fstat(descriptor, &status) == 0 && status.st_ino == inode_;
    }

    /// Returns an errno, or 0.
    int answer(unsigned request, void* argument) {
        if (const int code = failure) return code;
        if (request == VIDIOC_QUERYCAP) {
            static_cast<v4l2_capability*>(argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        } else if (request == VIDIOC_S_FMT || request == VIDIOC_G_FMT) {
            negotiate(static_cast<v4l2_format*>(argument)->fmt.pix, request == VIDIOC_S_FMT);
        } else if (request == VIDIOC_S_PARM || request == VIDIOC_G_PARM) {
            v4l2_fract& period = static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe;
            request == VIDIOC_S_PARM ? period_ = period : period = period_;
        } else if (request == VIDIOC_QUERYBUF || request == VIDIOC_DQBUF) {
            auto& buffer = *static_cast<v4l2_buffer*>(argument);
            buffer.length = buffer.bytesused = 2 * width_ * kHeight;
            buffer.m.offset = 0;
            if (request == VIDIOC_DQBUF) std::this_thread::sleep_for(std::chrono::milliseconds(2));
        }
        return 0;
    }

    std::atomic<int> failure = 0;

private:
    static constexpr unsigned kHeight = 32;

    void negotiate(v4l2_pix_format& format, bool change) {
        if (change) width_ = format.width == 192 ? 192 : 96;
        format = {};
        format.width = width_;
        format.height = kHeight;
        format.pixelformat = V4L2_PIX_FMT_YUYV;
        format.bytesperline = 2 * width_;
        format.sizeimage = format.bytesperline * kHeight;
        if (change) paint();
    }

    void paint() const {
        std::string yuyv;
        for (unsigned index = 0; index < width_ * kHeight; ++index)
            yuyv += index % width_ < width_ / 2 ? "\x10\x80" : "\xeb\x80";
        write_file(path_, yuyv);
    }

    const ScratchFolder folder_;
    const std::string path_ = folder_ / "video0";
    ino_t inode_ = 0;
    unsigned width_ = 96;
    v4l2_fract period_ = {1, 30};
};

std::string refusal(const std::string& input) {
    return failure_of([&] { open_source({input}, {}, Device::cpu()); });
}

TEST(Camera, GivesBothEyesInTheModeAskedFor) {
    const FakeCamera camera;
    SourceSettings settings = with_layout(Layout::sbs);
    settings.camera = {{192, 32}, 60, CameraSettings::Format::yuyv};
    const auto source = open_source({camera.input()}, settings, Device::cpu());
    EXPECT_TRUE(source->info().live);
    EXPECT_EQ(source->info().rate, 60);
    const ShownFrame shown = show(source->next());
    EXPECT_TRUE(same_pixels(shown.left, plain_picture({96, 32}, {0, 0, 0})));
    EXPECT_TRUE(same_pixels(shown.right, plain_picture({96, 32}, {255, 255, 255})));
    EXPECT_GT(source->next()->time, shown.frame->time);
}

TEST(Camera, TwoMakeAPair) {
    const FakeCamera camera;
    SourceSettings settings;
    settings.frames.end = 5;
    const std::vector<ShownFrame> frames = read_frames({camera.input(), camera.input()}, settings);
    ASSERT_EQ(frames.size(), 5u);
    EXPECT_EQ(frames[4].right.size(), (Size{96, 32}));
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

TEST(Camera, OneThatCannotBeUsedSaysWhy) {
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

extern "C" int ioctl(int descriptor, unsigned long request, ...) noexcept {
    va_list arguments;
    va_start(arguments, request);
    void* const argument = va_arg(arguments, void*);
    va_end(arguments);
    midview::FakeCamera* const camera = midview::FakeCamera::plugged_in;
    if (!camera || !camera->owns(descriptor)) return int(syscall(SYS_ioctl, descriptor, request, argument));
    errno = camera->answer(unsigned(request), argument);
    return errno == 0 ? 0 : -1;
}
