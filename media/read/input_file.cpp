#include "media/read/input_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"

namespace midview {

void require_picture_size(const std::string& name, Size size, PictureBounds bounds) {
    if (size.empty()) throw Error("cannot read {}: it is damaged, with a size of {}x{}", name, size.width, size.height);
    const auto [shorter, longer] = std::minmax(size.width, size.height);
    if (shorter <= bounds.side && longer <= bounds.longer_side()) return;
    throw Error("{0} is too large: {1}x{2}, where the limit is {3}x{3}{4}; crop it or scale it down", name, size.width,
                size.height, bounds.side, bounds.both_eyes ? " an eye" : "");
}

void require_same_size(const std::string& left_name, Size left, const std::string& right_name, Size right) {
    if (left == right) return;
    throw Error("the eyes differ in size: {} is {}x{} and {} is {}x{}; crop or scale them to one size", left_name,
                left.width, left.height, right_name, right.width, right.height);
}

void require_readable(const std::string& path) {
    if (access(path.c_str(), R_OK) != 0) throw Error("cannot read {}: {}", path, std::strerror(errno));
    if (std::filesystem::is_directory(path)) throw Error("cannot read {}: it is a folder; name a file in it", path);
    if (std::filesystem::is_regular_file(path) && std::filesystem::is_empty(path)) {
        throw Error("cannot read {}: the file is empty", path);
    }
}

std::string read_picture_file(const std::string& path) {
    constexpr std::uintmax_t kMaxMib =
        1100;  // This fits two uncompressed eyes of the largest size, at 8 bytes a pixel.
    require_readable(path);
    if (!std::filesystem::is_regular_file(path)) throw Error("cannot read {}: it is not an ordinary file", path);
    const std::uintmax_t size = std::filesystem::file_size(path);
    if (size > kMaxMib << 20) throw Error("{} is too large: the limit for a picture is {} MiB", path, kMaxMib);
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::streamsize(size))) {
        throw Error("cannot read {}: {}", path, std::strerror(errno));
    }
    return bytes;
}

}  // namespace midview
