// The prerequisites of parameters that depend on the whole run: its input, its output and its resolved settings. A
// declaration names them, and the command that knows the run says which are lacking.
#pragma once

#include "core/parameters.hpp"

namespace midview::prerequisite {

inline const Prerequisite kStills{"stills as the input"};
inline const Prerequisite kVideo{"a video or a stream as the input"};
inline const Prerequisite kCamera{"a camera as the input"};
inline const Prerequisite kDemo{"the demo as the input"};
inline const Prerequisite kPackedEyes{"an input that holds both eyes in one picture"};
inline const Prerequisite kSeparateEyes{"an input or a track for each eye"};
inline const Prerequisite kSphericalEyes{"VR180 or fisheye eyes; see --input-projection"};
inline const Prerequisite kMovingInput{"an input of several frames"};
inline const Prerequisite kDepthMap{"--depth-map or --layout rgbd"};
inline const Prerequisite kArray{"--cameras"};
inline const Prerequisite kStillsInTime{"an input or an output of several frames"};
inline const Prerequisite kFolder{"a folder as the input"};

inline const Prerequisite kMovingOutput{"a video or a %03d sequence as the output"};
inline const Prerequisite kVideoOutput{"a video as the output"};
inline const Prerequisite kPipeOutput{"a pipe as the output"};
inline const Prerequisite kAnimationOutput{"a .png or .webp file as the output"};
inline const Prerequisite kPageOutput{"an .html page as the output"};
inline const Prerequisite kLossyOutput{"a lossy format as the output"};

inline const Prerequisite kDrawing{"a command that draws views"};
inline const Prerequisite kMatching{"matching, which given maps and inspect skip"};
inline const Prerequisite kEyeMaps{"the eyes' depth, which --reference view skips"};
inline const Prerequisite kNetwork{"--refinement learned or --synthesis learned"};
inline const Prerequisite kDepthFit{"a depth map, or an --auto-depth that fits this display or sweep"};
inline const Prerequisite kSeveralViewpoints{"--sweep or a --display of several views"};

}  // namespace midview::prerequisite
