// midview inspect: reports what is wrong with a rig.
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include <numbers>

#include "app/command.hpp"
#include "app/report.hpp"
#include "app/run_options.hpp"
#include "core/trace/trace.hpp"
#include "media/formats/still.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/pipeline.hpp"
#include "rig/calibration/calibration.hpp"
#include "rig/report/report_json.hpp"

namespace midview {
namespace {

using Json = nlohmann::ordered_json;

/// A source of unknown length is sampled at this rate.
constexpr double kSamplesPerSecond = 4;

/// One camera of an array, with the rig's report on it and the camera to its right, if there is one.
struct InspectedCamera {
    std::string name;
    ArrayCamera measured;
    std::optional<RigReport> pair;
};

struct Inspection {
    SourceInfo source;
    int samples = 0;
    RigReport rig;
    std::optional<RectifiedCamera> camera;
    Image<Rgba> left_eye;  ///< The best-matched frame's left eye, cropped to `left_eye_place`.
    Rect left_eye_place;
    std::vector<InspectedCamera> cameras;  ///< For an array. All else then describes its first pair.
};

/// Calls `visit` with up to `count` frames, spread over the source or over its --frames.
template <class Visit>
void sample_frames(Source& source, FrameRange range, int count, Visit visit) {
    const SourceInfo& info = source.info();
    if (info.live || !info.frame_count) {
        const int step = std::max(1, int(info.rate / kSamplesPerSecond));
        for (int taken = 0; taken <= (count - 1) * step; ++taken) {
            const auto frame = source.next();
            if (!frame) return;
            if (taken % step == 0) visit(*frame);
        }
        return;
    }
    const std::int64_t end = std::min<std::int64_t>(*info.frame_count, range.end.value_or(INT_MAX));
    const std::int64_t length = std::max<std::int64_t>(1, end - range.first);
    const std::int64_t samples = std::min<std::int64_t>(count, length);
    for (std::int64_t sample = 0; sample < samples; ++sample) {
        // With every frame wanted there is no need to seek, and the first is decoded already.
        if (sample > 0 && samples < length) source.seek(range.first + sample * (length - 1) / (samples - 1));
        const auto frame = source.next();
        if (!frame) return;  // A container may claim more frames than it holds.
        visit(*frame);
    }
}

/// Returns how far a camera's picture lies to the right and downwards of where it belongs, at its centre.
Point offset_of(const ArrayCamera& camera, Size frame) {
    const Point centre{float(frame.width) / 2, float(frame.height) / 2}, moved = camera.to_array(centre);
    return {centre.x - moved.x, centre.y - moved.y};
}

double roll_of(const ArrayCamera& camera) {
    return std::atan2(camera.to_array.m[1][0], camera.to_array.m[0][0]) * 180 / std::numbers::pi;
}

Json to_json(const InspectedCamera& camera, Size frame) {
    const ArrayCamera& measured = camera.measured;
    const DisparityRange* scene = camera.pair && camera.pair->scene ? &*camera.pair->scene : nullptr;
    const auto [red, green, blue] = measured.colour.gain;
    return {{"input", camera.name},
            {"position", rounded(measured.place.x)},
            {"height", rounded(measured.place.y)},
            {"horizontal_offset_px", rounded(offset_of(measured, frame).x)},
            {"vertical_offset_px", rounded(offset_of(measured, frame).y)},
            {"roll_degrees", rounded(roll_of(measured))},
            {"colour_gain", {rounded(red), rounded(green), rounded(blue)}},
            {"inliers", measured.inliers},
            {"scene_min", scene ? Json(scene->min) : Json()},
            {"scene_max", scene ? Json(scene->max) : Json()}};
}

std::string describe(const InspectedCamera& camera, Size frame) {
    const ArrayCamera& measured = camera.measured;
    std::string text = fmt::format("{} stands at {:.3f},{:.3f}, with {} matches", camera.name, measured.place.x,
                                   measured.place.y, measured.inliers);
    if (measured.inliers == 0) text += ", so that is only assumed";
    if (const Point offset = offset_of(measured, frame); measured.to_array != Homography{}) {
        text += fmt::format("; it lies {:.1f} px too far {} and {:.1f} px too {}, rolled by {:.2f}°",
                            std::abs(offset.x), offset.x < 0 ? "left" : "right", std::abs(offset.y),
                            offset.y < 0 ? "high" : "low", roll_of(measured));
    }
    if (const auto [red, green, blue] = measured.colour.gain; measured.colour != ColourMatch{}) {
        text += fmt::format("; its red, green and blue are multiplied by {:.2f}, {:.2f} and {:.2f}", red, green, blue);
    }
    if (camera.pair && camera.pair->scene)
        text += fmt::format("; disparities to the next are {} to {}", camera.pair->scene->min, camera.pair->scene->max);
    return text + ".";
}

Json to_json(const Inspection& inspection) {
    const RigReport& rig = inspection.rig;
    const SourceInfo& source = inspection.source;
    Json json;
    json["input"] = source.name;
    json["layout"] = source.layout;
    json["layout_from"] = source.layout_origin.empty() ? Json() : Json(source.layout_origin);
    json["right_eye_first"] = source.right_eye_first;
    json["projection"] = projection_name(rig.projection.is_spherical() ? rig.projection.kind : Projection::Kind::flat);
    json["frames"] = source.frame_count ? Json(*source.frame_count) : Json();
    json["sync_frames"] = source.sync;
    json["frames_sampled"] = inspection.samples;
    json.update(to_json(rig));
    json["focal_px"] = inspection.camera ? Json(rounded(inspection.camera->focal.x)) : Json();
    json["baseline_mm"] = inspection.camera ? Json(rounded(1000 * inspection.camera->baseline)) : Json();
    for (const InspectedCamera& camera : inspection.cameras) json["cameras"].push_back(to_json(camera, rig.frame));
    return json;
}

void print_text(const Inspection& inspection) {
    const auto line = [](std::string_view topic, const std::string& text, bool problem = false) {
        print_line("{:<12}{} {}", topic, problem ? '!' : ' ', text);
    };
    const SourceInfo& source = inspection.source;
    const RigReport& rig = inspection.rig;
    line("Input", source.name);
    line("Layout", fmt::format("{}{}{}; each eye is {}x{}", source.layout,
                               source.layout_origin.empty() ? "" : ", from its " + source.layout_origin,
                               source.right_eye_first ? ", right eye first" : "", source.eye.width, source.eye.height));
    if (rig.projection.is_spherical()) {
        line("Projection",
             fmt::format("{}, {:g}° wide; a flat window of {}x{} is measured", projection_name(rig.projection.kind),
                         rig.projection.right - rig.projection.left, rig.frame.width, rig.frame.height));
    }
    if (!source.still) {
        line("Frames", fmt::format("{} sampled{}, at {:.4g} a second", inspection.samples,
                                   source.frame_count ? fmt::format(" of {}", *source.frame_count) : "", source.rate));
    }
    for (const InspectedCamera& camera : inspection.cameras) {
        line(fmt::format("Camera {}", &camera - inspection.cameras.data() + 1), describe(camera, rig.frame));
        for (const Advice& fault : camera.pair ? faults_in(*camera.pair) : std::vector<Advice>())
            line("  and next", fault.text, true);
    }
    if (!inspection.cameras.empty()) return;
    if (source.sync != 0) line("Sync", fmt::format("the inputs are shifted as by --sync={}", source.sync));
    if (const auto& camera = inspection.camera) {
        line("Calibration", fmt::format("focal length {:.1f} px, baseline {:.1f} mm{}", camera->focal.x,
                                        1000 * camera->baseline, camera->unit_stated ? "" : " (the unit is assumed)"));
    }
    for (const auto& [level, topic, text] : advise(rig)) line(topic, text, level == Advice::Level::problem);
    if (rig.realigned && rig.alignment && !rig.stated_alignment) {
        line("To pin it", "--align=" + option_text(*rig.alignment));
    }
    if (rig.recoloured && rig.colour && !rig.stated_colour) {
        line("To pin it", "--colour-match=" + option_text(*rig.colour));
    }
}

/// Draws a line from each match's place in the left eye to its place in the right. Level lines mean an aligned rig.
void draw_matches(Inspection& inspection) {
    constexpr int kFractionBits = 4;
    Image<Rgba>& picture = inspection.left_eye;
    cv::Mat canvas(picture.height(), picture.width(), CV_8UC4, picture.data());
    canvas = canvas / 2 + cv::Scalar(0, 0, 0, 255);
    const auto place = [origin = inspection.left_eye_place](Point point) {
        return cv::Point(cv::Point2f(point.x - float(origin.x), point.y - float(origin.y)) * (1 << kFractionBits));
    };
    const int thickness = 1 + picture.width() / 1500;
    for (const RigMatch& match : inspection.rig.matches) {
        const cv::Scalar colour = match.inlier ? cv::Scalar(80, 230, 120, 255) : cv::Scalar(255, 80, 70, 255);
        cv::line(canvas, place(match.left), place(match.right), colour, thickness, cv::LINE_AA, kFractionBits);
        cv::circle(canvas, place(match.left), 2 * thickness << kFractionBits, colour, cv::FILLED, cv::LINE_AA,
                   kFractionBits);
    }
}

/// Surveys an array on its first frame with enough detail, and examines each pair of neighbours.
void examine_array(const Device& device, Source& source, const RigSettings& settings, Inspection& inspection) {
    constexpr int kMostFramesTried = 250;
    CameraArray array(device);
    CameraArray::Input frame;
    for (int tried = 0; tried < kMostFramesTried && !array.geometry().measured; ++tried) {
        const CameraArray::Input next = source.next();
        if (!next) break;
        array.take(frame = next, settings);
    }
    const ArrayGeometry& geometry = array.geometry();
    for (int camera = 0; camera < std::ssize(geometry.cameras); ++camera) {
        InspectedCamera& inspected =
            inspection.cameras.emplace_back(InspectedCamera{frame->array->names[camera], geometry.cameras[camera], {}});
        if ((camera + 1) % geometry.grid.width == 0) continue;
        Rig rig(device);
        rig.set_subject(array.pair_name(camera) + ": ");
        Frame pair = array.pair(camera);
        std::optional<RigHistory> history;
        rig.correct(pair, history, settings_for_pair(settings));
        inspected.pair = rig.report();
        if (camera > 0) continue;
        inspection.rig = rig.report();
        inspection.left_eye = to_host(device, pair.pair().left);
        inspection.left_eye_place = pair.content;
    }
    inspection.samples = 1;
}

class Inspect : public Command {
public:
    void declare(Parameters& options) override {
        options.group("Report");
        options.flag("json", json_, "Print the report as JSON");
        options.number("samples", samples_, {1, 1000}, "", "How many frames of a video or camera to measure");
        options.text("output", picture_path_, "FILE", "Also draw the matches on the left eye, to a still").letter = 'o';
        options_.declare(options);
    }

