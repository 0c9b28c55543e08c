// midview render: writes the pictures that the window would show to files.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "app/export/export_command.hpp"
#include "app/export/progress.hpp"
#include "app/export/stereo_tag.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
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
        sink_.write(picture_->size(), timing, [&](ImageView<Rgb> pixels) {
            picture_->read(pixels);
            if (overlay_.picture && overlay_.picture->size() == pixels.size()) overlay_.mix_into(pixels);
        });
    }

private:
    ExportRun& run_;
    std::shared_ptr<const Picture> picture_;
    Overlay overlay_;
    Overlay next_overlay_;
    Sink sink_;
};

/// Turns a photograph into a film of one sweep of the camera, which loops. The pipeline matches it only once.
class SweepExport : public PictureExport {
public:
    using PictureExport::PictureExport;

    void process(const Pipeline::Input& frame) override { photograph_ = frame; }
    bool traces_its_pictures() const override { return true; }

    void write(const DecodedFrame& frame) override {
        const RenderSettings& sweep = settings().render;
        Settings held = settings();
        const long period_frames = std::max(std::lround(sweep.sweep_period / frame.duration), 1L);
        const int count = held.source.frames.end.value_or(period_frames);
        held.render.sweep = false;
        Progress progress(count, "frames");
        for (int index = 0; index < count; ++index) {
            if (interrupted()) throw Interrupted();
            const TraceFrame traced(frame.index);
            FrameTiming timing(index, index * frame.duration, frame.duration);
            timing.metadata = frame.metadata;
            held.render.position = drawn_position(sweep, timing.time);
            draw(photograph_, resolve(held));
            write_at(timing);
            progress.advance();
        }
    }

private:
    Pipeline::Input photograph_;
};

class RenderCommand : public ExportCommand {
    std::string output_help() const override { return "A still, a %03d sequence, a video, or a folder for a folder"; }

    void check_name(const std::string& output) const override {
        require_sink_name(output);
        const std::filesystem::path path(output);
        const std::string suffix = name_suffix(settings().render.display);
        if (path.stem().string().ends_with(suffix)) return;
        notice("players recognise this kind of picture by a name such as {}{}{}", path.stem().string(), suffix,
               path.extension().string());
    }

    std::string name_ending(const std::string& extension) const override {
        return name_suffix(settings().render.display) + (extension.empty() ? ".png" : extension);
    }

    // An anaglyph's matrices are for the primaries of sRGB.
    bool keeps_colour_space() const override { return settings().render.display.kind != Display::anaglyph; }

    std::unique_ptr<Export> open(const std::string& output, const SourceInfo& source, ExportRun& run) const override {
        SinkSettings sink = run.sink;
        if (must_be_unscaled(settings().render.display.kind)) {
            // Neighbouring pixels of such a picture belong to different views, and must not share their colour.
            if (sink.chroma == Chroma::automatic) sink.chroma = Chroma::full;
            if (extension_of(output).starts_with(".jp")) {
                warn("JPEG mixes the colours of neighbouring pixels, which here belong to different views; use PNG");
            }
        }
        if (source.still && settings().render.sweep && holds_many_frames(output)) {
            return std::make_unique<SweepExport>(output, sink, source, run);
        }
        return std::make_unique<PictureExport>(output, sink, source, run);
    }
};

const bool kRegistered = register_command<RenderCommand>(
    {"render", "Write the in-between views to a still, a sequence or a video", "INPUT [RIGHT] -o OUT", 1, 2});

}  // namespace
}  // namespace midview
