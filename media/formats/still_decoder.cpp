#include "media/formats/still_decoder.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "media/file_names.hpp"
#include "media/read/reader.hpp"
#include "media/uploader.hpp"

namespace midview {
namespace {

/// Returns the bytes of each stereo view in an MPO index, which also lists thumbnails and gain maps. Some programs omit
/// the views' type, but gain maps have none either. So untyped pictures count only in a file named .mpo, and only if
/// they have the main picture's size.
std::vector<std::string_view> stereo_views(const std::string& path, const StillStructure& structure) {
    using Kind = StillStructure::Part::Kind;
    std::vector<std::string_view> typed, untyped;
    for (const StillStructure::Part& part : structure.parts) {
        if (part.kind == Kind::other) continue;
        if (part.kind == Kind::stereo_view) typed.push_back(part.bytes);
        const auto other = parse_still_structure(part.bytes);
        // A truncated part is kept, so that decoding it reports the error.
        if (!other || other->size == structure.size) untyped.push_back(part.bytes);
    }
    return typed.size() >= 2 || extension_of(path) != ".mpo" ? typed : untyped;
}

/// Decodes a format other than JPEG and PNG with FFmpeg, which accepts a size limit. OpenCV would allocate whatever the
/// header claims.
Image<Rgb> decode_other_format(const std::string& path, PictureBounds bounds) {
    ReadContext context;
    const std::optional<DecodedPicture> picture = open_video(path, bounds, context)->read();
    return to_rgb(context.device, {picture.value().raster, picture->upright});
}

}  // namespace

cv::Mat decode_checked(const std::string& path, std::string_view bytes, PictureBounds bounds, int flags) {
    const std::optional<StillStructure> structure = parse_still_structure(bytes);
    if (structure && !structure->size.empty()) require_picture_size(path, structure->size, bounds);
    if (!structure || !structure->whole) throw Error("cannot read {}: the file is truncated; copy it again", path);
    cv::Mat picture;
    if (!structure->size.empty()) {
        picture = cv::imdecode({reinterpret_cast<const uchar*>(bytes.data()), int(bytes.size())}, flags);
    }
    if (picture.empty()) throw Error("cannot read {}: the picture is damaged", path);
    return picture;
}

void copy_from_bgr(const cv::Mat& bgr, Image<Rgb>& rgb) {
    const ImageView<Rgb> pixels = rgb.resize(Memory::host, {bgr.cols, bgr.rows});
    cv::cvtColor(bgr, cv::Mat(bgr.size(), CV_8UC3, pixels.data), cv::COLOR_BGR2RGB);
}

DecodedStill decode_still(const std::string& path, PictureBounds bounds) {
    const std::string bytes = read_picture_file(path);
    const std::optional<StillStructure> structure = parse_still_structure(bytes);
    DecodedStill still;
    if (!structure) {
        still.views.push_back(decode_other_format(path, bounds));
        return still;
    }
    std::vector<std::string_view> views = stereo_views(path, *structure);
    const bool pair = bounds.both_eyes && views.size() >= 2;
    views = pair ? std::vector{views[0], views[1]} : std::vector<std::string_view>{bytes};
    for (const std::string_view view : views) {
        copy_from_bgr(decode_checked(path, view, pair ? kOneEye : bounds, cv::IMREAD_COLOR),
                      still.views.emplace_back());
    }
    still.tag = structure->packing;
    return still;
}

}  // namespace midview
