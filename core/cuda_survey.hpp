// Which CUDA cards this program can use and, if none, what stands in the way.
#pragma once

#include <string>
#include <vector>

#include "core/device.hpp"

namespace midview {

struct CudaSurvey {
    std::vector<DeviceInfo> cards;
    std::string obstacle;       ///< The cause and remedy, when there are no cards.
    bool card_present = false;  ///< An NVIDIA card is in the machine, usable or not.
};

/// Looks once, and remembers.
const CudaSurvey& survey_cuda();

/// What is known when CUDA offers no card. Versions are as CUDA counts them (12040 is 12.4), and 0 where absent.
struct CudaInstallation {
    bool card_present = false;
    int runtime_version = 0;
    int driver_version = 0;
    std::string runtime_message;
};

std::string explain_missing_cuda(const CudaInstallation& installation);

/// Throws, with the remedy, unless this build holds code that the current card can run. Only with the toolkit.
void require_kernels_for(const DeviceInfo& card);

}  // namespace midview
