#include "app/export/page/page_file.hpp"

#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>
extern "C" {
#include <libavutil/base64.h>
}

#include "app/report.hpp"
#include "media/file_names.hpp"
#include "media/formats/still/codecs.hpp"
#include "media/write/letterbox.hpp"

namespace midview {
namespace {

/// This is page.html with its style sheet, script and shaders in place.
constexpr std::string_view kPage =
#include "page.inc"
    ;
constexpr std::string_view kTitleMark = "TITLE", kScenesMark = "<!-- SCENES -->";

constexpr int kPreviewSide = 480, kPreviewQuality = 80;

std::string data_url(const char* type, const std::string& bytes) {
    std::string digits(AV_BASE64_SIZE(bytes.size()), '\0');
    if (!av_base64_encode(digits.data(), int(digits.size()), as_bytes(bytes), int(bytes.size())))
        throw std::bad_alloc();
    return fmt::format("data:image/{};base64,{}", type, digits.c_str());
}

/// Returns the picture that a gallery shows, as does a browser that runs no scripts.
cv::Mat preview_of(const PageScene& scene) {
    const cv::Mat whole = as_matrix(scene.views[scene.views.size() / 2].colour);
    const double scale = std::min(double(kPreviewSide) / std::max(whole.cols, whole.rows), 1.0);
    cv::Mat preview;
    cv::resize(whole, preview, {cvCeil(whole.cols * scale), cvCeil(whole.rows * scale)}, 0, 0, cv::INTER_AREA);
    return preview;
}

}  // namespace

bool is_page_name(const std::string& path) {
    return !is_url(path) && (extension_of(path) == ".html" || extension_of(path) == ".htm");
}

PageFile::PageFile(const std::string& path, const std::string& title) : path_(path), file_(path) {
    std::string_view head = kPage.substr(0, kPage.find(kScenesMark));
    for (std::size_t mark; (mark = head.find(kTitleMark)) != std::string_view::npos;) {
        file_.write(head.substr(0, mark));
        file_.write(as_markup_text(title));
        head.remove_prefix(mark + kTitleMark.size());
    }
    file_.write(head);
}

void PageFile::add(const PageScene& scene, int quality) {
    // The user's text stays out of the JSON, where it could end the script element.
    nlohmann::json data = {{"convergence", scene.convergence},
                           {"separation", scene.separation},
                           {"display", scene.display},
                           {"anaglyph", scene.anaglyph}};
    for (const KeyView& view : scene.views) {
        const cv::Mat nearness(view.nearness.height(), view.nearness.width(), CV_8U,
                               const_cast<Grey*>(view.nearness.view().data));
        data["views"].push_back(
            {{"offset", view.offset},
             {"far", view.far},
             {"near", view.near},
             {"colour", data_url("jpeg", encode_jpeg({path_, as_matrix(view.colour), quality, /*full_chroma=*/true}))},
             {"nearness", data_url("png", encode_png({path_, nearness}))}});
    }
    file_.write(
        fmt::format("<figure><a href=\"#{}\"><img src=\"{}\" alt=\"\"><span>{}</span></a>\n"
                    "<script type=\"application/json\">{}</script></figure>\n",
                    ++scene_count_, data_url("jpeg", encode_jpeg({path_, preview_of(scene), kPreviewQuality})),
                    as_markup_text(scene.name), data.dump()));
}

void PageFile::commit() {
    file_.write(kPage.substr(kPage.find(kScenesMark) + kScenesMark.size()));
    file_.commit();
}

}  // namespace midview
