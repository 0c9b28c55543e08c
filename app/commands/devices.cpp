// midview devices: lists the CUDA and OpenGL devices, and what would run on them.
#include <algorithm>

#include "app/command.hpp"
#include "app/report.hpp"
#include "core/cuda_detection.hpp"
#include "core/error.hpp"
#include "core/gl/context.hpp"

namespace midview {
namespace {

/// Lists the CUDA cards, and returns whether the first can be used.
bool print_cuda() {
    const CudaDetection& cuda = detect_cuda();
    print_line("CUDA");
    if (cuda.cards.empty()) print_line("  none: {}", cuda.obstacle);
    bool first_works = false;
    for (const DeviceInfo& card : cuda.cards) {
        print_line("  {}: {}, sm_{}, {} multiprocessors, {:.0f} MiB", card.index, card.name, card.compute_capability,
                   card.multiprocessors, to_mib(card.memory));
        try {
            Device::cuda(card.index);
            first_works |= card.index == 0;
        } catch (const Error& obstacle) {
            print_line("     cannot be used: {}", obstacle.what());
        }
    }
    return first_works;
}

void print_gl(const std::vector<gl::Adapter>& adapters) {
    print_line("OpenGL");
    if (adapters.empty()) print_line("  none with version 4.5; install the card's driver, or Mesa");
    for (const gl::Adapter& adapter : adapters) {
        print_line("  {}, {}{}", adapter.renderer, adapter.version, adapter.software ? " (software)" : "");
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
        print_line("With no options");
        if (!cuda && !std::ranges::all_of(adapters, &gl::Adapter::software)) {
            print_line("  the window: OpenGL, which also matches video");
            return print_line("  `render`: {}", processor);
        }
        print_line("  matching and `render`: {}", processor);
        print_line("  the window: OpenGL, fed {}",
                   interop ? "through CUDA interop if the screen is on that card" : "by copies from host memory");
    }
};

const bool kRegistered =
    register_command<DevicesCommand>({"devices", "List CUDA and OpenGL devices, and what would run on them", ""});

}  // namespace
}  // namespace midview
