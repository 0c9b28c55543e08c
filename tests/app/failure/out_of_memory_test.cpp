#include <gmock/gmock.h>

#include <csignal>

#include "tests/app/window/desktop.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"
#include "tests/support/memory_cap.hpp"

namespace midview {
namespace {

class RunningOutOfMemory : public OnADesktop {
protected:
    void expect_to_outlive(const std::string& settings, const std::string& cause) {
        const std::string before = command_line();
        const Image<Rgb> picture = saved_picture();
        write_file(folder / "greedy.toml", settings);
        choose_file("ctrl+l", folder / "greedy.toml");
        EXPECT_THAT(wait_for_message("error: "), testing::HasSubstr(cause));
        EXPECT_EQ(command_line(), before);
        EXPECT_TRUE(same_pixels(saved_picture(), picture));
    }
};

TEST_F(RunningOutOfMemory, OnTheHostTheWindowKeepsItsLastGoodSettings) {
    SKIP_WITH_SANITIZERS();
    start(kPausedDemo + Words{"--backend", "cpu", "--position", "0.25"});
    saved_picture();
    const MemoryCap cap(process(), 100);
    expect_to_outlive("position = 0.75\ndisplay-size = '8192x8192'\n", "out of host memory");
    expect_to_outlive("demo-size = '8192x8192'\n", "out of host memory");
    press("Right");
    wait_for_title("frame 1");
    EXPECT_EQ(stop(SIGTERM), 0);
}

TEST_F(RunningOutOfMemory, OnTheGpuTheWindowKeepsItsLastGoodSettings) {
    SKIP_WITHOUT_CUDA();
    if (!std::getenv("MIDVIEW_TEST_WHOLE_GPU")) GTEST_SKIP() << "it starves other programs: set MIDVIEW_TEST_WHOLE_GPU";
    start(kPausedDemo + Words{"--backend", "cuda", "--position", "0.25"});
    Buffer hoard;
    hoard.reserve(Memory::gpu, Device::cuda().free_memory() - (std::size_t(300) << 20));
    expect_to_outlive("position = 0.75\ndisplay-size = '8192x8192'\n", "out of GPU memory");
    press("Right");
    wait_for_title("frame 1");
    EXPECT_EQ(stop(SIGTERM), 0);
}

}  // namespace
}  // namespace midview
