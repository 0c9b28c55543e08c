#include "app/export/page/page_export.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"
#include "media/file_names.hpp"
#include "render/comfort.hpp"

namespace midview {
namespace {

/// The number is odd, so that the picture at rest is one of them.
constexpr int kKeyViews = 5;

std::string name_of(const SourceInfo& source) {
    return source.files.empty() ? source.name : pair_by_name(source.files).front().stem;
}

const char* first_display(const DisplaySettings& display) {
    if (display.kind == Display::side_by_side) return display.reverse_views ? "crossed" : "parallel";
    return display.kind == Display::anaglyph ? "anaglyph" : "view";
}

std::array<std::array<float, 9>, 2> anaglyph_matrices(Glasses glasses) {
    DisplaySettings display;
    display.kind = Display::anaglyph;
    display.glasses = glasses;
    ViewLayout layout{};
    layout.views.picture = {1, 1};
    const glsl::Composition how = composition_for(layout, {}, display, {}).value();
    std::array<std::array<float, 9>, 2> matrices{};
    for (int index = 0; index < 9; ++index) {
        matrices[0][index] = how.from_left[index / 3][index % 3];
        matrices[1][index] = how.from_right[index / 3][index % 3];
    }
    return matrices;
}

/// Splits a picture of the RGB-D display, whose depth spans its frame's range.
KeyView split_key_view(const Picture& picture, const DisplaySettings& display, float offset) {
    Image<Rgb> both(picture.size());
    picture.read(both);
    const Size size{both.width() / 2, both.height()};
    const Frame& frame = picture.frame();
    const float scale = lay_out(frame, display, {}).scale / frame.baseline();
    KeyView view{.offset = offset,
                 .far = float(frame.range.min) * scale,
                 .near = float(std::max(frame.range.max, frame.range.min + 1)) * scale,
                 .colour = Image<Rgb>(size),
                 .nearness = Image<Grey>(size)};
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            view.colour(x, y) = both(x, y);
            view.nearness(x, y) = both(size.width + x, y).g;
        }
    }
    return view;
}

class PageExport : public Export {
public:
    PageExport(const std::string& output, const SourceInfo& source, ExportRun& run, const std::string& title,
               PageFile* gallery)
        : run_(run), name_(name_of(source)), page_(gallery) {
        check_output(output, source.files);
        if (!page_) page_ = &own_page_.emplace(output, title.empty() ? name_ : title);
        if (own_page_ && !title.empty()) name_ = title;
    }

    void process(const Pipeline::Input& frame) override {
        input_ = frame;
        run_.pipeline.analyse(frame, run_.settings);
    }

    void write(const DecodedFrame& /*frame*/) override {
        const DisplaySettings& display = run_.settings.render.display;
        PageScene scene;
        scene.name = name_;
        scene.display = first_display(display);
        scene.anaglyph = anaglyph_matrices(display.glasses);
        for (int index = 0; index < kKeyViews; ++index) {
            if (interrupted()) throw Interrupted();
            const float offset = (float(index) / (kKeyViews - 1) - 0.5f) * display.depth_strength;
            const ResolvedSettings key = resolve(settings_for(offset));
            scene.views.push_back(split_key_view(*run_.pipeline.process(input_, key), key.render.display, offset));
        }
        fit_depth(scene);
        page_->add(scene, run_.sink.quality);
    }

    void finish(bool /*at_end_of_source*/) override {
        if (own_page_) own_page_->commit();
    }

private:
    /// The page converges and crops by itself, so a key view is drawn as its camera would see it.
    Settings settings_for(float offset) const {
        Settings settings = run_.settings;
        RenderSettings& render = settings.render;
        render.position += offset;
        render.sweep = false;
        render.display.kind = Display::rgbd;
        render.display.auto_depth = AutoDepth::off;
        render.display.convergence = 0;
        render.display.parallax_tag = false;
        render.display.edges = Edges::fill;
        return settings;
    }

    /// Gives the scene the convergence and the separation of the eyes that an anaglyph would get.
    void fit_depth(PageScene& scene) {
        // The pipeline measures the scene's depth only for a picture that needs it, as a cropped one does.
        Settings probe = settings_for(0);
        probe.render.display.edges = Edges::crop;
        probe.render.display.size = {16, 16};
        const Frame frame = run_.pipeline.process(input_, resolve(probe))->frame();

        RenderSettings anaglyph = run_.settings.render;
        anaglyph.display.kind = Display::anaglyph;
        anaglyph.display.edges = Edges::fill;
        ShotCrop crop;
        const auto [layout, cameras] = ViewFitter().fit(frame, anaglyph, {}, std::nullopt, crop);
        scene.convergence = cameras.convergence * layout.scale;
        scene.separation = std::min(std::abs(cameras.span), anaglyph.display.depth_strength);
    }

    ExportRun& run_;
    std::string name_;
    std::optional<PageFile> own_page_;
    PageFile* page_;
    Pipeline::Input input_;
};

}  // namespace

std::unique_ptr<Export> open_page_export(const std::string& output, const SourceInfo& source, ExportRun& run,
                                         const std::string& title, PageFile* gallery) {
    return std::make_unique<PageExport>(output, source, run, title, gallery);
}

}  // namespace midview
