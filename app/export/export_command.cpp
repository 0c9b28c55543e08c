#include "app/export/export_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/export/history_renewal.hpp"
#include "app/export/progress.hpp"
#include "app/export/resume.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "media/write/sink.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

std::vector<NamedPhotograph> photographs_in(const std::string& folder) {
    std::vector<std::string> photographs;
    int others = 0;
    std::error_code failure;
    for (const fs::path& path : fs::directory_iterator(folder, failure)) {
        if (path.filename().string().starts_with('.')) continue;  // Skips hidden files, such as macOS's "._" files.
        // The name must fit too, because cameras' raw files and thumbnails start as stills do.
        if ((is_still_name(path) || extension_of(path) == ".gif") && is_still_file(path)) {
            photographs.push_back(path);
        } else {
            ++others;
        }
    }
    if (failure) throw Error("cannot read {}: {}", folder, failure.message());
    if (photographs.empty()) throw Error("{} holds no photographs", folder);
    if (others > 0) notice("passing over what is no photograph in {}: {} of its entries", folder, others);
    return pair_by_name(photographs);
}

constexpr int kDemoFrames = 300;
/// This many frames are enough for depth to settle, though not to become that of a single run.
constexpr int kShortWarmUp = 30;

std::optional<std::int64_t> expected_count(const FrameRange& frames, const SourceInfo& source) {
    std::optional<std::int64_t> end = source.frame_count;
    if (frames.end && (!end || *frames.end < *end)) end = frames.end;
    return end ? std::optional(std::max<std::int64_t>(*end - frames.first, 1)) : std::nullopt;
}

/// Runs the frames before `first` through the pipeline without writing them, and leaves the source at `first`.
void warm_up(Source& source, int from, int first, const std::function<void(const Pipeline::Input&)>& process) {
    if (from == first) return;
    if (first - from > kShortWarmUp) {
        notice("warming up on frames {} to {}", from, first - 1);
    }
    source.seek(from);
    try {
        for (int index = from; index < first; ++index) {
            if (const Pipeline::Input frame = source.next()) process(frame);
        }
    } catch (const Interrupted&) {
        throw;
    } catch (const DeviceLost&) {
        throw;
    } catch (const Error& failure) {
        // The user may have given --frames just to get past this damage.
        warn("starting without a warm-up: {}", failure.what());
        source.seek(first);
    }
}

}  // namespace

std::vector<Conversion> plan_folder(const std::string& folder, const std::string& output_folder,
                                    const std::string& ending) {
    std::error_code failure;
    if (!fs::is_directory(output_folder, failure) && (is_still_name(output_folder) || is_video_name(output_folder))) {
        throw UsageError("{} is a folder, so -o must name a folder too, and not {}", folder, output_folder);
    }
    if (fs::equivalent(folder, output_folder, failure)) {
        throw UsageError("{} holds the inputs; name another folder for the outputs", output_folder);
    }
    std::vector<Conversion> conversions;
    std::set<std::string> taken;
    for (const NamedPhotograph& photograph : photographs_in(folder)) {
        std::string stem = photograph.stem;
        if (NumberedName::parse(stem + ending)) std::replace(stem.begin(), stem.end(), '%', '_');
        // Cameras save DSCF0001.JPG beside DSCF0001.MPO.
        while (!taken.insert(lower_case(stem)).second) stem += fs::path(photograph.files[0]).extension().string();
        conversions.push_back({photograph.files, fs::path(output_folder) / (stem + ending)});
    }
    fs::create_directories(output_folder, failure);
    if (failure) throw Error("cannot make the folder {}: {}", output_folder, failure.message());
    return conversions;
}

void convert_each(const std::vector<Conversion>& conversions, const std::string& output_folder,
                  const std::function<void(const Conversion&)>& convert) {
    std::vector<std::string> failed;
    Progress progress(conversions.size(), "photographs");
    for (const Conversion& conversion : conversions) {
        try {
            convert(conversion);
        } catch (const Interrupted&) {
            throw;
        } catch (const UsageError&) {
            throw;  // A wrong call would fail for every other photograph too.
        } catch (const DeviceLost&) {
            throw;
        } catch (const std::exception& failure) {
            warn("{}", failure.what());
            failed.push_back(fs::path(conversion.inputs[0]).filename());
        }
        progress.advance();
    }
    if (failed.empty()) return progress.finish(output_folder);
    throw Error("converted {} of {} photographs; failed: {}", conversions.size() - failed.size(), conversions.size(),
                fmt::join(failed, ", "));
}

bool holds_many_frames(const std::string& output) {
    return is_video_name(output) || NumberedName::parse(output);
}

void ExportCommand::declare(Parameters& options) {
    run_.declare(options);
    output_.declare(options, output_help());
    sink_.declare(options);
    options_ = &options;
    options.flag("resume", resume_, "Go on from what an interrupted export of this video or sequence has left")
        .needs(prerequisite::kMovingInput)
        .needs(prerequisite::kMovingOutput);
    options
        .custom(
            "warm-up", "auto|FRAMES", [this] { return warm_up_frames_ ? std::to_string(*warm_up_frames_) : "auto"; },
            [this](std::string_view text) {
                warm_up_frames_ = trim(text) == "auto" ? std::nullopt : std::optional(parse_integer(text, {0, 10000}));
            },
            "How far before --frames the pipeline starts; auto makes chunks equal a single run")
        .needs(prerequisite::kMovingInput)
        .needs({"--frames that start after frame 0", [this] { return settings().source.frames.first > 0; }});
    options.text("extension", extension_, "EXT", "The kind of file that a folder's photographs become, such as jpg")
        .needs(prerequisite::kFolder);
}

