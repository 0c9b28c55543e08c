#include "media/write/output_kind.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

/// Recognises the kernel's names and udev's links to them, even where the device is missing.
bool names_video_device(const std::string& path) {
    constexpr std::string_view kStart = "video";
    const std::string name = fs::path(path).filename();
    const bool numbered = name.starts_with(kStart) && name.size() > kStart.size() &&
                          name.find_first_not_of("0123456789", kStart.size()) == std::string::npos;
    return numbered || path.starts_with("/dev/v4l/");
}

}  // namespace

OutputKind output_kind(const std::string& output, bool animate) {
    if (is_url(output)) return OutputKind::stream;
    if (std::error_code missing; output == "-" || output == "/dev/stdout" || fs::is_fifo(output, missing)) {
        return OutputKind::pipe;
    }
    if (names_video_device(output)) return OutputKind::video_device;
    if (is_video_name(output)) return OutputKind::video;
    const std::string extension = extension_of(output);
    if (extension == ".gif" || extension == ".apng") return OutputKind::animation;
    if (NumberedName::parse(output)) return OutputKind::sequence;
    return animate && (extension == ".png" || extension == ".webp") ? OutputKind::animation : OutputKind::still;
}

bool only_looks_like_a_device(const std::string& output) {
    return output_kind(output) == OutputKind::video_device && !output.starts_with("/dev/");
}

std::string shown_name(const std::string& output) {
    if (output == "-") return "standard output";
    std::string shown = without_password(output);
    if (!is_url(output) || !lower_case(output).starts_with("rtmp")) return shown;
    // In rtmp://HOST/APPLICATION/KEY, the key is what admits a sender.
    const std::size_t host = shown.find("://") + 3, application = shown.find('/', host);
    const std::size_t key = application == std::string::npos ? application : shown.find('/', application + 1);
    return key == std::string::npos ? shown : shown.substr(0, key) + "/***";
}

}  // namespace midview
