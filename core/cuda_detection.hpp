// Finds the CUDA cards that this program can use, or the reason why there are none.
#pragma once

#include <string>
#include <vector>

#include "core/device.hpp"

namespace midview {

struct CudaDetection {
    std::vector<DeviceInfo> cards;
    std::string obstacle;       ///< The cause and remedy, when there are no cards.
    bool card_present = false;  ///< An NVIDIA card is in the machine, usable or not.
};

/// Queries the CUDA runtime on the first call, and returns that result ever after.
const CudaDetection& detect_cuda();

/// The facts that explain why CUDA offers no card. Versions are as CUDA counts them (12040 is 12.4), and 0 if absent.
struct CudaInstallation {
    bool card_present = false;
    int runtime_version = 0;
    int driver_version = 0;
    std::string runtime_message;
};

std::string explain_missing_cuda(const CudaInstallation& installation);

/// Throws, with the remedy, unless this build holds code that the current card can run. It is defined only in a build
/// with the toolkit.
void require_kernels_for(const DeviceInfo& card);

}  // namespace midview
