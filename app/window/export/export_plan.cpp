#include "app/window/export/export_plan.hpp"

#include <algorithm>
#include <filesystem>

#include "app/export/export_command.hpp"
#include "app/export/output_defaults.hpp"
#include "app/export/page/page_file.hpp"
#include "app/export/resume.hpp"
#include "app/idle_flags.hpp"
#include "app/run_options.hpp"
#include "app/window/photo_folder.hpp"
#include "media/formats/packing.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/settings_file.hpp"
#include "render/display/panel.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

/// The window's settings that the dialogue lets the user change for one export.
constexpr std::array kOfferedSettings = {"display", "display-size", "frames", "sweep-period"};

const ExportFormat& first_format_of(std::string_view kind) {
    return *std::ranges::find(kExportFormats, kind, &ExportFormat::kind);
}

/// Drops a stem's last words for as long as it declares a layout or a projection, which the output will not have.
std::string without_layout(std::string stem) {
    const auto declares = [](const std::string& name) {
        return packing_from_name(name) || is_rgbd_name(name) ||
               projection_from_name(name).kind != Projection::Kind::unknown;
    };
    while (declares(stem + ".png")) {
        const std::size_t separator = stem.find_last_of("-_. ");
        stem.erase(separator == std::string::npos ? 0 : separator);
    }
    return stem.empty() ? "midview" : stem;
}

/// Returns the end of a stem by which players know the display, or else the display's name.
std::string display_suffix(const DeclaredSettings& declared) {
    const DisplaySettings& display = declared.settings.render.display;
    try {
        if (std::string suffix = name_suffix(display); !suffix.empty()) return suffix;
    } catch (const Error&) {  // The export reports a panel that cannot be found.
    }
    const bool full = display.kind == Display::side_by_side || display.kind == Display::top_bottom;
    return fmt::format("-{}{}", full ? "f" : "", declared.parameters.find("display")->text());
}

/// Returns whether a name is that of a pipe, a stream or a device.
bool names_live_output(const std::string& name) {
    return is_live(output_kind(name)) && name != "-" && !only_looks_like_a_device(name);
}

/// Turns on the networks if `auto` would use them for a still, as the window does for a paused film. `render` would
/// otherwise treat that frame as part of the film, and draw it with the rules on the CPU.
void draw_as_a_still(Settings& settings, Size eye) {
    const Settings still = with_chosen_preset(settings, {.still = true, .eye = eye});
    if (still.preset != Preset::best) return;
    settings.stereo.refine.kind = still.stereo.refine.kind;
    settings.render.synthesis = still.render.synthesis;
}

std::string without_ending(const std::string& name) {
    std::string stem = fs::path(name).replace_extension();
    if (!NumberedName::parse(stem)) return stem;
    const std::size_t number = stem.rfind('%');
    return stem.erase(number > 0 && stem[number - 1] == '-' ? number - 1 : number);
}

}  // namespace

ExportPlan::ExportPlan(Settings settings, std::vector<std::string> inputs, SourceInfo source, std::int64_t frame)
    : shown_(std::move(settings)),
      inputs_(std::move(inputs)),
      source_(std::move(source)),
      frame_(int(frame)),
      format_(&first_format_of(source_.still ? "Picture" : "Video")),
      declared_(shown_) {
    sink_.declare(of_output_);
    of_output_.text("title", title_, "TEXT", "The title of the page; without one, it is the input's name")
        .needs(prerequisite::kPageOutput);
    of_output_.flag("resume", resume_, "Go on from what a cancelled export with this name and these settings has left");
    const SourceSettings& reading = shown_.source;
    if (!source_.still || reading.cameras || !reading.depth_map.empty() || !reading.disparity_files.empty()) return;
    try {
        const PhotoFolder folder(inputs_);
        folder_ = folder.path();
        photographs_ = folder.photographs().size();
    } catch (const Error&) {  // A still need not lie in a folder that can be listed, and is then exported alone.
    }
}

