// libFuzzer's way in. MIDVIEW_FUZZ_TARGET names the target; scripts/fuzz runs each in turn.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "tests/fuzz/targets.hpp"

namespace midview {
namespace {

const FuzzTarget& chosen_target() {
    const char* name = std::getenv("MIDVIEW_FUZZ_TARGET");
    const auto found = std::ranges::find(fuzz_targets(), name ? name : "", &FuzzTarget::name);
    if (found == fuzz_targets().end()) throw std::invalid_argument("MIDVIEW_FUZZ_TARGET must name a folder of corpus/");
    return *found;
}

}  // namespace
}  // namespace midview

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
    static const midview::FuzzTarget& target = midview::chosen_target();
    target.accepts({reinterpret_cast<const char*>(bytes), count});
    return 0;
}