    void run(const Arguments& inputs) override {
        if (!picture_path_.empty()) require_still_name(picture_path_);
        options_.start_trace(inputs);
        Inspection inspection = examine(inputs);
        options_.finish_trace();
        if (!picture_path_.empty()) {
            draw_matches(inspection);
            write_still(picture_path_, std::as_const(inspection.left_eye).view());
        }
        if (!json_) return print_text(inspection);
        print_json(to_json(inspection));
    }

private:
    Inspection examine(const Arguments& inputs) const {
        const Settings& settings = options_.settings;
        const Device device = open_device(settings.backend);
        const auto source = open_input(inputs, settings, device);
        idle_flags.report(Lacking()
                              .in_input(source->info())
                              .unless(false, prerequisite::kDrawing)
                              .unless(false, prerequisite::kMatching)
                              .unless(false, prerequisite::kNetwork));
        Inspection inspection;
        inspection.source = source->info();
        if (!picture_path_.empty()) {
            check_output(picture_path_, inspection.source.files);
            check_output(picture_path_, files_named_by(settings));
        }

        const std::string& layout = inspection.source.layout;
        if (layout == "rgbd")
            throw UsageError("{} is one picture with a depth map, which has no rig to inspect", inspection.source.name);
        if (layout == "cameras" || layout == "quilt") {
            examine_array(device, *source, settings.rig, inspection);
            return inspection;
        }

        Uploader uploader(device);
        Rig rig(device);
        std::vector<RigReport> reports;
        int most_inliers = -1;
        sample_frames(*source, settings.source.frames, samples_, [&](const DecodedFrame& frame) {
            const TraceFrame traced(frame.index);
            const Frame uploaded = uploader.upload(frame);
            Frame corrected = uploaded;
            std::optional<RigHistory> history;  // Each sample is measured as a shot of its own.
            rig.correct(corrected, history, settings.rig, frame.projection);
            rig.measure_focus(uploaded, *history);
            reports.push_back(rig.report());
            if (picture_path_.empty() || rig.report().inliers <= most_inliers) return;
            most_inliers = rig.report().inliers;
            inspection.left_eye = to_host(device, corrected.pair().left);
            inspection.left_eye_place = corrected.content;
        });
        if (reports.empty()) throw Error("{} has no frames to measure; check --frames", inspection.source.name);
        inspection.samples = int(reports.size());
        inspection.rig = summarise(reports);
        if (rig.calibration()) inspection.camera = rig.calibration()->camera;
        return inspection;
    }

    RunOptions options_;
    bool json_ = false;
    int samples_ = 12;
    std::string picture_path_;
};

const bool kRegistered = register_command<Inspect>(
    {"inspect", "Report what was detected and measured, and what to fix on the rig", "INPUT [RIGHT]", 1, 2});

}  // namespace
}  // namespace midview
