// midview render: writes the pictures that the window would show to a file, a page, a pipe or a stream.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "app/export/export_command.hpp"
#include "app/export/output_defaults.hpp"
#include "app/export/page/page_export.hpp"
#include "app/export/progress.hpp"
#include "app/export/stereo_tag.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"
#include "media/file_names.hpp"
#include "render/display/panel.hpp"

namespace midview {
namespace {

/// A second picture of the same frame, which makes up a share of the output.
struct Overlay {
    std::shared_ptr<const Picture> picture;
    float share = 0;

    void mix_into(ImageView<Rgb> pixels) const {
        Image<Rgb> own(pixels.size());
        picture->read(own);
        const int weight = int(256 * share);
        const auto mix = [&](int under, int over) {
            return std::uint8_t((under * (256 - weight) + over * weight + 128) >> 8);
        };
        for (int y = 0; y < pixels.height; ++y) {
            for (int x = 0; x < pixels.width; ++x) {
                const Rgb under = pixels(x, y), over = own(x, y);
                pixels(x, y) = {mix(under.r, over.r), mix(under.g, over.g), mix(under.b, over.b)};
            }
        }
    }
};

class PictureExport : public Export {
public:
    PictureExport(const std::string& output, const SinkSettings& settings, const SourceInfo& source, ExportRun& run)
        : run_(run), sink_(output, settings, source, run.pipeline.device(), stereo_tag(run.settings.render.display)) {}

    void process(const Pipeline::Input& frame) override { draw(frame, run_.settings); }

    void fade_in(float share) override { next_overlay_ = {picture_, share}; }

    void write(const DecodedFrame& frame) override { write_at(frame); }

    void finish(bool at_end_of_source) override { sink_.finish(at_end_of_source); }

protected:
    const Settings& settings() const { return run_.settings; }
    void draw(const Pipeline::Input& frame, const ResolvedSettings& with) {
        overlay_ = std::exchange(next_overlay_, {});
        picture_ = nullptr;  // Lets the pipeline reuse its buffers.
        picture_ = run_.pipeline.process(frame, with);
    }

    void write_at(const FrameTiming& timing) {
        sink_.write_queued(picture_->size(), timing, [&](ImageView<Rgb> pixels) {
            if (!overlay_.picture || overlay_.picture->size() != pixels.size()) return picture_->queue_read(pixels);
            picture_->read(pixels);
            overlay_.mix_into(pixels);
        });
    }

private:
    ExportRun& run_;
    std::shared_ptr<const Picture> picture_;
    Overlay overlay_;
    Overlay next_overlay_;
    Sink sink_;
};

/// Turns a photograph into a film of one sweep of the camera, which loops. The pipeline matches it only once. A
/// stream or a video device gets the sweep, or else the one picture, over and over.
class SweepExport : public PictureExport {
public:
    SweepExport(const std::string& output, const SinkSettings& settings, const SourceInfo& source, ExportRun& run)
        : PictureExport(output, settings, source, run), output_(output), kind_(output_kind(output, settings.animate)) {}

    void process(const Pipeline::Input& frame) override { photograph_ = frame; }
    bool traces_its_pictures() const override { return true; }

    void write(const DecodedFrame& frame) override {
        const RenderSettings& sweep = settings().render;
        Settings held = settings();
        const double duration = kind_ == OutputKind::animation ? 1.0 / held.source.sequence_rate : frame.duration;
        std::optional<std::int64_t> count = held.source.frames.end;
        if (!count && !is_real_time(kind_)) {
            // Key frames end on the last one. The other paths end just before they repeat.
            count = sweep.sweep && sweep.sweep_path.has_key_frames()
                        ? std::lround(sweep.sweep_path.duration() / duration) + 1
                        : std::max(std::lround(sweep.sweep_period / duration), 1L);
        }
        Progress progress(count, "frames");
        for (std::int64_t index = 0; index != count; ++index) {
            if (interrupted()) throw Interrupted();
            const TraceFrame traced(frame.index);
            trace_counter(trace_name::kBudget, 1000 * duration);
            FrameTiming timing(index, double(index) * duration, duration);
            timing.metadata = frame.metadata;
            held.render.sweep_time = timing.time;
            if (sweep.sweep || index == 0) draw(photograph_, resolve(held));
            write_at(timing);
            progress.advance();
        }
        PictureExport::finish(true);
        progress.finish(shown_name(output_));
    }

