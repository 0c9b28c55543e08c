// Tests of pipes and streams whose other end the test holds itself.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

#include "media/write/sink.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/sockets.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

constexpr Size kSize{64, 48};
constexpr std::size_t kPictureBytes = 64 * 48 * 3;

SourceInfo camera() {
    SourceInfo source;
    source.live = true;
    return source;
}

/// Writes a grey picture whose level is its number.
void write_numbered(Sink& sink, int number) {
    sink.write(plain_picture(kSize, {Grey(number), Grey(number), Grey(number)}), {number, number / 1000.0, 0.001});
}

class NamedPipe : public testing::Test {
protected:
    NamedPipe() { EXPECT_EQ(mkfifo(path.c_str(), 0600), 0); }

    FileDescriptor open_reader() const { return FileDescriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK)); }

    /// Returns the numbers of the pictures that come until the pipe is closed.
    std::future<std::vector<int>> read_to_end() const {
        return std::async(std::launch::async, [this] {
            const std::string bytes = read_file(path);
            EXPECT_EQ(bytes.size() % kPictureBytes, 0u);
            std::vector<int> numbers;
            for (std::size_t at = 0; at < bytes.size(); at += kPictureBytes) numbers.push_back(Grey(bytes[at]));
            return numbers;
        });
    }

    const ScratchFolder folder;
    const std::string path = folder / "pipe.rgb";
};

TEST_F(NamedPipe, AReaderThatStallsCostsACameraItsOldPictures) {
    const FileDescriptor stalled = open_reader();
    Sink sink(path, {}, camera(), Device::cpu());
    for (int number = 0; number < 200; ++number) write_numbered(sink, number);
    auto received = read_to_end();
    sink.finish();
    const std::vector<int> numbers = received.get();
    EXPECT_LT(numbers.size(), 20u);
    EXPECT_TRUE(std::ranges::is_sorted(numbers));
    EXPECT_EQ(numbers.back(), 199);
}

TEST_F(NamedPipe, NoPictureOfAnotherPipeIsLost) {
    SourceInfo source = camera();
    source.files = {"/dev/stdin"};
    const FileDescriptor stalled = open_reader();
    auto written = std::async(std::launch::async, [&] {
        Sink sink(path, {}, source, Device::cpu());
        for (int number = 0; number < 50; ++number) write_numbered(sink, number);
        sink.finish();
    });
    ASSERT_EQ(written.wait_for(std::chrono::milliseconds(300)), std::future_status::timeout);
    EXPECT_EQ(read_to_end().get().size(), 50u);
    written.get();
}

TEST_F(NamedPipe, AClosedPipeIsToldFromAFailure) {
    FileDescriptor reader = open_reader();
    const auto previous = std::signal(SIGPIPE, SIG_IGN);
    Sink sink(path, {}, {}, Device::cpu());
    write_numbered(sink, 0);
    reader = FileDescriptor();
    write_numbered(sink, 1);
    EXPECT_THROW(sink.finish(), ReaderGone);
    std::signal(SIGPIPE, previous);
}

TEST_F(NamedPipe, TheWindowNeitherWaitsForAReaderNorHangsOnClosing) {
    Sink sink(path, {.never_waits = true}, {}, Device::cpu());
    for (int number = 0; number < 20; ++number) EXPECT_NO_THROW(write_numbered(sink, number));
}

TEST(Stream, ALostReceiverIsReportedAndThenGetsAStreamThatStartsAnew) {
    SKIP_WITHOUT_FFMPEG();
    std::optional<Listener> listener(std::in_place);
    const int port = listener->port();
    testing::internal::CaptureStderr();
    Sink sink(fmt::format("tcp://127.0.0.1:{}", port), {}, {}, Device::cpu());
    int number = 0;
    write_numbered(sink, number++);
    listener.reset();
    while (!sink.is_lost()) write_numbered(sink, number++);
    listener.emplace(port);
    while (sink.is_lost()) write_numbered(sink, number++);
    auto received = std::async(std::launch::async, [&] { return listener->receive_all(); });
    for (const int end = number + 5; number < end;) write_numbered(sink, number++);
    sink.finish();
    EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::AllOf(HasSubstr("is lost"), HasSubstr("is back")));

    const ScratchFolder folder;
    write_file(folder / "second.ts", received.get());
    EXPECT_GE(
        shell(folder, "ffmpeg -xerror -i second.ts -fps_mode passthrough -s 1x1 -pix_fmt gray -f rawvideo -").size(),
        5u);
}

TEST(Stream, APictureOfAFileIsNotSentBeforeItsTime) {
    const Listener receiver;
    Sink sink(fmt::format("tcp://127.0.0.1:{}", receiver.port()), {}, {}, Device::cpu());
    const auto start = std::chrono::steady_clock::now();
    write_numbered(sink, 1000);
    write_numbered(sink, 1250);
    EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(250));
}

TEST(Stream, WhatAContainerCannotHoldIsRefusedAtOnce) {
    EXPECT_THROW(Sink("-", {.format = PipeFormat::y4m, .codec = Codec::h264}, {}, Device::cpu()), UsageError);
    EXPECT_THROW(Sink("rtmp://127.0.0.1/live", {.codec = Codec::vp9}, {}, Device::cpu()), UsageError);
    EXPECT_THROW(Sink("ftp://127.0.0.1/film.mp4", {}, {}, Device::cpu()), UsageError);
}

TEST(Stream, ItsNameIsShownWithoutSecrets) {
    EXPECT_EQ(shown_name("rtsp://me:se/cr@et@camera/live"), "rtsp://me:***@camera/live");
    EXPECT_EQ(shown_name("srt://studio:9000?passphrase=secret"), "srt://studio:9000?passphrase=***");
    EXPECT_EQ(shown_name("rtmps://me:a/b@site/live/secret?token=secret"), "rtmps://me:***@site/live/***");
    EXPECT_EQ(shown_name("rtmp://site/live"), "rtmp://site/live");
}

}  // namespace
}  // namespace midview
