#include <gtest/gtest.h>

#include <cstdlib>

#include "app/window/screen/prime_offload.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

TEST(PrimeOffload, NeedsAnNvidiaGpuAndAnother) {
    const ScratchFolder devices;
    const auto add = [&](const std::string& name, const char* kind, const char* vendor) {
        std::filesystem::create_directory(devices / name);
        write_file(devices / (name + "/class"), kind);
        write_file(devices / (name + "/vendor"), vendor);
        return has_hybrid_graphics(devices / "");
    };
    EXPECT_FALSE(has_hybrid_graphics(devices / "missing"));
    EXPECT_FALSE(add("card", "0x030200\n", "0x10de\n"));
    EXPECT_FALSE(add("network", "0x020000\n", "0x8086\n"));
    EXPECT_TRUE(add("integrated", "0x030000\n", "0x8086\n"));
}

}  // namespace
}  // namespace midview