    /// The one call of write() has finished the output, so that its closing line can count the sweep's frames.
    void finish(bool /*at_end_of_source*/) override {}

private:
    std::string output_;
    OutputKind kind_;
    Pipeline::Input photograph_;
};

class RenderCommand : public ExportCommand {
public:
    void declare(Parameters& options) override {
        ExportCommand::declare(options);
        options.text("title", title_, "TEXT", "The title of a page; without one, it is the input's name")
            .needs(prerequisite::kPageOutput);
    }

private:
    std::string output_help() const override {
        return "A still, a %03d sequence, a video, a .gif, an .html page, a folder, - for stdout, a URL or /dev/videoN";
    }

    void check_name(const std::string& output) const override {
        if (is_page_name(output)) return check_page_display(output);
        require_sink_name(output);
        if (is_live(output_kind(output)) || is_stereo_jpeg_name(output)) return;
        const std::filesystem::path path(output);
        const std::string suffix = name_suffix(settings().render.display);
        if (path.stem().string().ends_with(suffix)) return;
        notice("players recognise this kind of picture by a name such as {}{}{}", path.stem().string(), suffix,
               path.extension().string());
    }

    void check_page_display(const std::string& output) const {
        const Display kind = settings().render.display.kind;
        if (kind == Display::view || kind == Display::anaglyph || kind == Display::side_by_side) return;
        throw UsageError("cannot write {}: a page starts with --display view, anaglyph or sbs", output);
    }

    std::string name_ending(const std::string& extension) const override {
        if (is_page_name("NAME" + extension) || is_stereo_jpeg_name("NAME" + extension)) return extension;
        return name_suffix(settings().render.display) + (extension.empty() ? ".png" : extension);
    }

    // An anaglyph's matrices are for the primaries of sRGB.
    bool keeps_colour_space() const override { return settings().render.display.kind != Display::anaglyph; }

    void adapt(const std::string& output, const SourceInfo& source, Settings& settings,
               SinkSettings& sink) const override {
        apply_output_defaults(output, source, typed, settings, sink);
    }

    void export_folder(const std::string& folder, const std::string& output) override {
        if (!is_page_name(output)) return ExportCommand::export_folder(folder, output);
        check_name(output);
        std::vector<Conversion> scenes;
        for (const NamedPhotograph& photograph : photographs_in(folder)) scenes.push_back({photograph.files, output});
        PageFile gallery(output, title_.empty() ? std::filesystem::canonical(folder).filename().string() : title_);
        gallery_ = &gallery;
        const Device device = open_device(settings().backend);
        convert_each(
            scenes, output, [&](const Conversion& scene) { export_input(scene.inputs, output, device); },
            [&] { gallery.commit(); });
    }

    std::unique_ptr<Export> open(const std::string& output, const SourceInfo& source, ExportRun& run) const override {
        if (is_page_name(output)) return open_page_export(output, source, run, title_, gallery_);
        SinkSettings sink = run.sink;
        if (must_be_unscaled(settings().render.display.kind)) {
            // Neighbouring pixels of such a picture belong to different views, and must not share their colour.
            if (sink.chroma == Chroma::automatic) sink.chroma = Chroma::full;
            if (extension_of(output).starts_with(".jp")) {
                warn("JPEG mixes the colours of neighbouring pixels, which here belong to different views; use PNG");
            }
        }
        const OutputKind kind = output_kind(output, sink.animate);
        if (source.still && ((run.settings.render.sweep && holds_many_frames(kind)) || is_real_time(kind))) {
            return std::make_unique<SweepExport>(output, sink, source, run);
        }
        return std::make_unique<PictureExport>(output, sink, source, run);
    }

    std::string title_;
    PageFile* gallery_ = nullptr;  ///< The page that takes every scene while a folder is exported.
};

const bool kRegistered = register_command<RenderCommand>(
    {"render", "Write the in-between views to a still, a video, a GIF, a web page or a stream", "INPUT [RIGHT] -o OUT",
     1, 2});

}  // namespace
}  // namespace midview
