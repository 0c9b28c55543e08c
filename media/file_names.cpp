#include "media/file_names.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <locale>
#include <map>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace midview {
namespace {

constexpr const char* kHidden = "***";

std::size_t file_name_start(const std::string& path) {
    return path.rfind('/') + 1;
}

/// A place in a name that may mark the left eye.
struct EyeMark {
    std::size_t start;
    std::size_t length;
};

/// Returns each "l" or "left" in a stem that is no part of a longer word, the last one first.
std::vector<EyeMark> left_marks(const std::string& stem) {
    const auto is = [&](std::ctype_base::mask kind, std::size_t at) {
        return at < stem.size() && std::use_facet<std::ctype<char>>(std::locale::classic()).is(kind, stem[at]);
    };
    const auto is_boundary = [&](std::size_t at) {
        return !is(std::ctype_base::alpha, at - 1) || !is(std::ctype_base::alpha, at) ||
               (is(std::ctype_base::lower, at - 1) && is(std::ctype_base::upper, at));
    };
    const std::string lower = lower_case(stem);
    std::vector<EyeMark> marks;
    for (std::size_t at = stem.size(); at-- > 0;) {
        const std::size_t length = lower.compare(at, 4, "left") == 0 ? 4 : 1;
        if (lower[at] == 'l' && is_boundary(at) && is_boundary(at + length)) marks.push_back({at, length});
    }
    return marks;
}

std::string without_mark(const std::string& stem, EyeMark mark) {
    constexpr std::string_view kSeparators = "-_. ";
    const std::string_view before = trim(std::string_view(stem).substr(0, mark.start), kSeparators);
    const std::string_view after = trim(std::string_view(stem).substr(mark.start + mark.length), kSeparators);
    if (before.empty() && after.empty()) return "pair";
    return fmt::format("{}{}{}", before, before.empty() || after.empty() ? "" : "_", after);
}

}  // namespace

std::string extension_of(const std::string& path) {
    return lower_case(std::filesystem::path(path).extension());
}

bool is_url(const std::string& input) {
    const std::size_t end = input.find("://");
    // FFmpeg chains protocols with these characters, as in async:https://.
    const auto in_scheme = [](char letter) {
        return std::isalnum(letter, std::locale::classic()) ||
               std::string_view("+-.:_").find(letter) != std::string_view::npos;
    };
    return end != std::string::npos && end > 0 && std::ranges::all_of(input.substr(0, end), in_scheme);
}

std::string without_password(const std::string& input) {
    if (!is_url(input)) return input;
    std::string shown = input;
    // The password runs to the last @, because users type passwords with @, / and ? unescaped.
    const std::size_t colon = shown.find(':', shown.find("://") + 3), at = shown.rfind('@');
    if (at != std::string::npos && colon < at) shown.replace(colon + 1, at - colon - 1, kHidden);

    const std::size_t query = shown.find('?');
    if (query == std::string::npos) return shown;
    std::string result = shown.substr(0, query);
    char separator = '?';
    for (const std::string_view field : split(std::string_view(shown).substr(query + 1), '&')) {
        const std::size_t equals = field.find('=');
        result += std::exchange(separator, '&');
        result += field.substr(0, equals);
        if (equals != std::string_view::npos) result += fmt::format("={}", kHidden);
    }
    return result;
}

std::vector<NamedPhotograph> pair_by_name(std::vector<std::string> paths) {
    std::ranges::sort(paths);
    std::multimap<std::string, std::string> by_lower_case;
    for (const std::string& path : paths) by_lower_case.emplace(lower_case(path), path);

    std::vector<NamedPhotograph> photographs;
    std::set<std::string> lefts, rights;
    for (const std::string& path : paths) {
        if (rights.contains(path)) continue;
        const std::string stem = std::filesystem::path(path).stem();
        NamedPhotograph& photograph = photographs.emplace_back(NamedPhotograph{stem, {path}});
        for (const EyeMark mark : left_marks(stem)) {
            const std::string wanted = lower_case(path).replace(file_name_start(path) + mark.start, mark.length,
                                                                mark.length == 1 ? "r" : "right");
            const auto right = by_lower_case.find(wanted);
            if (right == by_lower_case.end() || lefts.contains(right->second)) continue;
            photograph = {without_mark(stem, mark), {path, right->second}};
            lefts.insert(path);
            rights.insert(right->second);
            by_lower_case.erase(right);
            break;
        }
    }
    // "a_R.jpg" sorts before "a_l.jpg", and has then been listed alone.
    std::erase_if(photographs, [&](const NamedPhotograph& photograph) { return rights.contains(photograph.files[0]); });
    return photographs;
}

std::optional<NumberedName> NumberedName::parse(const std::string& path) {
    for (std::size_t percent = path.find('%', file_name_start(path)); percent != std::string::npos;
         percent = path.find('%', percent + 1)) {
        const std::string_view rest = std::string_view(path).substr(percent + 1);
        const bool padded = rest.size() > 2 && rest[0] == '0' && rest[1] >= '1' && rest[1] <= '9' && rest[2] == 'd';
        // A letter after %d, as in "50%done.png", means that it is no number pattern.
        const bool plain = rest.size() > 1 && rest[0] == 'd' && !std::isalpha(rest[1], std::locale::classic());
        if (!padded && !plain) continue;
        NumberedName name;
        name.before_ = path.substr(0, percent);
        name.after_ = rest.substr(padded ? 3 : 1);
        name.digits_ = padded ? rest[1] - '0' : 1;
        return name;
    }
    return std::nullopt;
}

std::string NumberedName::with(std::int64_t number) const {
    return fmt::format("{}{:0{}}{}", before_, number, digits_, after_);
}

std::vector<std::int64_t> NumberedName::existing() const {
    const std::string folder = before_.substr(0, file_name_start(before_));
    std::vector<std::int64_t> numbers;
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, no_folder)) {
        const std::string path = folder + entry.path().filename().string();
        if (path.size() <= before_.size() + after_.size()) continue;
        std::int64_t number = -1;
        std::from_chars(path.data() + before_.size(), path.data() + path.size() - after_.size(), number);
        if (number >= 0 && number < INT64_MAX && with(number) == path) numbers.push_back(number);
    }
    std::sort(numbers.begin(), numbers.end());
    return numbers;
}

std::string numbered_or_same(const std::string& path, std::int64_t number) {
    const std::optional<NumberedName> numbered = NumberedName::parse(path);
    return numbered ? numbered->with(number) : path;
}

FileSequence::FileSequence(const std::string& input) : name(input) {
    if (std::error_code unknown; std::filesystem::exists(input, unknown)) return;
    numbered = NumberedName::parse(input);
    if (!numbered) return;
    numbers = numbered->existing();
    if (numbers.empty()) {
        throw Error("cannot read {}: there is no file of that sequence, such as {} or {}", input, numbered->with(0),
                    numbered->with(1));
    }
}

std::vector<std::string> FileSequence::existing_files() const {
    std::vector<std::string> files;
    for (const std::int64_t number : numbers) files.push_back(file(number - numbers.front()));
    return files;
}

void FileSequence::require_no_gap(std::int64_t first, std::int64_t end) const {
    for (std::size_t at = 1; at < numbers.size(); ++at) {
        const std::int64_t missing = std::max(first, numbers[at - 1] + 1 - numbers.front());
        const std::int64_t next = numbers[at] - numbers.front();
        if (missing >= std::min(next, end)) continue;
        throw Error("the sequence {} has a gap: {} is missing before {}; restore it, or choose a part with --frames",
                    name, file(missing), file(next));
    }
}

}  // namespace midview
