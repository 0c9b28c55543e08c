#include "media/formats/still.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>

#include "core/error.hpp"
#include "media/file_names.hpp"
#include "media/formats/still_decoder.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

constexpr std::string_view kWritable[] = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".ppm", ".pgm"};
constexpr std::string_view kOnlyReadable[] = {".mpo", ".jps", ".pns", ".jpe", ".jfif", ".pnm", ".tga", ".jp2", ".dpx"};

template <class T>
cv::Mat as_mat(ImageView<const T> picture) {
    return {picture.height, picture.width, CV_8UC(int(sizeof(T))), const_cast<T*>(picture.data),
            picture.stride * sizeof(T)};
}

cv::Mat converted(const cv::Mat& picture, cv::ColorConversionCodes conversion) {
    cv::Mat result;
    cv::cvtColor(picture, result, conversion);
    return result;
}

/// Converts a picture to grey for PGM and to three channels for PPM. The other formats accept any channel count.
cv::Mat with_channels_of(const std::string& extension, const cv::Mat& picture) {
    const bool grey = picture.channels() == 1;
    if (extension == ".pgm" && !grey) return converted(picture, cv::COLOR_BGR2GRAY);
    if (extension != ".ppm" || picture.channels() == 3) return picture;
    return converted(picture, grey ? cv::COLOR_GRAY2BGR : cv::COLOR_BGRA2BGR);
}

void encode(const std::string& path, const cv::Mat& picture, int quality) {
    require_still_name(path);
    const std::string extension = extension_of(path);
    std::vector<int> options;
    if (extension.starts_with(".jp")) options = {cv::IMWRITE_JPEG_QUALITY, quality};
    if (extension == ".webp") options = {cv::IMWRITE_WEBP_QUALITY, std::max(quality, 1)};
    std::vector<uchar> bytes;
    try {
        if (!cv::imencode(extension, with_channels_of(extension, picture), bytes, options)) bytes.clear();
    } catch (const cv::Exception&) {
        bytes.clear();
    }
    if (bytes.empty()) throw Error("cannot write {}: that format cannot hold this picture; use .png", path);
    write_whole_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

Image<Rgb> read_still(const std::string& path, int longest_side) {
    return std::move(decode_still(path, {.side = longest_side}).views.front());
}

void write_still(const std::string& path, ImageView<const Rgb> picture, int quality) {
    encode(path, converted(as_mat(picture), cv::COLOR_RGB2BGR), quality);
}

void write_still(const std::string& path, ImageView<const Rgba> picture, int quality) {
    encode(path, converted(as_mat(picture), cv::COLOR_RGBA2BGRA), quality);
}

void write_still(const std::string& path, ImageView<const Grey> picture, int quality) {
    encode(path, as_mat(picture), quality);
}

bool is_still_name(const std::string& path) {
    const std::string extension = extension_of(path);
    return std::ranges::count(kWritable, extension) + std::ranges::count(kOnlyReadable, extension) > 0;
}

void require_still_name(const std::string& path) {
    if (std::ranges::count(kWritable, extension_of(path)) > 0) return;
    throw UsageError("cannot write {}: a picture's name must end in .png, .jpg, .tif, .webp, .bmp, .ppm or .pgm", path);
}

}  // namespace midview
