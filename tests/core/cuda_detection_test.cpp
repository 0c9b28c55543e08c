#include "core/cuda_detection.hpp"

#include <gmock/gmock.h>

namespace midview {
namespace {

using testing::HasSubstr;

TEST(MissingCuda, IsExplainedWithItsRemedy) {
    EXPECT_THAT(explain_missing_cuda({false, 13000, 0, ""}), HasSubstr("no NVIDIA card"));
    EXPECT_THAT(explain_missing_cuda({true, 0, 0, ""}), HasSubstr("without the CUDA toolkit; install"));
    EXPECT_THAT(explain_missing_cuda({true, 13000, 0, ""}), HasSubstr("install NVIDIA's driver"));
    EXPECT_THAT(explain_missing_cuda({true, 13000, 12040, ""}),
                HasSubstr("supports CUDA 12.4, and this program was built with 13.0"));
    EXPECT_THAT(explain_missing_cuda({true, 12080, 12040, "busy"}), HasSubstr("busy"));
}

}  // namespace
}  // namespace midview
