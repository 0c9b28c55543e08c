// Makes a process run out of host memory.
#pragma once

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cstddef>
#include <system_error>

#include "tests/support/files.hpp"

#if !defined(__has_feature)  // GCC before 14; the sanitizer builds use Clang.
#define SKIP_WITH_SANITIZERS() (void)0
#elif __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SKIP_WITH_SANITIZERS() GTEST_SKIP() << "a sanitizer's allocator ends the program when memory runs out"
#else
#define SKIP_WITH_SANITIZERS() (void)0
#endif

namespace midview {

/// While it lives, the process can allocate only that much more than it has.
class MemoryCap {
public:
    MemoryCap(pid_t process, std::size_t spare_mib) : process_(process) {
        const std::string status = read_file("/proc/" + std::to_string(process) + "/status");
        const rlim_t used_kib = std::stoull(status.substr(status.find("VmData:") + sizeof "VmData:"));
        prlimit(process_, RLIMIT_DATA, nullptr, &before_);
        const rlimit cap{(used_kib << 10) + (spare_mib << 20), before_.rlim_max};
        if (prlimit(process_, RLIMIT_DATA, &cap, nullptr) != 0) throw std::system_error(errno, std::generic_category());
    }
    MemoryCap(const MemoryCap&) = delete;
    MemoryCap& operator=(const MemoryCap&) = delete;
    ~MemoryCap() { prlimit(process_, RLIMIT_DATA, &before_, nullptr); }

private:
    pid_t process_;
    rlimit before_{};
};

}  // namespace midview
