#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/progress.hpp"
#include "tests/pipeline/runs.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

using testing::ElementsAre;
using Options = std::map<std::string, std::string>;

const Workload kCard{.on_cuda = true, .eye = {8192, 8192}};
const Workload kPhotograph{.still = true, .eye = {1920, 1080}};
const Workload kFilm{.eye = {64, 48}};

/// Applies the options in the order of declaration, as the command line does.
Settings with(Options options) {
    options.emplace("preset", "auto");
    Settings settings;
    Parameters parameters;
    settings.declare(parameters);
    for (const Parameter& parameter : parameters.all()) {
        if (options.contains(parameter.name)) parameter.assign(options.at(parameter.name));
    }
    return settings;
}

std::pair<Refinement, Synthesis> methods(const Options& options, const Workload& workload) {
    const ResolvedSettings settings = resolve(with(options), workload);
    return {settings.stereo.refine.kind, settings.render.synthesis};
}

constexpr std::pair kNetworks{Refinement::learned, Synthesis::learned};
constexpr std::pair kRules{Refinement::rules, Synthesis::careful};

TEST(AutoPreset, UsesTheNetworksWhereTheyAreQuick) {
    EXPECT_EQ(methods({{"display", "quilt"}}, kCard), kNetworks);
    EXPECT_EQ(methods({}, kPhotograph), kNetworks);
    EXPECT_EQ(methods({{"display", "anaglyph"}}, kPhotograph), kNetworks);
    EXPECT_EQ(methods({{"display", "quilt"}}, kPhotograph), kRules);
    EXPECT_EQ(methods({}, {.still = true, .eye = {2048, 1025}}), kRules);
    EXPECT_TRUE(resolve(with({}), kFilm) == resolve({}));
    EXPECT_EQ(resolve(with({}), kCard).preset, Preset::best);
}

TEST(AutoPreset, AloneStepsDownForADraft) {
    const Workload draft{.on_cuda = true, .draft = true};
    EXPECT_EQ(methods({}, draft), kRules);
    EXPECT_EQ(methods({{"preset", "best"}}, draft), kNetworks);
}

TEST(AutoPreset, AnOptionOfTheRulesKeepsThemEvenAtItsDefaultValue) {
    const Options defaults = {{"refinement", "rules"},      {"check-tolerance", "1"}, {"peak-area", "80"},
                              {"fill-directions", "8"},     {"median-radius", "4"},   {"synthesis", "careful"},
                              {"occlusion-threshold", "60"}};
    for (const auto& option : defaults) EXPECT_TRUE(resolve(with({option}), kCard) == resolve({})) << option.first;
    EXPECT_EQ(methods({{"synthesis", "thorough"}}, kCard), std::pair(Refinement::rules, Synthesis::thorough));
    EXPECT_EQ(methods({{"matcher", "local"}, {"reference", "view"}}, kCard), kRules);
}

TEST(AutoPreset, OtherOptionsAdjustWhatItChose) {
    const ResolvedSettings adjusted = resolve(with({{"paths", "8"}, {"refine", "false"}}), kCard);
    EXPECT_EQ(adjusted.render.synthesis, Synthesis::learned);
    EXPECT_EQ(adjusted.stereo.sgm.paths, 8);
    EXPECT_FALSE(adjusted.stereo.refine.enabled);
    EXPECT_EQ(methods({{"refinement", "learned"}}, kFilm), std::pair(Refinement::learned, Synthesis::careful));
    EXPECT_EQ(methods({{"synthesis", "learned"}}, kFilm), std::pair(Refinement::rules, Synthesis::learned));
}

TEST(AutoPreset, SaysWhatItChoseOnceUntilThatChanges) {
    std::vector<std::string> lines;
    const LogRedirect redirect([&](Severity, std::string_view line) { lines.emplace_back(line); });
    PresetAnnouncer announcer;
    announcer.announce({}, kCard);
    for (const Workload& workload : {kCard, kCard, kFilm}) announcer.announce(with({}), workload);
    EXPECT_THAT(lines, ElementsAre(testing::HasSubstr("chose best"), testing::HasSubstr("chose balanced")));
}

TEST(BestPreset, AnOptionOfTheRulesSelectsThemForItsStageUnlessTheMethodIsNamed) {
    const auto best_with = [](Options options) {
        options.emplace("preset", "best");
        return methods(options, kFilm);
    };
    EXPECT_EQ(best_with({}), kNetworks);
    EXPECT_EQ(best_with({{"fill-directions", "8"}}), std::pair(Refinement::rules, Synthesis::learned));
    EXPECT_EQ(best_with({{"occlusion-threshold", "9"}}), std::pair(Refinement::learned, Synthesis::thorough));
    EXPECT_EQ(best_with({{"fill-directions", "8"}, {"refinement", "learned"}}), kNetworks);
    EXPECT_EQ(best_with({{"refinement", "auto"}, {"synthesis", "auto"}}), kNetworks);
}

TEST(BestPreset, ReportsItsProgressAndCanBeAbandonedAtEveryReport) {
    const Eyes eyes = bands({48, 32}, {2, 6});
    const auto frame = std::make_shared<DecodedFrame>(without_alpha(eyes.left), without_alpha(eyes.right));
    const Settings best = with({{"preset", "best"}, {"range", "0:9"}});
    std::vector<std::string> reports;
    const ProgressListener recorder([&](const std::string& report) { reports.push_back(report); });
    PipelineRun undisturbed(Device::cpu(), best);
    const Image<Rgb> expected = view_of(undisturbed, frame);
    EXPECT_THAT(reports, testing::IsSupersetOf({"matching, 50%", "refining the depth, 40%", "drawing the views, 0%"}));

    PipelineRun run(Device::cpu(), best);
    for (const std::string& last : reports) {
        const ProgressListener canceller([&](const std::string& report) {
            if (report == last) throw Interrupted();
        });
        EXPECT_THROW(run.process(frame), Interrupted) << last;
    }
    EXPECT_TRUE(same_pixels(view_of(run, frame), expected));
}

}  // namespace
}  // namespace midview
