// The settings of the stereo stage.
#pragma once

#include "stereo/bp/bp_matcher.hpp"
#include "stereo/local/local_matcher.hpp"
#include "stereo/refine/refiner.hpp"
#include "stereo/sgm/sgm_matcher.hpp"
#include "stereo/temporal/stabiliser.hpp"

namespace midview {

enum class MatcherKind { local, sgm, bp };

/// The reference view: the one in whose pixel grid the match is made.
enum class Reference {
    both,  ///< Each eye is matched in its own grid.
    left,  ///< Only that eye is matched, and the other's map is derived from it.
    right,
    view,  ///< The classic chain: the local matcher matches in the new view's grid.
};

struct StereoSettings {
    MatcherKind matcher = MatcherKind::sgm;
    Cost cost = Cost::census;
    Reference reference = Reference::both;
    bool subpixel = true;
    int volume_limit = 540;  ///< In millions of cells: 1920x1080 with 256 disparities is just under.
    /// Runs the local matcher in the thread's OpenGL context, which needs the CPU as the device. It is not a parameter:
    /// resolve() in pipeline/settings.hpp sets it for --backend gl.
    bool local_on_gl = false;
    LocalSettings local;
    SgmSettings sgm;
    BpSettings bp;
    RefineSettings refine;
    StabiliserSettings stabiliser;

    void declare(Parameters& parameters);
    bool operator==(const StereoSettings&) const = default;
};

}  // namespace midview
