#include "stereo/learned/depth_net.hpp"

#include <gmock/gmock.h>

#include <cstring>

#include "core/error.hpp"
#include "stereo/estimator.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

constexpr Size kReferenceSize{91, 62};
constexpr DisparityRange kWideRange{-64, 64};

int noise(int x, int y, int seed) {
    const std::int64_t mixed = (std::int64_t(x) * 7919 + std::int64_t(y) * 104729 + seed * 1299709) % 65521;
    return int(mixed * mixed / 7 % 256);
}

/// One eye's picture and flawed map of a board before a wall, as training/reference.py generates them.
struct GeneratedEye {
    GeneratedEye(int eye, Size size) : picture(size), raw(size) {
        for (int y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x) {
                const int on_board = x + 9 * eye >= 38 && x + 9 * eye < 68 && y >= 14 && y < 45;
                const int disparity = on_board ? 9 : y / 16 - 4, u = x + eye * disparity + 16;
                const auto level = [&](int channel) {
                    return Grey(noise(u / 3, y / 3, channel + 3 * on_board) / 2 + noise(u, y, 6) / 4 + 60 * on_board);
                };
                picture(x, y) = {level(0), level(1), level(2), 255};
                const int outlier = noise(x / 5, y / 4, 7 + eye);
                raw(x, y) =
                    Disparity(outlier < 40 ? 16 * (outlier - 15) : 16 * disparity + noise(x, y, 9 + eye) % 13 - 6);
            }
        }
    }

    Image<Rgba> picture;
    Image<Disparity> raw;
};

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
    constexpr int kStep = 3;
    std::int16_t saved[2][ceil_div(kReferenceSize.height, kStep)][ceil_div(kReferenceSize.width, kStep)][2];
    const std::string bytes = read_file("tests/fixtures/depth-net.bin");
    ASSERT_EQ(bytes.size(), sizeof(saved));
    std::memcpy(saved, bytes.data(), sizeof(saved));

    DepthNet network(device, weights);
    const Mended mended = mend(device, network, kReferenceSize);
    Agreement agreement;
    for (int eye : {0, 1}) {
        for (int y = 0; y < kReferenceSize.height; y += kStep) {
            for (int x = 0; x < kReferenceSize.width; x += kStep) {
                const auto& [disparity, confidence] = saved[eye][y / kStep][x / kStep];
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
