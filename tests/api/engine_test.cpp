// Tests the Engine's settings and messages, and that it leaves the host program's state alone.
#include <glad/gl.h>
#include <gmock/gmock.h>

#include <csignal>
#include <future>

#include "core/gl/context.hpp"
#include "tests/api/footage.hpp"
#include "tests/support/comma_locale.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

class LibraryInHost : public OnEachDevice {};
ON_EACH_DEVICE(LibraryInHost);

TEST(LibraryVersion, IsOfTheSeriesThatTheHeaderPromises) {
    EXPECT_THAT(version(), testing::StartsWith("1."));
}

TEST(LibraryMessages, GoToTheHandlerOrElseToStderr) {
    std::string taken;
    Engine listening, silent, plain;
    listening.set_message_handler([&](Engine::MessageLevel level, std::string_view text) {
        if (level == Engine::MessageLevel::notice) taken += text;
    });
    silent.set_message_handler(nullptr);

    testing::internal::CaptureStderr();
    listening.cuda_device();
    silent.cuda_device();
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_THAT(taken, HasSubstr("computing"));

    testing::internal::CaptureStderr();
    plain.cuda_device();
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(taken));
}

TEST(LibraryBackEnd, NeverFallsBackWhenNamedAndCanBeChanged) {
    Engine engine = quiet_engine();
    submit_footage(engine);
    engine.set("backend", "cuda");
    engine.set("device", 63);
    const bool has_card = !detect_cuda().cards.empty();
    EXPECT_TRUE(fails([&] { submit_footage(engine); }, "CUDA",
                      has_card ? Exception::Kind::invalid_call : Exception::Kind::failure));
    engine.set("backend", "cpu");
    EXPECT_TRUE(fails([&] { engine.eye_size(); }, "no frame"));
    submit_footage(engine);
    EXPECT_EQ(view_of(engine).size(), kFootage);
}

TEST_P(LibraryInHost, RunsEnginesSideBySideAndMovesBetweenThreads) {
    const auto start = [&] {
        Engine engine = quiet_engine(device);
        submit_footage(engine);
        engine.view_size();
        return engine;
    };
    auto first = std::async(std::launch::async, start), second = std::async(std::launch::async, start);
    Engine shared = first.get(), other = second.get();
    auto from_elsewhere = std::async(std::launch::async, [&] { return view_of(shared); });
    const Image<Rgb> from_here = view_of(shared);
    EXPECT_TRUE(same_pixels(from_elsewhere.get(), from_here));
    EXPECT_TRUE(same_pixels(view_of(other), from_here));
}

TEST_P(LibraryInHost, LeavesTheHostsOpenGlContextAsItWas) {
    const std::shared_ptr<void> context = gl::hold_context(device);
    glEnable(GL_BLEND);
    {
        Engine engine = quiet_engine(device);
        submit_footage(engine);
        const Image<Rgb> usual = view_of(engine);
        engine.set("renderer", "gl");
        EXPECT_GT(psnr(view_of(engine), usual), 45);
    }
    EXPECT_TRUE(glIsEnabled(GL_BLEND));
}

TEST(LibraryOnGl, KeepsDrawingWithOpenGlAfterAnotherSettingChanges) {
    const auto view_by = [](const char* renderer) {
        Engine engine = quiet_engine(Device::cpu());
        engine.set("preset", "fast");
        engine.set("backend", "gl");
        engine.set("renderer", renderer);
        submit_footage(engine);
        engine.set("position", "0.37");
        return view_of(engine);
    };
    // The renderers round differently, which tells them apart.
    const Image<Rgb> view = view_by("auto");
    EXPECT_TRUE(same_pixels(view, view_by("gl")));
    EXPECT_FALSE(same_pixels(view, view_by("cpu")));
}

TEST_P(LibraryInHost, LeavesSignalsAloneAndIgnoresTheLocale) {
    const ScratchFolder folder;
    write_file(folder / "settings.toml", "position = 0.25\n");
    const CommaLocale locale;

    Engine engine = quiet_engine(device);
    engine.load_settings(folder / "settings.toml");
    engine.set("depth-strength", 1.5);
    submit_footage(engine);
    view_of(engine);
    EXPECT_EQ(engine.get("position") + " " + engine.get("depth-strength"), "0.25 1.5");
    EXPECT_TRUE(locale.active());

    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    for (const int number : {SIGINT, SIGTERM, SIGXFSZ}) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) << number;
        EXPECT_FALSE(sigismember(&blocked, number)) << number;
    }
}

TEST(LibrarySettings, GoByTheFlagsNames) {
    Engine engine;
    EXPECT_EQ(engine.get("preset"), "balanced");
    engine.set("preset", "fast");
    engine.set("range", "-4:27");
    engine.set("position", 0.3f);
    engine.set("views", 45);
    engine.set("subpixel", false);
    EXPECT_EQ(engine.get("matcher"), "local");
    EXPECT_EQ(engine.get("range"), "-4:27");
    EXPECT_EQ(engine.get("position"), "0.3");
    EXPECT_EQ(engine.get("views"), "45");
    EXPECT_EQ(engine.get("subpixel"), "false");
}

TEST(LibrarySettings, StayAsTheyWereAfterARefusal) {
    Engine engine;
    EXPECT_TRUE(fails([&] { engine.set("postion", 1); }, "the nearest is \"position\""));
    EXPECT_TRUE(fails([&] { engine.set("position", 9); }, "position 9: expected"));
    EXPECT_TRUE(fails([&] { engine.set("frames", "3:9"); }, "reading files"));
    EXPECT_EQ(engine.get("position"), "0.5");
    EXPECT_EQ(engine.get("frames"), Engine().get("frames"));
}

TEST(LibrarySettings, LoadAWholeFileOrNoneOfIt) {
    const ScratchFolder folder;
    write_file(folder / "good.toml", "position = 0.25\nframes = \"3:9\"\n");
    write_file(folder / "bad.toml", "position = 0.75\nviews = 999\n");
    Engine engine;
    engine.load_settings(folder / "good.toml");
    EXPECT_TRUE(fails([&] { engine.load_settings(folder / "bad.toml"); }, "bad.toml:2", Exception::Kind::failure));
    EXPECT_EQ(engine.get("position"), "0.25");
}

}  // namespace
}  // namespace midview
