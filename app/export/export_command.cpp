#include "app/export/export_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/export/progress.hpp"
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

std::optional<std::int64_t> expected_count(const FrameRange& frames, const SourceInfo& source) {
    std::optional<std::int64_t> end = source.frame_count;
    if (frames.end && (!end || *frames.end < *end)) end = frames.end;
    return end ? std::optional(std::max<std::int64_t>(*end - frames.first, 1)) : std::nullopt;
}

/// Runs the frames before `first` through the pipeline without writing them, and leaves the source at `first`.
void warm_up(Source& source, int from, int first, Export& result) {
    if (from == first) return;
    source.seek(from);
    try {
        for (int index = from; index < first; ++index) {
            if (const Pipeline::Input frame = source.next()) result.process(frame);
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
    options
        .number("warm-up", warm_up_frames_, {0, 10000}, "frames",
                "How far before --frames the pipeline starts, so that chunks join smoothly")
        .needs(prerequisite::kMovingInput)
        .needs({"--frames that start after frame 0", [this] { return settings().source.frames.first > 0; }});
    options.text("extension", extension_, "EXT", "The kind of file that a folder's photographs become, such as jpg")
        .needs(prerequisite::kFolder);
}

void ExportCommand::run(const Arguments& arguments) {
    std::error_code missing;
    const bool folder =
        arguments.size() == 1 && arguments[0] != "demo" && std::filesystem::is_directory(arguments[0], missing);
    if (!folder) check_name(output_.path());
    idle_flags.report(Lacking().unless(folder, prerequisite::kFolder));
    catch_interrupts();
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
    ExportRun run{resolve(settings(), workload), Pipeline(device)};
    // A sweep moves the one frame that a still takes from a video, unless that is the first.
    const bool time_passes = holds_many_frames(output) || read.first > 0;
    idle_flags.report(Lacking()
                          .in_input(source->info())
                          .in_output(output)
                          .in_settings(run.settings, draws())
                          .unless(time_passes, prerequisite::kMovingOutput));
    const std::unique_ptr<Export> result = open(output, source->info(), run);
    const FrameRange frames = frames_to_export(source->info(), output);
    if (!source->info().live) warm_up(*source, std::max(frames.first - warm_up_frames_, 0), frames.first, *result);

    Progress progress(expected_count(frames, source->info()), "frames");
    Pipeline::Input frame;
    while ((frame = source->next())) {
        std::optional<TraceFrame> traced;
        if (!result->traces_its_pictures()) traced.emplace(frame->index);
        result->process(frame);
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
    progress.finish(output);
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
