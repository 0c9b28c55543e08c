#include "core/text.hpp"

#include <gtest/gtest.h>

namespace midview {
namespace {

TEST(Printable, LeavesTextAlone) {
    constexpr const char* kText = R"(-=a, "b" 'c' %s ## $HOME \n é 海)";
    EXPECT_EQ(printable(kText), kText);
}

TEST(Printable, ReplacesOnlyWhatIsNotText) {
    EXPECT_EQ(printable("two\nlines\x1B"), "two lines ");
    EXPECT_EQ(printable("caf\xE9.png"), "caf\uFFFD.png");
}

}  // namespace
}  // namespace midview
