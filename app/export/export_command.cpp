#include "app/export/export_command.hpp"

#include <algorithm>
#include <filesystem>

#include "app/export/folder.hpp"
#include "app/export/progress.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

constexpr int kDemoFrames = 300;

std::optional<std::int64_t> expected_count(const FrameRange& frames, const SourceInfo& source) {
    std::optional<std::int64_t> end = source.frame_count;
    if (frames.end && (!end || *frames.end < *end)) end = frames.end;
    return end ? std::optional(std::max<std::int64_t>(*end - frames.first, 1)) : std::nullopt;
}

/// Leaves the source at `first`.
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
        // --frames may be there to get past this very damage.
        warn("starting without a warm-up: {}", failure.what());
        source.seek(first);
    }
}

}  // namespace

bool holds_many_frames(const std::string& output) {
    return is_video_name(output) || NumberedName::parse(output);
}

void ExportCommand::declare(Parameters& options) {
    run_.declare(options);
    output_.declare(options, output_help());
    sink_.declare(options);
    options.number("warm-up", warm_up_frames_, {0, 10000}, "frames",
                   "How far before --frames the pipeline starts, so that chunks join smoothly");
    options.text("extension", extension_, "EXT", "The kind of file that a folder's photographs become, such as jpg");
}

void ExportCommand::run(const Arguments& arguments) {
    std::error_code missing;
    const bool folder =
        arguments.size() == 1 && arguments[0] != "demo" && std::filesystem::is_directory(arguments[0], missing);
    if (!folder) check_name(output_.path());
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
                 [&](const Conversion& photograph) { export_input({photograph.input}, photograph.output, device); });
}

void ExportCommand::export_input(const Arguments& inputs, const std::string& output, const Device& device) const {
    ExportRun run{resolve(settings()), Pipeline(device)};
    Settings reading = settings();
    FrameRange& read = reading.source.frames;
    // A chunk's last frame lasts until the next chunk's first, which at a variable rate only that frame's time tells.
    const bool looks_ahead = read.end && reading.source.disparity_files.empty() && is_video_name(output);
    if (looks_ahead) ++*read.end;
    if (!holds_many_frames(output)) read.end = read.first + 1;
    const std::unique_ptr<Source> source = open_input(inputs, reading, device);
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
