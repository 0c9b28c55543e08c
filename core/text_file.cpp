#include "core/text_file.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/error.hpp"

namespace midview {

std::string read_text_file(const std::string& path, const char* kind, int most_kib) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    std::string text(std::size_t(most_kib) * 1024 + 1, '\0');
    std::ifstream file(path, std::ios::binary);
    file.read(text.data(), std::streamsize(text.size()));
    if (!file.is_open() || file.bad()) throw Error("cannot read {}: {}", path, std::strerror(errno));
    if (!file.eof()) {
        const std::string limit =
            most_kib % 1024 ? fmt::format("{} KiB", most_kib) : fmt::format("{} MiB", most_kib / 1024);
        throw Error("{} is larger than {}, the limit for {}", path, limit, kind);
    }
    text.resize(file.gcount());
    if (text.find('\0') != std::string::npos) throw Error("{} is not UTF-8 text; if it is {}, save it so", path, kind);
    return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

}  // namespace midview