std::string ExportPlan::suggested_name() {
    std::string stem = source_.demo ? "demo" : "midview";
    if (!source_.files.empty()) stem = without_layout(pair_by_name(source_.files).front().stem);
    std::ranges::replace(stem, '%', '_');
    prepare(stem + format_->ending);
    const std::string ending = (format_->kind == "Sharing" ? "" : display_suffix(declared_)) + format_->ending;
    const auto has_that_name = [&](const std::string& input) { return fs::path(input).filename() == stem + ending; };
    return stem + (std::ranges::any_of(source_.files, has_that_name) ? "-midview" : "") + ending;
}

std::string ExportPlan::choose_format(const std::string& name, const ExportFormat& format) {
    const bool keeps_stem = !name.empty() && !names_live_output(name) && name != suggested_name();
    const std::string stem = without_ending(completed(name));
    format_ = &format;
    return keeps_stem ? stem + format.ending : suggested_name();
}

bool ExportPlan::has_format(const std::string& name, const ExportFormat& format) const {
    const std::string file = completed(name);
    if (names_live_output(file) || extension_of(file) != extension_of(std::string("name") + format.ending))
        return false;
    if (NumberedName::parse(file).has_value() != (format.kind == "Sequence")) return false;
    return (kind_of(file) == OutputKind::animation) == (format.kind == "Animation");
}

std::string ExportPlan::completed(const std::string& name) const {
    if (!extension_of(name).empty() || names_live_output(name)) return name;
    return name + format_->ending;
}

/// Only the button tells an animated WebP from a still one.
bool ExportPlan::animates(const std::string& file) const {
    return format_->kind == "Animation" && extension_of(file) == ".webp" && !NumberedName::parse(file);
}

bool ExportPlan::takes_folder(const std::string& name) const {
    const OutputKind kind = kind_of(completed(name));
    return photographs_ > 1 && kind != OutputKind::sequence && !is_live(kind);
}

/// A photograph needs a sweep to become a film, but a stream or a device can repeat the one picture.
bool ExportPlan::sweeps(const std::string& file) const {
    const OutputKind kind = kind_of(file);
    return holds_many_frames(kind) && (shown_.render.sweep || (source_.still && !is_real_time(kind)));
}

bool ExportPlan::offers(const Parameter& option, const std::string& file) const {
    const OutputKind kind = kind_of(file);
    if (option.name == "display") return !is_stereo_jpeg_name(file);
    if (option.name == "frames") return holds_many_frames(kind) && !source_.still;
    if (option.name == "sweep-period")
        return source_.still && sweeps(file) && !shown_.render.sweep_path.has_key_frames();
    if (kind == OutputKind::video_device && option.name != "display-size") return false;  // It takes bare pixels.
    if (option.name == "resume") return is_resumable(source_, kind);
    if (option.name == "animate" || (option.name == "audio" && !source_.open_sound)) return false;
    if (option.name == "subtitles" && !source_.extras) return false;
    if (option.name == "metadata" && (source_.demo || kind == OutputKind::animation)) return false;
    if (option.name == "keep-location") return sink_.metadata.kept && offers(*of_output_.find("metadata"), file);
    return !Lacking().in_output(file, animates(file)).first_for(option);
}

void ExportPlan::prepare(const std::string& file) {
    Settings& settings = declared_.settings = shown_;
    sink_ = {.animate = animates(file)};
    title_.clear();
    resume_ = false;
    settings.render.sweep = sweeps(file);
    if (!settings.render.sweep) {  // The command would warn that these have no effect.
        settings.render.sweep_path = {};
        settings.render.sweep_period = RenderSettings{}.sweep_period;
    }
    const bool takes_one_frame = !source_.still && !holds_many_frames(kind_of(file));
    if (takes_one_frame) settings.source.frames = {frame_, frame_ + 1};

    Display& display = settings.render.display.kind;
    if (is_stereo_jpeg_name(file)) display = Display::side_by_side;
    if (is_page_name(file) && display != Display::anaglyph && display != Display::side_by_side) display = Display::view;
    for (const Parameters* parameters : {&declared_.parameters, &of_output_}) {
        for (const Parameter& option : parameters->all()) {
            if (edits_.contains(option.name) && offers(option, file)) option.assign(edits_.at(option.name));
        }
    }
    if (takes_one_frame) draw_as_a_still(settings, source_.eye);
}

