// This function has a file of its own so that the shared library, which never calls it, links no file readers.
#include "pipeline/pipeline.hpp"
#include "rig/arrangement.hpp"

namespace midview {

std::unique_ptr<Source> open_input(const std::vector<std::string>& inputs, const Settings& settings,
                                   const Device& device, const std::stop_token& cancel) {
    SourceSettings source = settings.source;
    source.as_stored |= !settings.rig.calibration.empty();
    return open_source(inputs, source, device, guess_arrangement, cancel);
}

}  // namespace midview
