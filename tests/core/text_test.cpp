#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/parameters.hpp"
#include "core/text.hpp"

namespace midview {
namespace {

TEST(Printable, LeavesTextAlone) {
    constexpr const char* kText = R"(-=a, "b" 'c' %s ## $HOME \n é 海)";
    EXPECT_EQ(printable(kText), kText);
}

TEST(Printable, ReplacesOnlyWhatIsNotText) {
    EXPECT_EQ(printable("two\nlines\x1B"), "two lines ");
    EXPECT_EQ(printable("\u009B1m \u00A9"), " 1m \u00A9");
    EXPECT_EQ(printable("caf\xE9.png"), "caf\uFFFD.png");
}

using testing::HasSubstr;
using testing::ThrowsMessage;

class DeclaredParameters : public testing::Test {
protected:
    DeclaredParameters() {
        parameters.number("odd", odd, {3, 33, 2}, "px", "");
        parameters.number("share", share, {-1, 2}, "", "");
        parameters.size("window", window, {0, 99}, "");
        parameters.choice<int>("paths", paths, {{"four", 4}, {"eight", 8}}, "");
        parameters.list("files", files, "FILE...", "");
    }
    void assign(const char* name, const char* text) { parameters.find(name)->assign(text); }

    int odd = 9;
    float share = 0.5f;
    Size window;
    int paths = 4;
    std::vector<std::string> files;
    Parameters parameters;
};

TEST_F(DeclaredParameters, TakeValuesAsPeopleTypeThem) {
    assign("odd", " +11 ");
    assign("share", "-.25");
    assign("window", "7X5");
    assign("paths", "eight");
    assign("files", "a b.yml\nc.yml");
    EXPECT_EQ(odd, 11);
    EXPECT_EQ(share, -0.25f);
    EXPECT_EQ(window, (Size{7, 5}));
    EXPECT_EQ(paths, 8);
    EXPECT_THAT(files, testing::ElementsAre("a b.yml", "c.yml"));
}

TEST_F(DeclaredParameters, ReadBackTheirOwnText) {
    share = 0.1f;
    window = {3, 4};
    for (const Parameter& parameter : parameters.all()) parameter.assign(parameter.text());
    EXPECT_EQ(share, 0.1f);
    EXPECT_EQ(window, (Size{3, 4}));
    EXPECT_TRUE(files.empty());
}

TEST_F(DeclaredParameters, RefuseBadValuesByNameAndKeepTheOld) {
    for (const char* text : {"nan", "inf", "2.5", "", "1x", "0,5"}) {
        EXPECT_THAT([&] { assign("share", text); }, ThrowsMessage<UsageError>(HasSubstr("--share"))) << text;
    }
    EXPECT_THAT([&] { assign("odd", "10"); }, ThrowsMessage<UsageError>(HasSubstr("from 3 to 33 in steps of 2")));
    EXPECT_THAT([&] { assign("paths", "4"); }, ThrowsMessage<UsageError>(HasSubstr("four, eight")));
    EXPECT_THROW(assign("window", "5x100"), UsageError);
    EXPECT_THROW(assign("window", "5x0"), UsageError);
    EXPECT_EQ(share, 0.5f);
    EXPECT_EQ(odd, 9);
    EXPECT_EQ(window, Size{});
}

}  // namespace
}  // namespace midview
