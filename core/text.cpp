#include "core/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <locale>
#include <numeric>
#include <vector>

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

std::string printable(std::string_view bytes) {
    using Json = nlohmann::json;
    std::string text = Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
    std::ranges::replace_if(text, is_control, ' ');
    // U+0080 to U+009F are control characters too. U+009B, for one, starts an escape sequence.
    for (std::size_t at = text.find('\xC2'); at != std::string::npos; at = text.find('\xC2', at + 1)) {
        if (static_cast<unsigned char>(text[at + 1]) < 0xA0) text.erase(at, 1)[at] = ' ';
    }
    return text;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t index = 1; index < row.size(); ++index) {
            const std::size_t replaced = diagonal + (letter != to[index - 1]);
            diagonal = row[index];
            row[index] = std::min({replaced, row[index] + 1, row[index - 1] + 1});
        }
    }
    return row.back();
}

std::string lower_case(std::string text) {
    for (char& letter : text) letter = std::tolower(letter, std::locale::classic());
    return text;
}

std::string_view trim(std::string_view text, std::string_view unwanted) {
    const std::size_t first = text.find_first_not_of(unwanted);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(unwanted) + 1 - first);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; !text.empty() && start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        pieces.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

}  // namespace midview
