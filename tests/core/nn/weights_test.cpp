#include "core/nn/weights.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "tests/support/files.hpp"

namespace midview::nn {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class WeightsFile : public testing::Test {
protected:
    /// Returns the shipped file with the first `from` replaced by a text of the same length.
    std::string edited(const std::string& from, const std::string& to) const {
        return std::string(shipped).replace(shipped.find(from), from.size(), to);
    }

    void expect_refusal(const std::string& bytes, const std::string& cause) const {
        write_file(path, bytes);
        EXPECT_THAT([&] { Weights::load(path).get("depth.head.bias", {64}); },
                    ThrowsMessage<Error>(AllOf(HasSubstr(path), HasSubstr(cause))));
    }

    ScratchFolder folder;
    std::string path = folder / "mine.safetensors";
    std::string shipped = read_file("assets/weights.safetensors");
};

TEST_F(WeightsFile, TheBuiltInWeightsAreTheShippedFile) {
    const Weights built_in = Weights::load(""), from_file = Weights::load("assets/weights.safetensors");
    const std::vector<Half>& values = built_in.get("view.colour_head.weight", {16, 48, 3, 3});
    EXPECT_EQ(values.size(), 16u * 48 * 9);
    EXPECT_EQ(values, from_file.get("view.colour_head.weight", {16, 48, 3, 3}));
}

TEST_F(WeightsFile, AWrongFileIsRefusedByName) {
    expect_refusal("", "not a safetensors file");
    expect_refusal(read_file("README.md"), "not a safetensors file");
    expect_refusal(shipped.substr(0, 100), "cut short");
    expect_refusal(shipped.substr(0, shipped.size() - 1), "cut short");
    expect_refusal(edited("midview-weights", "another-network"), "does not hold Midview's");
    expect_refusal(edited(R"("version":"1")", R"("version":"2")"), "version is \"2\"");
    expect_refusal(edited(R"("shape":)", R"("shape";)"), "header is damaged");
    expect_refusal(edited("data_offsets", "data_offzets"), "header is damaged");
    expect_refusal(edited("F16", "I16"), "not float16");
    expect_refusal(edited("[32]", "[33]"), "does not fit its shape");
    expect_refusal(edited("depth.head.bias", "depth.head.bies"), "depth.head.bias is missing");
    expect_refusal(shipped.substr(0, shipped.size() - 1) + '\x7c', "not finite");
    EXPECT_THAT([&] { Weights::load(folder / "absent"); }, ThrowsMessage<Error>(HasSubstr(folder / "absent")));
    EXPECT_THAT([&] { Weights::load("assets"); }, ThrowsMessage<Error>(HasSubstr("cannot read assets")));
}

TEST_F(WeightsFile, AnArrayOfAnotherShapeIsRefusedByName) {
    write_file(path, shipped);
    const auto get = [&] { Weights::load(path).get("depth.lift.weight", {64, 64, 3, 3}); };
    EXPECT_THAT(get, ThrowsMessage<Error>(AllOf(HasSubstr(path), HasSubstr("64x64x1x1, not 64x64x3x3"))));
}

}  // namespace
}  // namespace midview::nn
