#include "pipeline/backend.hpp"

#include "core/cuda_detection.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {
namespace {

Device open_fastest_device(int index) {
    try {
        Device card = Device::cuda(index);
        notice("computing with CUDA on the {}", card.info().name);
        return card;
    } catch (const UsageError&) {
        throw;
    } catch (const Error& obstacle) {
        notice("computing on the CPU{}", detect_cuda().card_present ? fmt::format(". {}", obstacle.what()) : "");
        return Device::cpu();
    }
}

void declare_with(Parameters& parameters, BackendSettings& settings,
                  const std::vector<std::pair<std::string, Backend>>& backends, std::string help) {
    parameters.group("Hardware");
    parameters.choice("backend", settings.backend, backends, std::move(help));
    parameters.number("device", settings.device, {0, 63}, "", "Which CUDA card, as `midview devices` numbers them")
        .needs({"CUDA as the --backend",
                [&settings] { return settings.backend == Backend::automatic || settings.backend == Backend::cuda; }});
}

}  // namespace

void BackendSettings::declare(Parameters& parameters) {
    declare_with(parameters, *this,
                 {{"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"gl", Backend::gl}, {"cpu", Backend::cpu}},
                 "What computes the depth");
}

void BackendSettings::declare_without_gl(Parameters& parameters) {
    declare_with(parameters, *this, {{"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"cpu", Backend::cpu}},
                 "What does the work");
}

Device open_device(const BackendSettings& settings) {
    if (settings.backend == Backend::automatic) return open_fastest_device(settings.device);
    return settings.backend == Backend::cuda ? Device::cuda(settings.device) : Device::cpu();
}

}  // namespace midview
