// A midview whose device can be made to fail, with no harm to the card or to other programs.
#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace midview {

/// Makes it launch a kernel that writes through a null pointer, which ends its own CUDA context.
inline constexpr int kFaultKernel = SIGUSR1;
/// Makes its OpenGL answer as after a reset. A real one would take a hung GPU.
inline constexpr int kResetGl = SIGUSR2;

/// The words that start this test program as such a midview. It takes those two signals once it has made a frame.
std::vector<std::string> sabotaged_midview();

}  // namespace midview
