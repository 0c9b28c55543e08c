#include "core/parallel.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace midview {

int thread_count() {
    return tbb::this_task_arena::max_concurrency();
}

bool has_avx2() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
    return false;
#endif
}

void parallel_for(int count, const std::function<void(int begin, int end)>& body) {
    tbb::parallel_for(tbb::blocked_range<int>(0, count), [&](const auto& piece) { body(piece.begin(), piece.end()); });
}

}  // namespace midview
