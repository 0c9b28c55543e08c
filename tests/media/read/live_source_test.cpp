// Tests of live sources: a named pipe, and a loopback server that the test itself runs.
#include <arpa/inet.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FileDescriptor {
public:
    explicit FileDescriptor(int number) : number_(number) { EXPECT_GE(number, 0); }
    FileDescriptor(const FileDescriptor&) = delete;
    FileDescriptor& operator=(const FileDescriptor&) = delete;
    ~FileDescriptor() { close(number_); }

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
    void serve(const std::string& bytes) const {
        FileDescriptor(accept(listener_.number(), nullptr, nullptr)).send(bytes);
    }

    /// Serves `bytes` after reading a request, because closing a connection with unread bytes would reset it.
    void answer(const std::string& bytes) const {
        const FileDescriptor client(accept(listener_.number(), nullptr, nullptr));
        std::string request;
        for (char byte = 0; !request.ends_with("\r\n\r\n") && read(client.number(), &byte, 1) == 1;) request += byte;
        client.send(bytes);
    }

    std::string host;

private:
    FileDescriptor listener_{socket(AF_INET, SOCK_STREAM, 0)};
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
    const std::jthread writer([&] { FileDescriptor(open(pipe.c_str(), O_WRONLY)).send(y4m(60)); });
    const std::vector<RgbFrame> frames = read_frames({pipe}, settings);
    ASSERT_EQ(frames.size(), 60u);
    EXPECT_NEAR(frames.back().frame->time, 59 / 30.0, 1e-6);
}

TEST_F(LiveSources, PollingGivesTheNewestFrameAndNeverBlocks) {
    const FileDescriptor writer(open(pipe.c_str(), O_RDWR));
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

TEST_F(LiveSources, BothTracksOfAPipeAreRead) {
    SKIP_WITHOUT_FFMPEG();
    shell(folder, "ffmpeg -f lavfi -i color=black:48x16:d=1 -f lavfi -i color=white:48x16:d=1 -map 0 -map 1 two.mkv");
    const std::jthread writer(
        [&] { FileDescriptor(open(pipe.c_str(), O_WRONLY)).send(read_file(folder / "two.mkv")); });
    const std::vector<RgbFrame> frames = read_frames({pipe});
    ASSERT_EQ(frames.size(), 25u);
    EXPECT_EQ(frames[24].left(0, 0).g, 0);
    EXPECT_EQ(frames[24].right(0, 0).g, 255);
}

class Downloads : public LiveSources {
protected:
    void SetUp() override {
        SKIP_WITHOUT_FFMPEG();
        shell(folder, "ffmpeg -f lavfi -i testsrc2=s=96x32:d=2 film.mkv -f mpegts film.ts");
    }

    /// Answers one request with `body`, and states no length.
    std::jthread answer(const std::string& body) const {
        return std::jthread([this, body] { server.answer("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + body); });
    }

    const LoopbackServer server;
    const std::string url = fmt::format("http://{}/film", server.host);
};

TEST_F(Downloads, AFilmWithoutALengthIsReadToItsEnd) {
    for (const char* name : {"film.mkv", "film.ts"}) {
        const std::jthread visit = answer(read_file(folder / name));
        EXPECT_EQ(read_frames({url}, settings).size(), 50u) << name;
    }
}

TEST_F(Downloads, AFilmThatBreaksOffIsAnError) {
    const std::string whole = read_file(folder / "film.mkv");
    const std::jthread visit = answer(whole.substr(0, whole.size() * 2 / 3));
    EXPECT_THAT(failure_of([&] { read_frames({url}, settings); }), HasSubstr("truncated"));
}

TEST_F(Downloads, PollingDropsNoFrameAndEnds) {
    const std::jthread visit = answer(read_file(folder / "film.mkv"));
    const auto source = open_source({url}, settings, Device::cpu());
    for (int index = 0; index < 50; ++index) ASSERT_EQ(poll_until_frame(*source)->index, index);
    wait_until([&] { return source->ended(); });
}

}  // namespace
}  // namespace midview
