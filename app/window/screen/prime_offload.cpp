#include "app/window/screen/prime_offload.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>

namespace midview {
namespace {

constexpr const char* kOffload = "__NV_PRIME_RENDER_OFFLOAD";
constexpr const char* kVendor = "__GLX_VENDOR_LIBRARY_NAME";

bool requested = false;

std::string first_word_of(const std::filesystem::path& file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

}  // namespace

bool has_hybrid_graphics(const std::filesystem::path& devices) {
    bool nvidia = false;
    bool other = false;
    std::error_code missing;
    for (const std::filesystem::path& device : std::filesystem::directory_iterator(devices, missing)) {
        const bool display_controller = first_word_of(device / "class").starts_with("0x03");
        if (display_controller) (first_word_of(device / "vendor") == "0x10de" ? nvidia : other) = true;
    }
    return nvidia && other;
}

bool prime_offload_applies() {
    if (std::getenv(kOffload) || std::getenv(kVendor) || std::getenv("DRI_PRIME")) return false;
    // The library stays loaded, because the window is about to need it.
    return std::filesystem::exists("/proc/driver/nvidia/version") && has_hybrid_graphics() &&
           dlopen("libGLX_nvidia.so.0", RTLD_LAZY);
}

void request_prime_offload() {
    setenv(kOffload, "1", 1);
    setenv(kVendor, "nvidia", 1);
    requested = true;
}

bool withdraw_prime_offload() {
    if (!std::exchange(requested, false)) return false;
    unsetenv(kOffload);
    unsetenv(kVendor);
    return true;
}

}  // namespace midview
