#include "media/formats/map_files.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>

#include "core/error.hpp"
#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/still/converter.hpp"
#include "media/formats/still/decoder.hpp"
#include "media/read/input_file.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

constexpr int kKittiSteps = 256;
constexpr float kUnknown = std::numeric_limits<float>::infinity();

static_assert(std::endian::native == std::endian::little);

Image<float> parse_kitti(const std::string& path, std::string_view bytes) {
    const cv::Mat stored = decode_png({path, bytes, kOneEye}).samples;
    if (stored.type() != CV_16UC1) {
        throw Error("{} is no KITTI disparity map, which is a 16-bit grey PNG of disparity times 256; use that or PFM",
                    path);
    }
    Image<float> values({stored.cols, stored.rows});
    std::transform(stored.begin<std::uint16_t>(), stored.end<std::uint16_t>(), values.data(),
                   [](std::uint16_t value) { return value == 0 ? kUnknown : float(value) / kKittiSteps; });
    return values;
}

void write_kitti(const std::string& path, ImageView<const Disparity> map) {
    cv::Mat_<std::uint16_t> stored(map.height, map.width);
    std::size_t outliers = 0;
    for (int y = 0; y < map.height; ++y) {
        for (int x = 0; x < map.width; ++x) {
            const int steps = map(x, y) * (kKittiSteps / kSubpixels);
            const bool fits = steps >= 0 && steps <= UINT16_MAX;
            // A few outliers are mismatches in the range's margin. More than 1 % means that the scene does not fit.
            if (!fits && map(x, y) != kUnknownDisparity && ++outliers > map.size().area() / 100) {
                throw Error(
                    "cannot write {}: a KITTI PNG holds disparities from 0 to 255, and this map has {}; "
                    "write PFM (.pfm) instead",
                    path, float(map(x, y)) / kSubpixels);
            }
            stored(y, x) = std::uint16_t(fits ? std::max(steps, 1) : 0);  // KITTI's 0 means unknown.
        }
    }
    if (outliers > 0) {
        warn("{}: {} pixels outside KITTI's 0 to 255 are stored as unknown; PFM would keep them", path, outliers);
    }
    write_whole_file(path, encode_png({path, stored}));
}

}  // namespace

Image<float> parse_pfm(const std::string& name, std::string_view bytes) {
    constexpr std::size_t kMaxHeaderBytes = 128;
    std::istringstream header{std::string(bytes.substr(0, kMaxHeaderBytes))};
    header.imbue(std::locale::classic());
    std::string magic;
    Size size;
    double scale = 0;
    header >> magic >> size.width >> size.height >> scale;
    if (magic != "Pf" && magic != "PF") throw Error("cannot read {}: it is neither a PFM file nor a PNG", name);
    if (!header.good() || scale == 0 || !std::isspace(header.peek())) {
        throw Error("cannot read {}: its PFM header is damaged", name);
    }
    require_picture_size(name, size, kOneEye);

    const std::size_t pixel_bytes = sizeof(float) * (magic == "PF" ? 3 : 1), data_bytes = size.area() * pixel_bytes;
    bytes.remove_prefix(std::size_t(header.tellg()));
    bytes.remove_prefix(bytes.starts_with("\r\n") && bytes.size() >= data_bytes + 2 ? 2 : 1);
    if (bytes.size() < data_bytes) throw Error("cannot read {}: the file is truncated; copy it again", name);

    Image<float> values(size);
    const char* next = bytes.data();
    for (int y = size.height - 1; y >= 0; --y) {
        for (int x = 0; x < size.width; ++x, next += pixel_bytes) {
            std::uint32_t word = 0;
            std::memcpy(&word, next, sizeof word);
            values(x, y) = std::bit_cast<float>(scale > 0 ? __builtin_bswap32(word) : word);
        }
    }
    return values;
}

