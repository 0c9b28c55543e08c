#include <gmock/gmock.h>

#include <cstdlib>

#include "core/trace/trace_file.hpp"
#include "tests/app/failure/saboteur.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/traces.hpp"

namespace midview {
namespace {

using testing::ContainsRegex;

struct Loss {
    const char* name;
    int signal;
    const char* backend;
    const char* message;
};

class LosingTheDevice : public OnADesktop, public testing::WithParamInterface<Loss> {
protected:
    void SetUp() override {
        if (GetParam().signal == kFaultKernel) {
            SKIP_WITHOUT_CUDA();
            if (!std::getenv("MIDVIEW_TEST_WHOLE_GPU")) {
                GTEST_SKIP()
                    << "a faulted card can stall the next program: set MIDVIEW_TEST_WHOLE_GPU, and run it alone";
            }
        }
        OnADesktop::SetUp();
        midview = sabotaged_midview();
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
INSTANTIATE_TEST_SUITE_P(, LosingTheDevice,
                         testing::Values(Loss{"Gl", kResetGl, "cpu", "OpenGL context was lost.*a pass faulted"},
                                         Loss{"Cuda", kFaultKernel, "cuda", "CUDA device was lost.*illegal memory"}),
                         [](const auto& loss) { return loss.param.name; });

TEST_P(LosingTheDevice, TheWindowFinishesItsRecordingAndTrace) {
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

TEST_P(LosingTheDevice, AnExportKeepsWhatItHasMade) {
    run_in_background(Words{"render", "--frames", "0:1000000", "-o", folder / "film.mp4"} + options());
    wait_until([&] { return std::filesystem::exists(trace); }, "the first frame");
    expect_to_end_with_the_cause();
    EXPECT_GE(describe_video(wait_for_message("kept as ")).frame_count, 1);
    EXPECT_GE(count_of(read_trace(trace), kFrameTimeLabel), 1);
    EXPECT_FALSE(std::filesystem::exists(folder / "film.mp4"));
}

}  // namespace
}  // namespace midview
