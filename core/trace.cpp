#include "core/trace.hpp"

#if MIDVIEW_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace midview {

TraceScope::TraceScope([[maybe_unused]] const char* name) {
#if MIDVIEW_WITH_CUDA
    nvtxRangePushA(name);
#endif
}

TraceScope::TraceScope(const Device& /*device*/, const char* name) : TraceScope(name) {}

TraceScope::~TraceScope() {
#if MIDVIEW_WITH_CUDA
    nvtxRangePop();
#endif
}

}  // namespace midview
