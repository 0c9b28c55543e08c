// Runs a test on each back end.
#pragma once

#include <gtest/gtest.h>

#include "core/cuda_detection.hpp"
#include "core/device.hpp"

#define SKIP_WITHOUT_CUDA() \
    if (::midview::detect_cuda().cards.empty()) GTEST_SKIP() << ::midview::detect_cuda().obstacle

/// Runs the TEST_Ps of a fixture derived from OnEachDevice as `Cpu` and as `Cuda`.
#define ON_EACH_DEVICE(Fixture)                            \
    INSTANTIATE_TEST_SUITE_P(, Fixture, ::testing::Bool(), \
                             [](const auto& on_cuda) { return on_cuda.param ? "Cuda" : "Cpu"; })

namespace midview {

class OnEachDevice : public ::testing::TestWithParam<bool> {
protected:
    void SetUp() override {
        if (!GetParam()) return;
        SKIP_WITHOUT_CUDA();
        device = Device::cuda();
    }

    Device device = Device::cpu();
};

}  // namespace midview
