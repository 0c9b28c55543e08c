// The window's settings without a window: partners, resets, undo and the search.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>
#include <span>

#include "app/run_options.hpp"
#include "app/window/setting_finder.hpp"
#include "core/log.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {
namespace {

using testing::Contains, testing::ElementsAre, testing::IsEmpty, testing::Not;

class WindowChoices : public testing::Test {
protected:
    const Parameter& parameter(const std::string& name) const { return *choices.parameters().find(name); }
    std::string value(const std::string& name) const { return parameter(name).text(); }
    /// These make one whole gesture with a control.
    void choose(const std::string& name, const std::string& to) {
        choices.set(name, to);
        choices.finish_step();
    }
    void slide(const std::string& name, const std::string& to) {
        choices.slide(name, to);
        choices.finish_step();
    }

    static std::vector<std::string> names(const ParameterList& parameters) {
        std::vector<std::string> all;
        for (const Parameter* found : parameters) all.push_back(found->name);
        return all;
    }
    const SettingFinder& finder(bool still = false) {
        SourceInfo source;
        source.still = still;
        finder_.update(with_chosen_preset(choices.settings, {.still = still}), source);
        return finder_;
    }

    LogRedirect quiet{[](Severity, std::string_view) {}};
    Notices notices;
    Choices choices{RunOptions().settings, {}, notices};

private:
    SettingFinder finder_{choices};
};

TEST_F(WindowChoices, APenaltyPushesItsPartnerWhichComesBackWithinTheDrag) {
    choices.slide("p1", "120");
    EXPECT_EQ(value("p2"), "120");
    slide("p1", "30");
    EXPECT_EQ(value("p2"), "80");
    slide("p2", "4");
    EXPECT_EQ(value("p1"), "4");
    choices.reset(parameter("p1"));
    EXPECT_EQ(value("p2"), "10");
}

TEST_F(WindowChoices, ViewsAndTheirGridMoveEachOther) {
    slide("views", "40");
    slide("quilt-grid", "4x4");
    EXPECT_EQ(value("views"), "16");
    slide("quilt-grid", "4x64");
    EXPECT_EQ(value("quilt-grid"), "2x64");
    slide("quilt-grid", "32x64");
    EXPECT_EQ(value("quilt-grid"), "32x4");
    slide("quilt-grid", "4x4");
    slide("views", "17");
    EXPECT_EQ(value("quilt-grid"), "0x0");
}

TEST_F(WindowChoices, OpenGlAndTheOtherMatchersMakeWayForEachOther) {
    choose("backend", "gl");
    EXPECT_EQ(value("matcher"), "local");
    choose("preset", "balanced");
    EXPECT_EQ(value("backend"), "auto");
}

TEST_F(WindowChoices, NoSliderLeavesThePictureBlack) {
    for (const auto& [name, to] : {std::pair("demo-size", "64x36"), {"quilt-size", "256x256"}, {"backend", "cpu"}})
        choose(name, to);
    const Settings start = choices.settings;
    const Pipeline::Input frame = open_input({"demo"}, start, Device::cpu())->next();
    Pipeline pipeline(Device::cpu());
    std::set<std::string> tried;
    const auto try_sliders = [&] {
        const Settings before = choices.settings;
        const SettingFinder& found = finder();
        for (const Parameter* slider : found.search("")) {
            const Limits limits = slider->limits;
            const bool is_real = slider->kind == Parameter::Kind::real;
            if (!is_real && slider->kind != Parameter::Kind::integer) continue;
            if (found.lacks(*slider) || page_of(*slider) == Tab::input || !tried.insert(slider->name).second) continue;
            const double near_zero = std::clamp(is_real ? 0.005 : 1, limits.min, limits.max);
            for (const double place : {limits.min, limits.step == 1 ? near_zero : limits.min, limits.max}) {
                SCOPED_TRACE(fmt::format("{} at {}", slider->name, place));
                slide(slider->name, fmt::to_string(place));
                ASSERT_FALSE(notices.has_error());
                Image<Rgb> pixels;
                EXPECT_NO_THROW({
                    const auto picture = pipeline.process(frame, resolve(choices.settings));
                    picture->read(pixels.resize(Memory::host, picture->size()));
                });
                const std::span<const Rgb> all(pixels.data(), pixels.size().area());
                EXPECT_TRUE(std::ranges::any_of(all, [](Rgb pixel) { return pixel.r + pixel.g + pixel.b > 60; }));
                choices.settings = before;
            }
        }
    };
    for (const char* matcher : {"sgm", "bp", "local"}) {
        choose("cost", "grey");
        choose("matcher", matcher);
        try_sliders();
    }
    choose("display-size", "48x64");
    choose("quilt-grid", "3x2");
    choose("display", "lenticular");
    try_sliders();
    EXPECT_THAT(tried, testing::IsSupersetOf({"p1", "p2", "bp-levels", "views", "lens-pitch", "convergence", "pan"}));
}

TEST_F(WindowChoices, MarksWhatDiffersFromThePresetAndResetsOnlyThat) {
    choose("preset", "fast");
    EXPECT_THAT(finder().search("changed"), IsEmpty());
    choose("preset", "best");
    slide("median-radius", "8");
    EXPECT_THAT(names(finder().changed(Tab::tune)), ElementsAre("median-radius", "refinement"));
    choose("refinement", "learned");
    choices.reset(parameter("median-radius"));
    EXPECT_THAT(finder().changed(Tab::tune), IsEmpty()) << "assigning the radius would select the rules";
}

TEST_F(WindowChoices, ADragIsOneStepAndLookingAroundIsNone) {
    for (const char* place : {"90", "100", "110"}) choices.slide("p2", place);
    choices.finish_step();
    choices.move_viewpoint({1.5f});
    choose("paths", "8");
    choices.move_viewpoint({1.25f});
    choices.finish_step();

    choices.undo();
    EXPECT_EQ(value("paths") + " " + value("p2"), "4 110");
    choices.undo();
    choices.undo();
    EXPECT_EQ(notices.all().back().text, "there is nothing to undo");
    EXPECT_EQ(value("p2") + " " + value("position"), "80 1.25");
    choices.redo();
    EXPECT_EQ(notices.all().back().text, "forward to p2 = 110");
    slide("p1", "20");
    choices.redo();
    EXPECT_EQ(value("paths"), "4") << "a new change drops what could be redone";
}

TEST_F(WindowChoices, UndoPassesOverSettingsThatFailedAndOverEarlierInputs) {
    choose("frames", "2:9");
    slide("p2", "100");
    const Settings working = choices.settings;
    choose("backend", "cuda");
    choices.fall_back_to(working);
    choices.settings.source.frames = {};
    choices.forget_earlier_inputs();
    choices.undo();
    EXPECT_EQ(choices.settings, RunOptions().settings);
}

TEST_F(WindowChoices, TheHeldSideForgetsTheCamerasOfAnEarlierInput) {
    choose("camera-positions", "0\n0.3\n1");
    choices.toggle_wipe();
    choices.settings.rig.camera_positions.clear();
    choices.forget_earlier_inputs();
    EXPECT_EQ(choices.held, choices.settings);
}

TEST_F(WindowChoices, TheTunePageHoldsOnlyWhatActs) {
    EXPECT_THAT(names(finder().essentials()),
                ElementsAre("range", "matcher", "paths", "p1", "p2", "refinement", "median-radius", "steadiness",
                            "synthesis", "occlusion-threshold"));
    choose("matcher", "bp");
    // On a still, auto stands for the networks.
    EXPECT_THAT(names(finder(true).essentials()),
                ElementsAre("range", "matcher", "bp-iterations", "bp-smoothness", "refinement", "synthesis"));
    EXPECT_THAT(names(finder().others(Tab::tune)), testing::AllOf(Contains("bp-levels"), Not(Contains("p2-edge"))));
    choose("preset", "paper");
    EXPECT_THAT(names(finder().essentials()), ElementsAre("range", "matcher", "local-window", "occlusion-threshold"));
}

TEST_F(WindowChoices, TheSearchFindsNamesFirstAndAlsoWhatDoesNotAct) {
    EXPECT_THAT(names(finder().search("P2")), ElementsAre("p2", "p2-edge"));
    EXPECT_THAT(names(finder().search(" --p2-edge")), ElementsAre("p2-edge"));
    EXPECT_THAT(names(finder().search("jump penalty")), ElementsAre("p2"));
    EXPECT_THAT(names(finder().search("magenta")), ElementsAre("glasses"));
    EXPECT_EQ(finder().lacks(parameter("glasses"))->name, "--display anaglyph");
    for (const char* name : {"preset", "position", "sweep"}) EXPECT_EQ(finder().search(name).front()->name, name);
    EXPECT_THAT(finder().search("%s ## \xE9"), IsEmpty());
}

}  // namespace
}  // namespace midview