std::vector<const Parameter*> ExportPlan::options(const std::string& name) {
    const std::string file = completed(name);
    prepare(file);
    std::vector<const Parameter*> offered;
    for (const char* setting : kOfferedSettings) offered.push_back(declared_.parameters.find(setting));
    for (const Parameter& option : of_output_.all()) offered.push_back(&option);
    std::erase_if(offered, [&](const Parameter* option) { return !offers(*option, file); });

    std::set<std::string> typed;
    for (const auto& [edited, value] : edits_) typed.insert(edited);
    apply_output_defaults(file, source_, typed, declared_.settings, sink_);
    return offered;
}

void ExportPlan::set(const Parameter& option, const std::string& value) {
    option.assign(value);
    edits_[option.name] = value;
}

std::string ExportPlan::output(const std::string& name) const {
    const std::string file = completed(name);
    return exports_folder(file) && !is_page_name(file) ? without_ending(file) : file;
}

std::string ExportPlan::summary(const std::string& name) const {
    const std::string file = completed(name);
    const bool moves = holds_many_frames(kind_of(file));
    if (exports_folder(file)) {
        if (is_page_name(file)) return fmt::format("One page with a gallery of {} photographs.", photographs_);
        return fmt::format("A {} file for each of {} photographs, in the folder {}.", extension_of(file), photographs_,
                           fs::path(output(file)).filename().string());
    }
    if (source_.still && is_real_time(kind_of(file)))
        return fmt::format("{}, over and over until you cancel.", sweeps(file) ? "The sweep" : "This picture");
    if (moves)
        return source_.still ? "One sweep of the camera, which loops."
                             : "The input's frames, with the window's settings.";
    const std::string subject = source_.still ? "this photograph" : fmt::format("frame {}", frame_);
    if (is_page_name(file)) return fmt::format("A web page in which to look around {}.", subject);
    return fmt::format("{} of {}.", is_stereo_jpeg_name(file) ? "Both eyes" : "One picture", subject);
}

void ExportPlan::check(const std::string& name) const {
    const std::string file = completed(name);
    if (file == "/dev/stdout") throw UsageError("an export from the window cannot write to standard output");
    if (names_live_output(file)) return;
    if (!is_page_name(file)) require_sink_name(file);
    if (output(file) == file) {
        check_output(file, files_named_by(shown_, source_.files));
    } else {
        require_another_folder(folder_, output(file));
    }
}

std::vector<std::string> ExportPlan::command(const std::string& name) {
    const std::string file = completed(name);
    const std::vector<const Parameter*> offered = options(file);
    prepare(file);  // The command applies the output's defaults itself, to each photograph of a folder.

    std::vector<std::string> words = {"render"};
    for (const std::string& input : exports_folder(file) ? std::vector{folder_} : inputs_) {
        words.push_back(input.starts_with('-') ? "./" + input : input);
    }
    words.push_back("--output=" + output(file));
    if (output(file) != file) words.push_back("--extension=" + extension_of(file));
    if (sink_.animate) words.emplace_back("--animate");
    const std::vector<std::string> flags =
        settings_as_flags(declared_.parameters, DeclaredSettings(RunOptions().settings).parameters);
    words.insert(words.end(), flags.begin(), flags.end());
    // An edit is passed even if it equals the usual default, because the format may have another default.
    for (const Parameter* option : offered) {
        if (edits_.contains(option->name) && !option->text().empty())
            words.push_back(fmt::format("--{}={}", option->name, option->text()));
    }
    return words;
}

}  // namespace midview
