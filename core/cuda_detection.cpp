#include "core/cuda_detection.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#if MIDVIEW_WITH_CUDA
#include "core/cuda.hpp"
#endif

namespace midview {
namespace {

std::string first_word(const std::filesystem::path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

/// Looks for an NVIDIA card on the PCI bus, which needs no driver. WSL2 hides the bus, but mounts the driver's library.
bool nvidia_card_present() {
    std::error_code missing;
    for (const auto& slot : std::filesystem::directory_iterator("/sys/bus/pci/devices", missing)) {
        const bool display_class = first_word(slot.path() / "class").starts_with("0x03");
        if (display_class && first_word(slot.path() / "vendor") == "0x10de") return true;
    }
    return std::filesystem::exists("/usr/lib/wsl/lib/libcuda.so.1", missing);
}

std::string version_text(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

CudaDetection query_cuda() {
    CudaDetection cuda;
    CudaInstallation installation;
#if MIDVIEW_WITH_CUDA
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
        installation.runtime_message = cudaGetErrorString(status);
        count = 0;
    }
    installation.runtime_version = CUDART_VERSION;
    MIDVIEW_CUDA_CHECK(cudaDriverGetVersion(&installation.driver_version));
    for (int index = 0; index < count; ++index) {
        cudaDeviceProp card{};
        MIDVIEW_CUDA_CHECK(cudaGetDeviceProperties(&card, index));
        cuda.cards.push_back({card.name, index, 10 * card.major + card.minor, card.multiProcessorCount,
                              card.sharedMemPerBlockOptin, card.totalGlobalMem});
    }
#endif
    cuda.card_present = installation.card_present = !cuda.cards.empty() || nvidia_card_present();
    if (cuda.cards.empty()) cuda.obstacle = explain_missing_cuda(installation);
    return cuda;
}

}  // namespace

const CudaDetection& detect_cuda() {
    static const CudaDetection cuda = query_cuda();
    return cuda;
}

std::string explain_missing_cuda(const CudaInstallation& installation) {
    if (!installation.card_present) return "no NVIDIA card was found";
    if (installation.runtime_version == 0) {
        return "an NVIDIA card is present, but this program was built without the CUDA toolkit; install version 12 or "
               "later from https://developer.nvidia.com/cuda-downloads and build again";
    }
    if (installation.driver_version == 0) {
        return "an NVIDIA card is present, but its driver is not; install NVIDIA's driver and restart";
    }
    if (installation.driver_version / 1000 < installation.runtime_version / 1000) {
        return fmt::format(
            "the NVIDIA driver is too old: it supports CUDA {}, and this program was built with {}; update the driver, "
            "or build with an older toolkit",
            version_text(installation.driver_version), version_text(installation.runtime_version));
    }
    return fmt::format("CUDA says \"{}\"; check CUDA_VISIBLE_DEVICES, and that nvidia-smi lists the card",
                       installation.runtime_message);
}

}  // namespace midview
