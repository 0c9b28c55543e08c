// midview devices: lists the CUDA and OpenGL devices, and what would run on them.
#include <algorithm>

#include "app/command.hpp"
#include "core/cuda_detection.hpp"
#include "core/error.hpp"
#include "core/gl/context.hpp"

namespace midview {
namespace {

/// Lists the CUDA cards, and returns whether the first can be used.
bool print_cuda() {
    const CudaDetection& cuda = detect_cuda();
    fmt::print("CUDA\n");
    if (cuda.cards.empty()) fmt::print("  none: {}\n", cuda.obstacle);
    bool first_works = false;
    for (const DeviceInfo& card : cuda.cards) {
        fmt::print("  {}: {}, sm_{}, {} multiprocessors, {:.0f} MiB\n", card.index, card.name, card.compute_capability,
                   card.multiprocessors, to_mib(card.memory));
        try {
            Device::cuda(card.index);
            first_works |= card.index == 0;
        } catch (const Error& obstacle) {
            fmt::print("     cannot be used: {}\n", obstacle.what());
        }
    }
    return first_works;
}

void print_gl(const std::vector<gl::Adapter>& adapters) {
    fmt::print("OpenGL\n");
    if (adapters.empty()) fmt::print("  none with version 4.5; install the card's driver, or Mesa\n");
    for (const gl::Adapter& adapter : adapters) {
        fmt::print("  {}, {}{}\n", adapter.renderer, adapter.version, adapter.software ? " (software)" : "");
    }
}

class DevicesCommand : public Command {
public:
    void declare(Parameters& /*options*/) override {}

    void run(const Arguments& /*arguments*/) override {
        const bool cuda = print_cuda();
        const std::vector<gl::Adapter> adapters = gl::list_adapters();
        print_gl(adapters);
        const bool interop = cuda && std::ranges::find(adapters, 0, &gl::Adapter::cuda_index) != adapters.end();
        const std::string processor =
            cuda ? "CUDA on the " + detect_cuda().cards[0].name : "the " + Device::cpu().info().name;
        if (!cuda && !std::ranges::all_of(adapters, &gl::Adapter::software)) {
            return fmt::print("With no options\n  the window: OpenGL, which also matches\n  `render`: {}\n", processor);
        }
        fmt::print("With no options\n  matching and `render`: {}\n  the window: OpenGL, fed {}\n", processor,
                   interop ? "through CUDA interop if the screen is on that card" : "by copies from host memory");
    }
};

const bool kRegistered =
    register_command<DevicesCommand>({"devices", "List CUDA and OpenGL devices, and what would run on them", ""});

}  // namespace
}  // namespace midview
