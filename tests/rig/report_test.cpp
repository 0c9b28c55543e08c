#include "rig/report/report.hpp"

#include <gmock/gmock.h>

namespace midview {
namespace {

using ::testing::HasSubstr;

RigReport sound_report() {
    RigReport report;
    report.frame = {640, 480};
    report.content = {0, 0, 640, 480};
    report.inliers = 100;
    report.matches.resize(105);
    report.alignment.emplace();
    report.colour.emplace();
    report.focus_mismatch = 0.4f;
    report.scene = {4, 20};
    report.range = {0, 31};
    return report;
}

std::string concerns(const RigReport& report) {
    std::string text;
    for (const Advice& advice : advise(report)) {
        if (advice.level != Advice::Level::fine) text += advice.text;
    }
    return text;
}

TEST(RigAdvice, HasNoConcernsAboutASoundRig) {
    EXPECT_EQ(concerns(sound_report()), "");
}

TEST(RigAdvice, NamesEachFlawAndItsRemedy) {
    RigReport report = sound_report();
    report.alignment = {3.1f, 0.4f};
    report.colour = {.gain = {1.25f, 1, 1}};
    report.residual_error = 1.5f;
    report.focus_mismatch = -1.84f;
    report.scene = {4, 60};
    report.eyes_look_swapped = true;
    for (const char* words : {"is 3.1 px low and rolled 0.40° anticlockwise.", "-20 % red", "midview calibrate",
                              "--range", "--swap-eyes", "--align", "left eye is softer", "gaussian:1.8"}) {
        EXPECT_THAT(concerns(report), HasSubstr(words));
    }
}

TEST(RigAdvice, SaysWhereAStatedCorrectionMisses) {
    RigReport report = sound_report();
    report.realigned = report.recoloured = true;
    report.stated_alignment = {.offset = 3};
    report.stated_colour = {.gain = {1.3f, 1, 1}};
    EXPECT_THAT(concerns(report), HasSubstr("--align moves them apart"));
    EXPECT_THAT(concerns(report), HasSubstr("--colour-match sets them apart"));
    report.alignment->offset = -3;
    EXPECT_THAT(concerns(report), HasSubstr("3.0 px high. --align states something else."));
    report.alignment->offset = 3;
    EXPECT_THAT(concerns(report), HasSubstr("3.0 px low. This is being corrected."));
}

TEST(RigSummary, TakesMediansAndUnionsAndPassesOverBlankFrames) {
    std::vector<RigReport> reports(4, sound_report());
    reports[0] = {};
    reports[0].range = {-500, 500};
    reports[1].alignment->offset = 2;
    reports[2].alignment->offset = 9;
    reports[3].alignment->offset = 2.5f;
    reports[1].focus_mismatch = 2;
    reports[3].focus_mismatch = 1.5f;
    reports[2].range = {-10, 21};
    reports[2].eyes_look_swapped = true;
    const RigReport summary = summarise(reports);
    EXPECT_EQ(summary.alignment->offset, 2.5f);
    EXPECT_EQ(summary.range, (DisparityRange{-10, 31}));
    EXPECT_EQ(summary.focus_mismatch, 1.5f);
    EXPECT_FALSE(summary.eyes_look_swapped);
    EXPECT_THAT(concerns(summary), HasSubstr("changes by up to 6.5 px"));
}

}  // namespace
}  // namespace midview
