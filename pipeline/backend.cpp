#include "pipeline/backend.hpp"

#include "core/cuda_survey.hpp"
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
        notice("computing on the CPU{}", survey_cuda().card_present ? fmt::format(". {}", obstacle.what()) : "");
        return Device::cpu();
    }
}

}  // namespace

void BackendSettings::declare(Parameters& parameters) {
    parameters.group("Hardware");
    parameters.choice(
        "backend", backend,
        {{"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"gl", Backend::gl}, {"cpu", Backend::cpu}},
        "What computes the depth");
    parameters.number("device", device, {0, 63}, "", "Which CUDA card, as `midview devices` numbers them");
}

Device open_device(const BackendSettings& settings) {
    if (settings.backend == Backend::automatic) return open_fastest_device(settings.device);
    return settings.backend == Backend::cuda ? Device::cuda(settings.device) : Device::cpu();
}

}  // namespace midview
