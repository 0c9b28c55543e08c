#include "app/export/page/page_export.hpp"

#include <algorithm>
#include <cmath>

#include "core/interrupt.hpp"
#include "media/file_names.hpp"
#include "render/display/layout.hpp"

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

/// Splits a picture of the RGB-D display.
KeyView split_key_view(const Picture& picture, float offset) {
    Image<Rgb> both(picture.size());
    picture.read(both);
    const Size size{both.width() / 2, both.height()};
    KeyView view{offset, Image<Rgb>(size), Image<Grey>(size)};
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
            const std::shared_ptr<const Picture> picture = run_.pipeline.process(input_, settings_for(offset));
            scene.views.push_back(split_key_view(*picture, offset));
            if (index == 0) describe_depth(scene, picture->frame());
        }
        page_->add(scene, run_.sink.quality);
    }

    void finish(bool /*at_end_of_source*/) override {
        if (own_page_) own_page_->commit();
    }

private:
    /// The page converges and crops by itself, so a key view is drawn as its camera would see it.
    ResolvedSettings settings_for(float offset) const {
        Settings settings = run_.settings;
        RenderSettings& render = settings.render;
        render.position += offset;
        render.sweep = false;
        render.display.kind = Display::rgbd;
        render.display.auto_depth = AutoDepth::off;
        render.display.convergence = 0;
        render.display.parallax_tag = false;
        return resolve(settings);
    }

    void describe_depth(PageScene& scene, const Frame& frame) const {
        const DisplaySettings& display = run_.settings.render.display;
        const float scale = lay_out(frame, settings_for(0).render.display, {}).scale;
        scene.far = float(frame.range.min) * scale;
        scene.near = float(std::max(frame.range.max, frame.range.min + 1)) * scale;
        scene.convergence = (display.convergence + (display.parallax_tag ? frame.convergence : 0)) * scale;
        scene.separation = display.depth_strength;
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
