// The CPU back end's threads.
#pragma once

#include <functional>

namespace midview {

int thread_count();

/// Whether this processor has AVX2, BMI2 and POPCNT, for which pixel stages are compiled a second time.
bool has_avx2();

/// Calls `body(begin, end)` on disjoint pieces that cover 0 to count - 1, and returns when all are done.
void parallel_for(int count, const std::function<void(int begin, int end)>& body);

}  // namespace midview
