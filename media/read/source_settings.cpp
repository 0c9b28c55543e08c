#include "media/read/source_settings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/prerequisites.hpp"

namespace midview {
namespace {

std::vector<std::pair<std::string, Layout>> layouts() {
    return {{"auto", Layout::automatic},  {"sbs", Layout::sbs},         {"half-sbs", Layout::half_sbs},
            {"tb", Layout::tb},           {"half-tb", Layout::half_tb}, {"rows", Layout::rows},
            {"columns", Layout::columns}, {"frames", Layout::frames},   {"checker", Layout::checker},
            {"rgbd", Layout::rgbd}};
}

std::vector<std::pair<std::string, Projection::Kind>> projections() {
    using enum Projection::Kind;
    return {{"auto", unknown}, {"flat", flat}, {"vr180", equirectangular}, {"fisheye", fisheye}};
}

FrameRange parse_frames(std::string_view text) {
    constexpr int kMaxFrameNumber = 1'000'000'000;  // This leaves room to count on without overflow.
    const std::vector<std::string_view> ends = split(text, ':');
    if (ends.size() != 2) throw UsageError("expected FIRST:END, such as 0:100 for the first hundred frames");
    FrameRange range;
    if (!ends[0].empty()) range.first = parse_integer(ends[0], {0, kMaxFrameNumber});
    if (!ends[1].empty()) range.end = parse_integer(ends[1], {0, kMaxFrameNumber});
    if (range.end && *range.end <= range.first) throw UsageError("END is left out, so it must be above FIRST");
    return range;
}

std::optional<int> parse_sync(std::string_view text) {
    constexpr int kMaxShift = 1'000'000;
    if (trim(text) == "auto") return std::nullopt;
    return parse_integer(text, {-kMaxShift, kMaxShift});
}

}  // namespace

std::string layout_name(Layout layout) {
    const auto all = layouts();
    return std::find_if(all.begin(), all.end(), [&](const auto& entry) { return entry.second == layout; })->first;
}

std::string projection_name(Projection::Kind kind) {
    const auto all = projections();
    return std::ranges::find_if(all, [&](const auto& entry) { return entry.second == kind; })->first;
}

void SourceSettings::declare(Parameters& parameters) {
    parameters.group("Input");
    parameters
        .choice("layout", layout, layouts(), "How one input holds both eyes, or with rgbd a picture and its depth")
        .needs(prerequisite::kPackedEyes);
    parameters.flag("swap-eyes", swap_eyes, "Exchange the left and the right eye");
    if (!as_stored) {
        parameters.choice("input-projection", projection, projections(), "How each eye maps directions to pixels");
        parameters
            .choice("mount", crop_mount, {{"crop", true}, {"keep", false}},
                    "What becomes of a scanned card's mount, or of any plain border around a still")
            .needs(prerequisite::kStills);
    }
    parameters.custom(
        "frames", "FIRST:END",
        [this] { return fmt::format("{}:{}", frames.first, frames.end ? std::to_string(*frames.end) : ""); },
        [this](std::string_view text) { frames = parse_frames(text); },
        "The frames to use, counted from 0, without END");
    parameters
        .custom(
            "sync", "auto|FRAMES", [this] { return sync ? std::to_string(*sync) : "auto"; },
            [this](std::string_view text) { sync = parse_sync(text); },
            "How many frames after the left input the right one starts; negative if before")
        .needs(prerequisite::kSeparateEyes)
        .needs(prerequisite::kMovingInput);
    parameters.list("disparity", disparity_files, "LEFT [RIGHT]",
                    "Disparity maps from elsewhere (PFM or KITTI PNG), used instead of matching");
    parameters.text("depth-map", depth_map, "FILE",
                    "The depth of one ordinary photograph or film: a grey still, a sequence, a video or PFM");
    parameters
        .choice("depth-near", near_is_dark, {{"bright", false}, {"dark", true}}, "Which end of a depth map is near")
        .needs(prerequisite::kDepthMap);
    parameters.flag("cameras", cameras,
                    "Take the inputs as 3 to 64 cameras from left to right, or as a folder of them");
    parameters
        .size("camera-grid", camera_grid, {0, 128},
              "Columns and rows of the cameras, or of a quilt's tiles; 0 for one row")
        .needs(prerequisite::kArray);
    parameters
        .number("sequence-rate", sequence_rate, {0.01, 1000}, "fps",
                "The rate of a sequence of stills, or of a photograph's sweep")
        .needs(prerequisite::kStills)
        .needs(prerequisite::kStillsInTime);
    parameters
        .choice("sample-bits", sample_bits, {{"auto", 0}, {"8", 8}, {"10", 10}, {"12", 12}, {"14", 14}, {"16", 16}},
                "How many bits of a still's 16-bit samples the camera used")
        .needs(prerequisite::kStills);
    parameters
        .choice("decoder", decoder,
                {{"auto", Decoder::automatic}, {"nvdec", Decoder::nvdec}, {"software", Decoder::software}},
                "What decodes video")
        .needs(prerequisite::kVideo);
    parameters
        .choice("deinterlace", deinterlace,
                {{"auto", Deinterlace::automatic}, {"on", Deinterlace::on}, {"off", Deinterlace::off}},
                "Whether to deinterlace video; auto follows its flags")
        .needs(prerequisite::kVideo);
    parameters.flag("skip-damage", skip_damage, "Go on past damaged parts of a video file").needs(prerequisite::kVideo);
    parameters.size("camera-size", camera.size, {0, 2 * kMaxEyeSide}, "The size to ask of a camera; 0 for its own")
        .needs(prerequisite::kCamera);
    parameters.number("camera-rate", camera.rate, {0, 1000}, "fps", "The rate to ask of a camera; 0 for about 30")
        .needs(prerequisite::kCamera);
    using Format = CameraSettings::Format;
    parameters
        .choice("camera-format", camera.format,
                {{"auto", Format::automatic}, {"mjpeg", Format::mjpeg}, {"yuyv", Format::yuyv}},
                "The pixel format to ask of a camera")
        .needs(prerequisite::kCamera);
    parameters.size("demo-size", demo_size, {16, kMaxEyeSide}, "The size of the demo scene").needs(prerequisite::kDemo);
}

}  // namespace midview
