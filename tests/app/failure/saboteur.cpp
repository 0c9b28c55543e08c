#include "tests/app/failure/saboteur.hpp"

#include <glad/gl.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <thread>

#include "app/command_line.hpp"
#include "app/window/pictures/palette.hpp"

namespace midview {
namespace {

constexpr const char* kVariable = "MIDVIEW_TEST_SABOTAGE";

void sabotage_on(sigset_t signals) {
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

/// Takes the process over before the first test, by when the commands have registered themselves.
class Saboteur final : public testing::Environment {
    void SetUp() override {
        if (!std::getenv(kVariable)) return;
        sigset_t signals;
        sigemptyset(&signals);
        for (const int signal : {kFaultKernel, kResetGl}) sigaddset(&signals, signal);
        pthread_sigmask(SIG_BLOCK, &signals, nullptr);
        std::thread(sabotage_on, signals).detach();
        const std::vector<std::string> words = testing::internal::GetArgvs();
        std::exit(run_command_line({words.begin() + 1, words.end()}));
    }
};

[[maybe_unused]] const testing::Environment* const kSaboteur = testing::AddGlobalTestEnvironment(new Saboteur);

}  // namespace

std::vector<std::string> sabotaged_midview() {
    return {"env", std::string(kVariable) + "=1", std::filesystem::read_symlink("/proc/self/exe")};
}

}  // namespace midview
