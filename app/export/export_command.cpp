#include "app/export/export_command.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "app/export/history_renewal.hpp"
#include "app/export/progress.hpp"
#include "app/export/resume.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "media/write/sink.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

constexpr int kDemoFrames = 300;
/// This many frames are enough for depth to settle, though not to become that of a single run.
constexpr int kShortWarmUp = 30;

std::optional<std::int64_t> expected_count(const FrameRange& frames, const SourceInfo& source) {
    std::optional<std::int64_t> end = source.frame_count;
    if (frames.end && (!end || *frames.end < *end)) end = frames.end;
    return end ? std::optional(std::max<std::int64_t>(*end - frames.first, 1)) : std::nullopt;
}

/// A chunk's last frame lasts until the next chunk's first. At a variable rate that time is known only by reading one
/// frame more.
bool looks_ahead(const SourceSettings& settings, const std::string& output) {
    return settings.frames.end && settings.disparity_files.empty() && output_kind(output) == OutputKind::video;
}

/// Returns the newest frame of a source that runs in real time. A frame that has waited longer than it lasts is passed
/// over, unless it is the last.
Pipeline::Input next_fresh(Source& source) {
    const auto is_stale = [](const DecodedFrame& frame) {
        return std::chrono::steady_clock::now() - frame.captured > std::chrono::duration<double>(frame.duration);
    };
    Pipeline::Input frame = source.next();
    while (frame && is_stale(*frame)) {
        const Pipeline::Input following = source.next();
        if (!following) break;
        const auto newer = std::make_shared<DecodedFrame>(*following);
        newer->starts_shot |= frame->starts_shot;
        frame = newer;
    }
    return frame;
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
            const Pipeline::Input frame = source.next();
            if (!frame) continue;
            const TraceFrame traced(frame->index);
            process(frame);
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

void require_another_folder(const std::string& folder, const std::string& output_folder) {
    if (std::error_code missing; fs::equivalent(folder, output_folder, missing)) {
        throw UsageError("{} holds the inputs; name another folder for the outputs", output_folder);
    }
}

std::vector<Conversion> plan_folder(const std::string& folder, const std::string& output_folder,
                                    const std::string& ending) {
    std::error_code failure;
    const OutputKind kind = output_kind(output_folder);
    const bool only_looks_like_one = kind == OutputKind::sequence || only_looks_like_a_device(output_folder);
    if (!fs::is_directory(output_folder, failure) &&
        (is_still_name(output_folder) || (holds_many_frames(kind) && !only_looks_like_one))) {
        throw UsageError("{} is a folder, so -o must name a folder too, and not {}", folder, shown_name(output_folder));
    }
    require_another_folder(folder, output_folder);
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
                  const std::function<void(const Conversion&)>& convert, const std::function<void()>& finish) {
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
    if (finish && failed.size() < conversions.size()) finish();
    if (failed.empty()) return progress.finish(output_folder);
    throw Error("converted {} of {} photographs; failed: {}", conversions.size() - failed.size(), conversions.size(),
                fmt::join(failed, ", "));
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
    const bool folder = arguments.size() == 1 && arguments[0] != "demo" && !settings().source.cameras &&
                        std::filesystem::is_directory(arguments[0], missing);
    idle_flags.report(Lacking().unless(folder, prerequisite::kFolder));
    catch_interrupts();
    // An export ends with the window that started it, even if that is killed.
    if (std::getenv(kProgressLinesVariable)) prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (!folder) check_name(output_.path());
    run_.start_trace(arguments);
    if (folder) {
        export_folder(arguments[0], output_.path());
    } else {
        export_input(arguments, output_.path(), open_device(settings().backend));
    }
    run_.finish_trace();
}

void ExportCommand::export_folder(const std::string& folder, const std::string& output) {
    const std::string ending = name_ending(extension_.empty() || extension_[0] == '.' ? extension_ : "." + extension_);
    check_name("NAME" + ending);
    const std::vector<Conversion> conversions = plan_folder(folder, output, ending);
    const Device device = open_device(settings().backend);
    convert_each(conversions, output,
                 [&](const Conversion& photograph) { export_input(photograph.inputs, photograph.output, device); });
}

void ExportCommand::export_input(const Arguments& inputs, const std::string& output, const Device& device) const {
    resolve(settings());  // Contradictory settings are refused before the input is opened.
    Settings reading = settings();
    const bool may_animate = sink_.animate || (settings().render.sweep && extension_of(output) == ".webp");
    reading.source.keep_profile = keeps_colour_space() && sink_.metadata.keep_profile_in(output) &&
                                  output_kind(output, may_animate) != OutputKind::animation;
    FrameRange& read = reading.source.frames;
    if (looks_ahead(reading.source, output)) ++*read.end;
    if (!holds_many_frames(output_kind(output, sink_.animate))) read.end = read.first + 1;
    const std::unique_ptr<Source> source = open_input(inputs, reading, device);

    Settings adapted = settings();
    SinkSettings sink = sink_;
    adapt(output, source->info(), adapted, sink);
    const bool many_frames = holds_many_frames(output_kind(output, sink.animate));
    const Workload workload{.on_cuda = device.is_cuda(),
                            .still = source->info().still && !(adapted.render.sweep && many_frames),
                            .eye = source->info().eye};
    announcer_.announce(adapted, workload);
    ExportRun run{resolve(adapted, workload), Pipeline(device), sink};
    // A sweep moves the one frame that a still takes from a video, unless that is the first.
    const bool time_passes = many_frames || read.first > 0;
    idle_flags.report(Lacking()
                          .in_input(source->info())
                          .in_output(output, sink.animate)
                          .in_settings(run.settings, draws())
                          .unless(!source->info().still || many_frames, prerequisite::kStillsInTime)
                          .unless(time_passes, prerequisite::kMovingOutput));
    export_frames(*source, output, run);
}

void ExportCommand::export_frames(Source& source, const std::string& output, ExportRun& run) const {
    const SourceInfo& info = source.info();
    const OutputKind kind = output_kind(output, run.sink.animate);
    FrameRange frames = frames_to_export(info, output, kind);
    const int first = frames.first;
    std::optional<Resumption> resumption;
    if (is_resumable(info, kind)) {
        resumption.emplace(output, source, frames, Fingerprint(info, *options_, run.settings), resume_);
        resumption->configure(run.sink);
        frames.first = resumption->next_frame();
    } else if (resume_ && info.live && (kind == OutputKind::video || kind == OutputKind::sequence)) {
        throw UsageError("--resume: {} cannot be read a second time; export from a file", info.name);
    } else if (resume_ && holds_many_frames(kind) && !info.still) {
        throw UsageError("--resume: {} cannot be continued; only a video file or a sequence can", shown_name(output));
    }

    const std::unique_ptr<Export> result = open(output, info, run);
    const bool keeps_up = is_live(kind) && is_real_time(info);
    HistoryRenewal renewal(run.pipeline, [&](float share) { result->fade_in(share); });
    const auto process = [&](const Pipeline::Input& frame) {
        // A renewal processes some frames twice, which would hold up an output that somebody is watching.
        if (keeps_up || is_real_time(kind)) return result->process(frame);
        renewal.process(frame->index, [&] { result->process(frame); });
    };
    if (!info.live) warm_up(source, warm_up_start(first, frames.first, kind), frames.first, process);
    if (resumption) resumption->begin();

    Progress progress(expected_count(frames, info), "frames");
    Pipeline::Input frame;
    while ((frame = keeps_up ? next_fresh(source) : source.next())) {
        std::optional<TraceFrame> traced;
        if (!result->traces_its_pictures()) traced.emplace(frame->index);
        if (!info.still) trace_counter(trace_name::kBudget, 1000 / info.rate);
        process(frame);
        if (interrupted()) throw Interrupted();
        const bool last = frame->index + 1 == frames.end;
        DecodedFrame timed = *frame;
        if (const Pipeline::Input following =
                last && looks_ahead(settings().source, output) && !info.live ? source.next() : nullptr) {
            timed.duration = following->time - frame->time;
        }
        result->write(timed);
        progress.advance();
        if (last) break;
    }
    result->finish(frame == nullptr);
    if (resumption) resumption->finish();
    progress.finish(shown_name(output));
}

/// Returns the frame on which the pipeline starts, for an output that begins at `first` and is written from `next` on.
int ExportCommand::warm_up_start(int first, int next, OutputKind kind) const {
    const int exact = HistoryRenewal::start_for(next);
    if (!warm_up_frames_ && holds_many_frames(kind) && !is_real_time(kind)) return exact;
    const int stated = std::max(first - warm_up_frames_.value_or(kShortWarmUp), 0);
    return next > first ? std::max(stated, exact) : stated;
}

FrameRange ExportCommand::frames_to_export(const SourceInfo& source, const std::string& output, OutputKind kind) const {
    FrameRange frames = settings().source.frames;
    if (!holds_many_frames(kind)) {
        if (expected_count(frames, source) != 1) {
            notice("{} takes frame {} only; name a video or a %03d sequence for more", output, frames.first);
        }
        frames.end = frames.first + 1;
    } else if (source.demo && !frames.end && !is_real_time(kind)) {
        notice("the demo has no end, so {} frames are written; --frames sets another number", kDemoFrames);
        frames.end = frames.first + kDemoFrames;
    }
    return frames;
}

}  // namespace midview
