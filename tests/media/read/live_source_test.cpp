// Tests of live sources: a named pipe, a loopback server that the test itself runs, and a simulated camera.
#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <linux/videodev2.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <future>
#include <thread>

#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) { EXPECT_GE(number, 0); }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(number_); }

    int number() const { return number_; }
    void send(const std::string& bytes) const {
        EXPECT_EQ(write(number_, bytes.data(), bytes.size()), std::ssize(bytes));
    }

private:
    int number_;
};

class LoopbackServer {
public:
    LoopbackServer() {
        sockaddr_in address = {};
        address.sin_family = AF_INET;
        address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        socklen_t length = sizeof address;
        auto* const generic = reinterpret_cast<sockaddr*>(&address);
        EXPECT_EQ(bind(listener_.number(), generic, length), 0);
        EXPECT_EQ(listen(listener_.number(), 4), 0);
        EXPECT_EQ(getsockname(listener_.number(), generic, &length), 0);
        host = fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
    }

    /// Waits for a client, sends it `bytes` and closes the connection.
    void serve(const std::string& bytes) const { Descriptor(accept(listener_.number(), nullptr, nullptr)).send(bytes); }

    std::string host;

private:
    Descriptor listener_{socket(AF_INET, SOCK_STREAM, 0)};
};

/// Returns a Y4M stream. It is uncompressed, so each frame can be decoded as soon as it is sent.
std::string y4m(int frames) {
    std::string stream = "YUV4MPEG2 W48 H16 F30:1 C444\n";
    for (int index = 0; index < frames; ++index) stream += "FRAME\n" + std::string(std::size_t(3) * 48 * 16, char(128));
    return stream;
}

void wait_until(const std::function<bool()>& condition) {
    for (int attempt = 0; attempt < 6000; ++attempt) {
        if (condition()) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    FAIL() << "it never happened";
}

std::shared_ptr<const DecodedFrame> poll_until_frame(Source& source) {
    std::shared_ptr<const DecodedFrame> frame;
    wait_until([&] { return (frame = source.poll()) != nullptr; });
    return frame;
}

class LiveSources : public testing::Test {
protected:
    LiveSources() { EXPECT_EQ(mkfifo(pipe.c_str(), 0600), 0); }

    const ScratchFolder folder;
    const std::string pipe = folder / "pipe";
    const SourceSettings settings = with_layout(Layout::sbs);
};

TEST_F(LiveSources, AnExportDropsNoFrameOfAPipe) {
    const std::jthread writer([&] { Descriptor(open(pipe.c_str(), O_WRONLY)).send(y4m(60)); });
    const std::vector<RgbFrame> frames = read_frames({pipe}, settings);
    ASSERT_EQ(frames.size(), 60u);
    EXPECT_NEAR(frames.back().frame->time, 59 / 30.0, 1e-6);
}

TEST_F(LiveSources, PollingGivesTheNewestFrameAndNeverBlocks) {
    const Descriptor writer(open(pipe.c_str(), O_RDWR));
    writer.send(y4m(20));
    const auto source = open_source({pipe}, settings, Device::cpu());
    ASSERT_TRUE(source->info().live);
    const std::int64_t first = source->poll()->index;
    wait_until([&] { return source->dropped() == 18; });
    EXPECT_LT(first, 19);
    EXPECT_EQ(source->poll()->index, 19);
    wait_until([&] { return source->stalled(); });
    EXPECT_EQ(source->poll(), nullptr);
    EXPECT_FALSE(source->ended());
}

TEST_F(LiveSources, OpeningASilentSourceCanBeCancelled) {
    const LoopbackServer server;
    for (const std::string& input : {pipe, "tcp://" + server.host}) {
        std::stop_source cancel;
        auto opening = std::async([&] { open_source({input}, settings, Device::cpu(), {}, cancel.get_token()); });
        EXPECT_EQ(opening.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
        cancel.request_stop();
        EXPECT_THROW(opening.get(), Interrupted);
    }
}

TEST_F(LiveSources, ALostStreamIsReopened) {
    const LoopbackServer server;
    std::jthread first_visit([&] { server.serve(y4m(10)); });
    const auto source = open_source({"tcp://" + server.host}, settings, Device::cpu());
    wait_until([&] {
        const auto frame = source->poll();
        return frame && frame->index == 9;
    });
    server.serve(y4m(1));
    const auto frame = poll_until_frame(*source);
    ASSERT_NE(frame, nullptr);
    EXPECT_EQ(frame->index, 10);
    EXPECT_TRUE(frame->starts_shot);
    EXPECT_NEAR(frame->time, 10 / 30.0, 1e-6);
}

TEST_F(LiveSources, APasswordReachesNoMessage) {
    const LoopbackServer server;
    const std::string url = fmt::format("tcp://ann:sesame@{}?key=sesame", server.host);
    const std::jthread visits([&] {
        server.serve("no video");
        server.serve(y4m(1));
    });
    testing::internal::CaptureStderr();
    EXPECT_THAT(failure_of([&] { read_frames({url}, settings); }),
                AllOf(HasSubstr(server.host), Not(HasSubstr("sesame"))));
    const SourceInfo info = open_source({url}, settings, Device::cpu())->info();
    EXPECT_THAT(testing::internal::GetCapturedStderr() + info.name, Not(HasSubstr("sesame")));
    EXPECT_TRUE(info.files.empty());
}

using testing::HasSubstr;

/// A simulated camera. An ordinary file holds its picture, and this program's own ioctl() answers for its driver. It
/// offers YUYV at 96x32 and 192x32, with a dark left half and a bright right half.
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

    /// Handles one V4L2 request. Returns an errno, or 0.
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
    const RgbFrame result = to_rgb_frame(source->next());
    EXPECT_TRUE(same_pixels(result.left, plain_picture({96, 32}, {0, 0, 0})));
    EXPECT_TRUE(same_pixels(result.right, plain_picture({96, 32}, {255, 255, 255})));
    EXPECT_GT(source->next()->time, result.frame->time);
}

TEST(Camera, TwoCamerasMakeAPair) {
    const FakeCamera camera;
    SourceSettings settings;
    settings.frames.end = 5;
    const std::vector<RgbFrame> frames = read_frames({camera.input(), camera.input()}, settings);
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
