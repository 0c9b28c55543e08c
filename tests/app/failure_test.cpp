// How the window and an export behave when the device is lost or memory runs out.
#include <glad/gl.h>
#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "app/command_line.hpp"
#include "app/window/pictures/layers.hpp"
#include "core/trace/trace_file.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"
#include "tests/support/memory_cap.hpp"
#include "tests/support/traces.hpp"

namespace midview {
namespace {

/// This signal makes the faulty midview launch a kernel that writes through a null pointer, which ends its own CUDA
/// context.
constexpr int kFaultKernel = SIGUSR1;
/// This signal makes the faulty midview's OpenGL answer as it does after a reset. A real reset would take a hung GPU.
constexpr int kResetGl = SIGUSR2;
constexpr const char* kVariable = "MIDVIEW_TEST_FAULTS";

void inject_fault_on(sigset_t signals) {
    int signal = 0;
    sigwait(&signals, &signal);
    if (signal == kResetGl) {
        glGetGraphicsResetStatus = []() -> GLenum { return GL_GUILTY_CONTEXT_RESET; };
        return;
    }
    static const Device card = Device::cuda();
    const ImageView<Rgba> nowhere{nullptr, 1, 1, 1};
    paint_grey(card, {nullptr, 1, 1, 1}, nowhere);
}

/// Turns this test program into the faulty midview if kVariable is set. That happens before the first test, by when the
/// commands have registered themselves. The faults harm neither the card nor other programs.
class FaultInjector final : public testing::Environment {
    void SetUp() override {
        if (!std::getenv(kVariable)) return;
        sigset_t signals;
        sigemptyset(&signals);
        for (const int signal : {kFaultKernel, kResetGl}) sigaddset(&signals, signal);
        pthread_sigmask(SIG_BLOCK, &signals, nullptr);
        std::thread(inject_fault_on, signals).detach();
        const std::vector<std::string> words = testing::internal::GetArgvs();
        std::exit(run_command_line({words.begin() + 1, words.end()}));
    }
};

[[maybe_unused]] const testing::Environment* const kFaultInjector =
    testing::AddGlobalTestEnvironment(new FaultInjector);

/// Returns the words that start this test program as a midview whose device fails on a signal.
Words faulty_midview() {
    return {"env", std::string(kVariable) + "=1", std::filesystem::read_symlink("/proc/self/exe")};
}

using testing::ContainsRegex;

struct Loss {
    const char* name;
    int signal;
    const char* backend;
    const char* message;
};

class DeviceLoss : public DesktopTest, public testing::WithParamInterface<Loss> {
protected:
    void SetUp() override {
        if (GetParam().signal == kFaultKernel) {
            SKIP_WITHOUT_CUDA();
            if (!std::getenv("MIDVIEW_TEST_WHOLE_GPU")) {
                GTEST_SKIP()
                    << "a faulted card can stall the next program: set MIDVIEW_TEST_WHOLE_GPU, and run it alone";
            }
        }
        DesktopTest::SetUp();
        midview = faulty_midview();
    }

    Words options() const {
        return kDemo + Words{"--preset", "fast", "--backend", GetParam().backend, "--renderer", "gl", "--trace", trace};
    }

    void expect_to_end_with_the_cause() {
        EXPECT_EQ(stop(GetParam().signal), 1);
        EXPECT_THAT(messages(), ContainsRegex(std::string("error: [^\n]*") + GetParam().message + "[^\n]*\n$"));
        EXPECT_EQ(messages().find("error: "), messages().rfind("error: ")) << messages();
    }

    std::string trace = folder / "run.csv";
};
INSTANTIATE_TEST_SUITE_P(, DeviceLoss,
                         testing::Values(Loss{"Gl", kResetGl, "cpu", "OpenGL context was lost.*a pass faulted"},
                                         Loss{"Cuda", kFaultKernel, "cuda", "CUDA device was lost.*illegal memory"}),
                         [](const auto& loss) { return loss.param.name; });

TEST_P(DeviceLoss, TheWindowFinishesItsRecordingAndTrace) {
    start(options() + Words{"--paused"});
    press("r");
    const std::string recording = wait_for_message("recording to ");
    press("Right");
    wait_for_title("frame 1");
    press("space");
    expect_to_end_with_the_cause();
    EXPECT_GE(describe_video(recording).frame_count, 2);
    EXPECT_GE(count_of(read_trace(trace), kFrameTimeLabel), 2);
}

TEST_P(DeviceLoss, AnExportKeepsWhatItHasMade) {
    run_in_background(Words{"render", "--frames", "0:1000000", "-o", folder / "film.mp4"} + options());
    wait_until([&] { return std::filesystem::exists(trace); }, "the first frame");
    expect_to_end_with_the_cause();
    EXPECT_GE(describe_video(wait_for_message("kept as ")).frame_count, 1);
    EXPECT_GE(count_of(read_trace(trace), kFrameTimeLabel), 1);
    EXPECT_FALSE(std::filesystem::exists(folder / "film.mp4"));
}

class MemoryExhaustion : public DesktopTest {
protected:
    void expect_to_survive(const std::string& settings, const std::string& cause) {
        const std::string before = command_line();
        const Image<Rgb> picture = saved_picture();
        write_file(folder / "greedy.toml", settings);
        choose_file("ctrl+l", folder / "greedy.toml");
        EXPECT_THAT(wait_for_message("error: "), testing::HasSubstr(cause));
        EXPECT_EQ(command_line(), before);
        EXPECT_TRUE(same_pixels(saved_picture(), picture));
    }
};

TEST_F(MemoryExhaustion, OnTheHostTheWindowKeepsItsLastGoodSettings) {
    SKIP_WITH_SANITIZERS();
    start(kPausedDemo + Words{"--backend", "cpu", "--position", "0.25"});
    saved_picture();
    const MemoryCap cap(process(), 100);
    expect_to_survive("position = 0.75\ndisplay-size = '8192x8192'\n", "out of host memory");
    expect_to_survive("demo-size = '8192x8192'\n", "out of host memory");
    press("Right");
    wait_for_title("frame 1");
    EXPECT_EQ(stop(SIGTERM), 0);
}

TEST_F(MemoryExhaustion, OnTheGpuTheWindowKeepsItsLastGoodSettings) {
    SKIP_WITHOUT_CUDA();
    if (!std::getenv("MIDVIEW_TEST_WHOLE_GPU")) GTEST_SKIP() << "it starves other programs: set MIDVIEW_TEST_WHOLE_GPU";
    start(kPausedDemo + Words{"--backend", "cuda", "--position", "0.25"});
    Buffer ballast;
    ballast.reserve(Memory::gpu, Device::cuda().free_memory() - (std::size_t(300) << 20));
    expect_to_survive("position = 0.75\ndisplay-size = '8192x8192'\n", "out of GPU memory");
    press("Right");
    wait_for_title("frame 1");
    EXPECT_EQ(stop(SIGTERM), 0);
}

}  // namespace
}  // namespace midview
