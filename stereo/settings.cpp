#include "stereo/settings.hpp"

#include "core/prerequisites.hpp"

namespace midview {

void StereoSettings::declare(Parameters& parameters) {
    parameters.group("Matching");
    parameters.choice("matcher", matcher,
                      {{"local", MatcherKind::local}, {"sgm", MatcherKind::sgm}, {"bp", MatcherKind::bp}},
                      "Windows, semi-global paths or belief propagation");
    parameters.choice("cost", cost, {{"census", Cost::census}, {"grey", Cost::grey}, {"colour", Cost::colour}},
                      "Census, which exposure does not disturb, or absolute differences");
    parameters.choice(
        "reference", reference,
        {{"both", Reference::both}, {"left", Reference::left}, {"right", Reference::right}, {"view", Reference::view}},
        "Match for both eyes, for one, or (local matcher) in the new view");
    parameters.flag("subpixel", subpixel, "Place each disparity between whole pixels");
    parameters
        .number("volume-limit", volume_limit, {1, 70000}, "million cells",
                "Match at a smaller size first while pixels times disparities exceed this")
        .needs(prerequisite::kEyeMaps);

    const Prerequisite differences{"--cost grey or colour", [this] { return cost != Cost::census; }};
    const auto declare_matcher = [&](const char* flag, MatcherKind kind, auto& own) {
        parameters.needing({flag, [this, kind] { return matcher == kind; }},
                           [&] { own.declare(parameters, differences); });
    };
    declare_matcher("--matcher local", MatcherKind::local, local);
    declare_matcher("--matcher sgm", MatcherKind::sgm, sgm);
    declare_matcher("--matcher bp", MatcherKind::bp, bp);
    parameters.needing(prerequisite::kEyeMaps, [&] {
        refine.declare(parameters);
        parameters.needing(prerequisite::kMovingInput, [&] { stabiliser.declare(parameters); });
    });
}

}  // namespace midview
