// How disparity is estimated.
#pragma once

#include "stereo/bp/bp_matcher.hpp"
#include "stereo/local/local_matcher.hpp"
#include "stereo/refine/refine_settings.hpp"
#include "stereo/sgm/sgm_matcher.hpp"
#include "stereo/temporal/stabiliser.hpp"

namespace midview {

enum class MatcherKind { local, sgm, bp };

/// In whose frame the match is made.
enum class Reference {
    both,  ///< Each eye's own.
    left,  ///< One eye's, from which the other's map is derived.
    right,
    view,  ///< The new view's, where the local matcher draws a single one; otherwise as `both`.
};

struct StereoSettings {
    MatcherKind matcher = MatcherKind::sgm;
    Cost cost = Cost::census;
    Reference reference = Reference::both;
    bool subpixel = true;
    int volume_limit = 540;  ///< In millions of cells: 1920x1080 with 256 disparities is just under.
    LocalSettings local;
    SgmSettings sgm;
    BpSettings bp;
    RefineSettings refine;
    StabiliserSettings stabiliser;

    void declare(Parameters& parameters);
    /// Throws a UsageError for a combination that makes no sense.
    void check() const;
    bool operator==(const StereoSettings&) const = default;
};

}  // namespace midview