void write_pfm(const std::string& path, ImageView<const float> values) {
    std::string bytes = fmt::format("Pf\n{} {}\n-1.0\n", values.width, values.height);
    for (int y = values.height - 1; y >= 0; --y) {
        bytes.append(reinterpret_cast<const char*>(values.row(y)), values.width * sizeof(float));
    }
    write_whole_file(path, bytes);
}

Image<Disparity> read_disparity(const std::string& path) {
    const std::string bytes = read_picture_file(path);
    const Image<float> values = bytes.starts_with("\x89PNG") ? parse_kitti(path, bytes) : parse_pfm(path, bytes);
    Image<Disparity> map(values.size());
    std::transform(values.data(), values.data() + values.size().area(), map.data(), [&](float value) {
        if (const std::optional<Disparity> disparity = to_disparity(value)) return *disparity;
        throw Error("{} holds a disparity of {}, past the limit of {} pixels; is it depth, or scaled?", path, value,
                    kMaxDisparity);
    });
    return map;
}

Image<float> depth_values_of(const cv::Mat& samples, const std::string& name, int orientation) {
    std::vector<cv::Mat> channels;
    cv::split(samples, channels);
    const bool has_colour = channels.size() >= 3;
    if (has_colour) {
        // The tolerance is for the colour that compression spreads from a picture into the map beside it.
        const double tolerance = (samples.depth() == CV_8U ? 10 : 2570) * double(samples.total());
        if (cv::norm(channels[0], channels[1], cv::NORM_L1) + cv::norm(channels[1], channels[2], cv::NORM_L1) >
            tolerance) {
            throw Error("{} is in colour, which does not say what is near; a depth map must be grey", name);
        }
    }
    cv::Mat values;
    channels[has_colour ? 1 : 0].convertTo(values, CV_32F);
    return upright<float>(values, orientation);
}

Image<float> read_depth_values(const std::string& path) {
    const std::string bytes = read_picture_file(path);
    if (bytes.starts_with("Pf") || bytes.starts_with("PF")) return parse_pfm(path, bytes);
    const StoredPicture stored = decode_still({path, bytes, kOneEye}).views.at(0);
    return depth_values_of(stored.samples, path, stored.exif.orientation);
}

void write_disparity(const std::string& path, ImageView<const Disparity> map) {
    if (extension_of(path) == ".png") return write_kitti(path, map);
    Image<float> values(map.size());
    for (int y = 0; y < map.height; ++y) {
        std::transform(map.row(y), map.row(y) + map.width, &values(0, y), [](Disparity value) {
            return value == kUnknownDisparity ? kUnknown : float(value) / kSubpixels;
        });
    }
    write_pfm(path, values);
}

void colour_disparity(ImageView<const Disparity> map, DisparityRange range, ImageView<Rgb> picture) {
    const cv::Mat values(map.height, map.width, CV_16SC1, const_cast<Disparity*>(map.data),
                         map.stride * sizeof(Disparity));
    cv::Mat rgb(picture.height, picture.width, CV_8UC3, picture.data, picture.stride * sizeof(Rgb));
    const double levels_per_pixel = 255.0 / std::max(range.max - range.min, 1);
    cv::Mat levels, bgr;
    values.convertTo(levels, CV_8U, levels_per_pixel / kSubpixels, -range.min * levels_per_pixel);
    cv::applyColorMap(levels, bgr, cv::COLORMAP_TURBO);
    cv::cvtColor(bgr, rgb, cv::COLOR_BGR2RGB);
    rgb.setTo(0, values == kUnknownDisparity);
}

bool is_flow_name(const std::string& path) {
    return extension_of(path) == ".flo";
}

void write_flow(const std::string& path, ImageView<const FlowVector> flow) {
    static_assert(std::endian::native == std::endian::little);
    const std::int32_t size[] = {flow.width, flow.height};
    OutputFile file(path);
    file.write("PIEH");
    file.write({reinterpret_cast<const char*>(size), sizeof size});
    for (int y = 0; y < flow.height; ++y) {
        file.write({reinterpret_cast<const char*>(flow.row(y)), flow.width * sizeof(FlowVector)});
    }
    file.commit();
}

}  // namespace midview
