// Programs that were built against a release need its symbols, its enumerators' values and its structs' layouts.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <midview/midview.h>

#include <cstddef>
#include <midview/midview.hpp>

#include "core/text.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using testing::ElementsAre;

TEST(ReleasedSymbols, AllStillExistInTheirVersions) {
    const std::string list = read_file("tests/api/released_symbols.txt");
    ASSERT_THAT(list, testing::HasSubstr("midview_create"));
    for (const std::string_view line : split(list, '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        const std::vector<std::string_view> words = split(line, ' ');
        EXPECT_TRUE(dlvsym(RTLD_DEFAULT, std::string(words.at(1)).c_str(), std::string(words[0]).c_str())) << line;
    }
}

template <class... Values>
std::vector<int> numbers(Values... values) {
    return {int(values)...};
}

TEST(ReleasedSymbols, EnumeratorsKeepTheirValues) {
    EXPECT_THAT(numbers(MIDVIEW_OK, MIDVIEW_FAILURE, MIDVIEW_INVALID_CALL, MIDVIEW_OUT_OF_MEMORY, MIDVIEW_DEVICE_LOST),
                ElementsAre(0, 1, 2, 3, 4));
    EXPECT_THAT(numbers(MIDVIEW_RGB8, MIDVIEW_BGR8, MIDVIEW_RGBA8, MIDVIEW_BGRA8, MIDVIEW_GREY8),
                ElementsAre(0, 1, 2, 3, 4));
    EXPECT_THAT(numbers(MIDVIEW_SHOT_STARTS, MIDVIEW_SHOT_CONTINUES, MIDVIEW_SHOT_DETECT), ElementsAre(0, 1, 2));
    EXPECT_THAT(numbers(MIDVIEW_IN_HOST_MEMORY, MIDVIEW_IN_CUDA_MEMORY, MIDVIEW_LEFT_EYE, MIDVIEW_RIGHT_EYE,
                        MIDVIEW_NOTICE, MIDVIEW_WARNING),
                ElementsAre(0, 1, 0, 1, 0, 1));
}

template <class... Structs>
void expect_layout(const std::vector<int>& offsets) {
    for (const std::vector<int>& each : {numbers(
             offsetof(Structs, data), offsetof(Structs, width), offsetof(Structs, height), offsetof(Structs, stride),
             offsetof(Structs, location), offsetof(Structs, stream), sizeof(Structs))...})
        EXPECT_EQ(each, offsets);
}

TEST(ReleasedSymbols, StructsKeepTheirLayouts) {
    expect_layout<midview_input_image, midview_output_image, InputImage, OutputImage>({0, 8, 12, 24, 32, 40, 48});
    expect_layout<midview_disparity_image, midview_input_disparity, DisparityImage, InputDisparity>(
        {0, 8, 12, 16, 24, 32, 40});
}

}  // namespace
}  // namespace midview
