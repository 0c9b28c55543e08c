#include "rig/settings.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"

namespace midview {
namespace {

class RigOptions : public ::testing::Test {
protected:
    RigOptions() { settings.declare(parameters); }
    void set(const char* name, std::string_view text) const { parameters.find(name)->assign(text); }

    RigSettings settings;
    Parameters parameters;
};

TEST_F(RigOptions, TakeAutoOffOrNumbersAndGiveThemBack) {
    set("range", "-16:111");
    set("align", "3.1:-0.4");
    set("colour-match", "1.1:1:0.9:0:2:-3");
    set("bars", "off");
    set("flip", "left-180");
    set("look", "30, -10.5");
    EXPECT_EQ(settings.range, (DisparityRange{-16, 111}));
    EXPECT_EQ(settings.alignment, (Alignment{3.1f, -0.4f}));
    EXPECT_EQ(settings.colour, (ColourMatch{{1.1f, 1, 0.9f}, {0, 2, -3}}));
    EXPECT_EQ(settings.bars, Bars{});
    EXPECT_EQ(settings.flip, (Flip{Side::left, true, true}));
    EXPECT_EQ(settings.look, (Look{30, -10.5f, 110}));

    const RigSettings before = settings;
    for (const Parameter& parameter : parameters.all()) parameter.assign(parameter.text());
    EXPECT_EQ(settings, before);
    for (const char* name : {"range", "align", "colour-match", "bars", "flip"}) set(name, "auto");
    set("look", "0");
    EXPECT_EQ(settings, RigSettings{});
}

TEST_F(RigOptions, RefuseWhatIsMalformed) {
    for (const char* text : {"", "5", "9:3", "0:1024", "a:b"}) EXPECT_THROW(set("range", text), UsageError) << text;
    for (const char* text : {"", "1:90", "3,1", "nan"}) EXPECT_THROW(set("align", text), UsageError) << text;
    for (const char* text : {"1:1", "0:1:1"}) EXPECT_THROW(set("colour-match", text), UsageError) << text;
    for (const char* text : {"4", "-1:0"}) EXPECT_THROW(set("bars", text), UsageError) << text;
    for (const char* text : {"", "0,91", "0,0,180", "1,2,30,4"}) EXPECT_THROW(set("look", text), UsageError) << text;
    EXPECT_EQ(settings, RigSettings{});
}

}  // namespace
}  // namespace midview
