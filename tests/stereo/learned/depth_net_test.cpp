#include "stereo/learned/depth_net.hpp"

#include <gmock/gmock.h>

#include <cstring>

#include "core/error.hpp"
#include "stereo/estimator.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/files.hpp"
#include "tests/support/generated_eye.hpp"

namespace midview {
namespace {

constexpr DisparityRange kWideRange{-64, 64};

/// Both eyes' results in host memory.
struct Mended {
    Image<Disparity> maps[2];
    Image<Confidence> confidences[2];
};

Mended mend(const Device& device, DepthNet& network, const GeneratedEye& left, const GeneratedEye& right,
            DisparityRange range = kWideRange) {
    Frame frame(shared_on(device, left.picture), shared_on(device, right.picture));
    const SharedImage<Disparity> raw[] = {shared_on(device, left.raw), shared_on(device, right.raw)};
    network.refine(frame, {raw[0], raw[1]}, range);
    const DisparityPair maps = frame.maps();
    return {{to_host(device, maps.left), to_host(device, maps.right)},
            {to_host(device, maps.confidence.left), to_host(device, maps.confidence.right)}};
}

Mended mend(const Device& device, DepthNet& network, Size size) {
    return mend(device, network, {0, size}, {1, size});
}

/// Counts the pixels that agree with a reference to 1/16 pixel of disparity and 2 levels of confidence. A few may not,
/// because a rounding can change which of two surfaces wins.
class Agreement {
public:
    void add(const Mended& actual, int eye, int x, int y, int disparity, int confidence) {
        agreeing_ += std::abs(actual.maps[eye](x, y) - disparity) <= 1 &&
                     std::abs(actual.confidences[eye](x, y) - confidence) <= 2;
        ++count_;
    }
    double share() const { return double(agreeing_) / count_; }

private:
    int agreeing_ = 0;
    int count_ = 0;
};

class LearnedDepth : public OnEachDevice {
protected:
    nn::Weights weights = nn::Weights::load("");
};
ON_EACH_DEVICE(LearnedDepth);

TEST_P(LearnedDepth, AgreesWithPyTorch) {
    std::int16_t saved[2][ceil_div(kReferenceSize.height, kReferenceStep)]
                      [ceil_div(kReferenceSize.width, kReferenceStep)][2];
    const std::string bytes = read_file("tests/fixtures/depth-net.bin");
    ASSERT_EQ(bytes.size(), sizeof(saved));
    std::memcpy(saved, bytes.data(), sizeof(saved));

    DepthNet network(device, weights);
    const Mended mended = mend(device, network, kReferenceSize);
    Agreement agreement;
    for (int eye : {0, 1}) {
        for (int y = 0; y < kReferenceSize.height; y += kReferenceStep) {
            for (int x = 0; x < kReferenceSize.width; x += kReferenceStep) {
                const auto& [disparity, confidence] = saved[eye][y / kReferenceStep][x / kReferenceStep];
                agreement.add(mended, eye, x, y, disparity, confidence);
            }
        }
    }
    EXPECT_GE(agreement.share(), 0.99);
}

TEST(LearnedDepthOnCuda, AgreesWithTheCpu) {
    SKIP_WITHOUT_CUDA();
    const Size size{533, 301};
    const Device cpu = Device::cpu(), cuda = Device::cuda();
    const nn::Weights weights = nn::Weights::load("");
    DepthNet on_cpu(cpu, weights), on_cuda(cuda, weights);
    const Mended expected = mend(cpu, on_cpu, size), actual = mend(cuda, on_cuda, size);
    Agreement agreement;
    for (int eye : {0, 1}) {
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                agreement.add(actual, eye, x, y, expected.maps[eye](x, y), expected.confidences[eye](x, y));
            }
        }
    }
    EXPECT_GE(agreement.share(), 0.99);
}

TEST_P(LearnedDepth, RepeatsExactlyWhateverItRefinedBefore) {
    DepthNet network(device, weights);
    const Mended first = mend(device, network, kReferenceSize);
    for (const Size size : {Size{1, 1}, {2, 70}, {130, 3}, {150, 97}}) mend(device, network, size);
    const Mended again = mend(device, network, kReferenceSize);
    for (int eye : {0, 1}) {
        EXPECT_TRUE(same_pixels(again.maps[eye], first.maps[eye]));
        EXPECT_TRUE(same_pixels(again.confidences[eye], first.confidences[eye]));
    }
}

TEST_P(LearnedDepth, FillsUnknownPixelsAndKeepsToTheRange) {
    GeneratedEye left(0, kReferenceSize), right(1, kReferenceSize);
    for (int y = 0; y < kReferenceSize.height; ++y) {
        const bool whole_row = y >= 52 && y < 56;
        for (int x = whole_row ? 0 : 8; x < (whole_row ? kReferenceSize.width : 20); ++x) {
            left.raw(x, y) = right.raw(x, y) = kUnknownDisparity;
        }
    }
    DepthNet network(device, weights);
    const Mended mended = mend(device, network, left, right, {-8, 5});
    for (const Image<Disparity>& map : mended.maps) {
        EXPECT_NEAR(map(14, 24), -3 * kSubpixels, 0.5 * kSubpixels);
        EXPECT_NEAR(map(40, 54), -1 * kSubpixels, 0.5 * kSubpixels);
        EXPECT_EQ(map(48, 30), 5 * kSubpixels);  // The board is nearer than the range allows.
    }
}

TEST_P(LearnedDepth, TheEstimatorReadsTheWeightsThatItsSettingsName) {
    Frame frame = bands({48, 32}, {3}).frame_on(device);
    frame.range = {0, 7};
    StereoSettings settings;
    settings.refine.kind = Refinement::learned;
    Estimator estimator(device);
    const auto estimate = [&] {
        Frame copy = frame;
        estimator.estimate(copy, {}, settings);
    };
    estimate();
    settings.refine.weights = "README.md";
    EXPECT_THAT(estimate, testing::ThrowsMessage<Error>(testing::HasSubstr("README.md")));
    settings.refine.enabled = false;
    EXPECT_NO_THROW(estimate());
}

}  // namespace
}  // namespace midview