void ExportCommand::run(const Arguments& arguments) {
    std::error_code missing;
    const bool folder =
        arguments.size() == 1 && arguments[0] != "demo" && std::filesystem::is_directory(arguments[0], missing);
    idle_flags.report(Lacking().unless(folder, prerequisite::kFolder));
    catch_interrupts();
    if (!folder) check_name(output_.path());
    run_.start_trace(arguments);
    if (folder) {
        export_folder(arguments[0]);
    } else {
        export_input(arguments, output_.path(), open_device(settings().backend));
    }
    run_.finish_trace();
}

void ExportCommand::export_folder(const std::string& folder) const {
    const std::string ending = name_ending(extension_.empty() || extension_[0] == '.' ? extension_ : "." + extension_);
    check_name("NAME" + ending);
    const std::vector<Conversion> conversions = plan_folder(folder, output_.path(), ending);
    const Device device = open_device(settings().backend);
    convert_each(conversions, output_.path(),
                 [&](const Conversion& photograph) { export_input(photograph.inputs, photograph.output, device); });
}

void ExportCommand::export_input(const Arguments& inputs, const std::string& output, const Device& device) const {
    resolve(settings());  // Contradictory settings are refused before the input is opened.
    Settings reading = settings();
    reading.source.keep_profile = keeps_colour_space() && sink_.metadata.keep_profile_in(output);
    FrameRange& read = reading.source.frames;
    // A chunk's last frame lasts until the next chunk's first. At a variable rate that time is known only by reading
    // one frame more.
    const bool looks_ahead = read.end && reading.source.disparity_files.empty() && is_video_name(output);
    if (looks_ahead) ++*read.end;
    if (!holds_many_frames(output)) read.end = read.first + 1;
    const std::unique_ptr<Source> source = open_input(inputs, reading, device);
    const Workload workload{.on_cuda = device.is_cuda(),
                            .still = source->info().still && !(settings().render.sweep && holds_many_frames(output)),
                            .eye = source->info().eye};
    announcer_.announce(settings(), workload);
    ExportRun run{resolve(settings(), workload), Pipeline(device), sink_};
    // A sweep moves the one frame that a still takes from a video, unless that is the first.
    const bool time_passes = holds_many_frames(output) || read.first > 0;
    idle_flags.report(Lacking()
                          .in_input(source->info())
                          .in_output(output)
                          .in_settings(run.settings, draws())
                          .unless(time_passes, prerequisite::kMovingOutput));

    FrameRange frames = frames_to_export(source->info(), output);
    const int first = frames.first;
    std::optional<Resumption> resumption;
    if (holds_many_frames(output) && !source->info().still && !source->info().live) {
        resumption.emplace(output, *source, frames, Fingerprint(source->info(), *options_, run.settings), resume_);
        resumption->configure(run.sink);
        frames.first = resumption->next_frame();
    } else if (resume_ && holds_many_frames(output) && source->info().live) {
        throw UsageError("--resume: {} cannot be read a second time; export from a file", source->info().name);
    }

    const std::unique_ptr<Export> result = open(output, source->info(), run);
    HistoryRenewal renewal(run.pipeline, [&](float share) { result->fade_in(share); });
    const auto process = [&](const Pipeline::Input& frame) {
        renewal.process(frame->index, [&] { result->process(frame); });
    };
    if (!source->info().live) warm_up(*source, warm_up_start(first, frames.first, output), frames.first, process);
    if (resumption) resumption->begin();

    Progress progress(expected_count(frames, source->info()), "frames");
    Pipeline::Input frame;
    while ((frame = source->next())) {
        std::optional<TraceFrame> traced;
        if (!result->traces_its_pictures()) traced.emplace(frame->index);
        process(frame);
        if (interrupted()) throw Interrupted();
        const bool last = frame->index + 1 == frames.end;
        DecodedFrame timed = *frame;
        if (const Pipeline::Input following = last && looks_ahead && !source->info().live ? source->next() : nullptr) {
            timed.duration = following->time - frame->time;
        }
        result->write(timed);
        progress.advance();
        if (last) break;
    }
    result->finish(frame == nullptr);
    if (resumption) resumption->finish();
    progress.finish(output);
}

/// Returns the frame on which the pipeline starts, for an output that begins at `first` and is written from `next` on.
int ExportCommand::warm_up_start(int first, int next, const std::string& output) const {
    const int exact = HistoryRenewal::start_for(next);
    if (!warm_up_frames_ && holds_many_frames(output)) return exact;
    const int stated = std::max(first - warm_up_frames_.value_or(kShortWarmUp), 0);
    return next > first ? std::max(stated, exact) : stated;
}

FrameRange ExportCommand::frames_to_export(const SourceInfo& source, const std::string& output) const {
    FrameRange frames = settings().source.frames;
    if (!holds_many_frames(output)) {
        if (expected_count(frames, source) != 1) {
            notice("{} takes frame {} only; name a video or a %03d sequence for more", output, frames.first);
        }
        frames.end = frames.first + 1;
    } else if (source.demo && !frames.end) {
        notice("the demo has no end, so {} frames are written; --frames sets another number", kDemoFrames);
        frames.end = frames.first + kDemoFrames;
    }
    return frames;
}

}  // namespace midview
