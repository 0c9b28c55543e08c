// Parses the syntax of a calibration file into CalibrationFields: YAML, OpenCV's XML, named lines or bare rows.
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <regex>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "rig/calibration/file_formats.hpp"

namespace midview {
namespace {

/// No matrix of a calibration has more items than this, even with each number split at a decimal comma. Longer lists,
/// such as the corners that some tools save, are ignored.
constexpr std::size_t kMaxListLength = 32;
constexpr std::size_t kMaxEntries = 1000;
/// OpenCV's parser recurses into each tag, without a limit of its own.
constexpr std::ptrdiff_t kMaxXmlTags = 4000;
constexpr double kMaxNumber = 1e9;
constexpr std::size_t kNone = std::string_view::npos;

struct Line {
    std::string_view text;
    int number;
};

/// Returns the lines that hold content, without their comments and surrounding blanks.
std::vector<Line> content_lines(std::string_view text) {
    std::vector<Line> lines;
    int number = 0;
    for (std::string_view line : split(text, '\n')) {
        ++number;
        line = trim(line.substr(0, line.find('#')));
        if (!line.empty() && line.front() != ';') lines.push_back({line, number});
    }
    return lines;
}

/// Flattens a scalar, a list, a list of rows, or a map with a list under `data` to text. Any other node gives "". YAML
/// aliases can repeat a node endlessly, so depth, breadth and length are all bounded.
std::string scalars(const YAML::Node& node, int depth = 0) {
    if (node.IsScalar()) return node.Scalar().substr(0, kMaxEntryLength);
    if (depth == 2 || node.size() > kMaxListLength) return "";
    if (node.IsMap()) return node["data"] ? scalars(node["data"], depth + 1) : "";
    std::string text;
    for (const YAML::Node& item : node) {
        if (text.size() < kMaxEntryLength) text += scalars(item, depth + 1) + ' ';
    }
    return text;
}

std::string scalars(const cv::FileNode& node) {
    if (node.isString()) return node.string();
    const cv::FileNode list = node.isMap() ? node["data"] : node;
    if (list.size() > kMaxListLength) return "";
    std::string text;
    for (const cv::FileNode& item : list)
        text += (item.isString() ? item.string() : fmt::format("{}", item.real())) + ' ';
    return text;
}

/// Blanks the YAML document markers. OpenCV appends to a file by starting a new document, and all must be read as one.
std::string as_one_document(std::string_view text) {
    std::string joined;
    for (std::string_view line : split(text, '\n')) {
        const std::string_view content = trim(line);
        if (!content.empty() && content != "---" && content != "..." && !content.starts_with("%YAML")) {
            joined += line.substr(0, line.find_last_not_of(" \t\r") + 1);
        }
        joined += '\n';
    }
    return joined;
}

/// Detects a file's syntax and lists its entries in order. A syntax error throws an Error with the file and line.
class EntryReader {
public:
    explicit EntryReader(const std::string& path) : path_(path), text_(read_text_file(path, "a calibration")) {
        if (text_.find('\n') == kNone) std::replace(text_.begin(), text_.end(), '\r', '\n');
        // A calibration that was pasted from a web page is indented with no-break spaces.
        text_ = std::regex_replace(text_, std::regex("\u00A0"), " ");
    }

    std::vector<CalibrationEntry> read() && {
        const std::vector<Line> lines = content_lines(text_);
        if (lines.empty()) throw Error("{}: the file is empty", path_);
        const auto assigns = [](Line line) { return line.text.find('=') < line.text.find(':'); };
        // KITTI's lines look like YAML, but their indentation has no meaning.
        const auto is_labelled = [](Line line) {
            return line.text.find(':') < line.text.size() - 1 && line.text.find_first_of("[{!&*%") == kNone;
        };
        const std::string_view first = lines.front().text;
        if (first.starts_with('<')) {
            read_xml();
        } else if (std::any_of(lines.begin(), lines.end(), assigns)) {
            read_named_lines(lines, '=');
        } else if (std::all_of(lines.begin(), lines.end(), is_labelled)) {
            read_named_lines(lines, ':');
        } else if (first.find_first_not_of("0123456789+-.eE, \t") == kNone && first != "---") {
            for (const Line& line : lines) add(fmt::format("row{}", entries_.size()), line.text, line.number);
        } else {
            read_yaml();
        }
        return std::move(entries_);
    }

private:
    void add(std::string_view name, std::string_view text, int line) {
        if (entries_.size() == kMaxEntries) {
            throw Error("{}, line {}: over {} values, so it is not a calibration", path_, line, kMaxEntries);
        }
        entries_.push_back(
            {std::string(name.substr(0, kMaxEntryLength)), std::string(text.substr(0, kMaxEntryLength)), line});
    }

    void read_named_lines(const std::vector<Line>& lines, char separator) {
        std::string section;
        for (const auto& [text, number] : lines) {
            const std::size_t end = text.find(separator);
            if (end != kNone) {
                add(section + std::string(trim(text.substr(0, end))), trim(text.substr(end + 1), " \t\"'"), number);
            } else if (text.starts_with('[')) {
                section = std::string(trim(text.substr(0, text.find(']')), "[ \t")) + '.';
            }
        }
    }

    void read_yaml() {
        try {
            const YAML::Node root = YAML::Load(as_one_document(text_));
            if (!root.IsMap()) return;
            const auto add_entry = [&](const std::string& section, const auto& entry) {
                add(section + entry.first.Scalar(), scalars(entry.second), entry.first.Mark().line + 1);
            };
            for (const auto& entry : root) {
                add_entry("", entry);
                const std::string& name = entry.first.Scalar();
                if ((name != "cam0" && name != "cam1") || !entry.second.IsMap()) continue;
                for (const auto& field : entry.second) add_entry(name + '.', field);
            }
        } catch (const YAML::Exception& error) {
            throw Error("{}, line {}: not valid YAML ({}); check its indentation and brackets", path_,
                        error.mark.line + 1, error.msg);
        }
    }

    int line_at(std::size_t offset) const {
        const std::string_view before = std::string_view(text_).substr(0, offset);
        return 1 + int(std::count(before.begin(), before.end(), '\n'));
    }

    void read_xml() {
        if (std::count(text_.begin(), text_.end(), '<') > kMaxXmlTags) {
            throw Error("{}: over {} XML tags, so it is not a calibration", path_, kMaxXmlTags);
        }
        const std::size_t start = text_.find('<');
        try {
            const cv::FileStorage storage(text_.substr(start) + '\n', cv::FileStorage::READ | cv::FileStorage::MEMORY);
            for (const cv::FileNode& node : storage.root()) {
                const std::string tag = '<' + node.name();
                add(node.name(), scalars(node), line_at(std::min(text_.find(tag + '>'), text_.find(tag + ' '))));
            }
        } catch (const cv::Exception& error) {
            // For a syntax error, OpenCV ends what should be the function's name with "(LINE): CAUSE".
            const std::size_t cause = error.func.rfind("): ");
            if (cause == kNone) throw Error("{}: not XML as OpenCV writes it: {}", path_, error.err);
            const int line = std::atoi(error.func.c_str() + error.func.rfind('(', cause) + 1);
            throw Error("{}, line {}: not XML as OpenCV writes it, with a point in decimals: {}", path_,
                        line_at(start) - 1 + line, error.func.substr(cause + 3));
        }
    }

    std::string path_;
    std::string text_;
    std::vector<CalibrationEntry> entries_;
};

}  // namespace

CalibrationFields::CalibrationFields(const std::string& path) : origin_(path) {
    for (const CalibrationEntry& entry : EntryReader(path).read()) add({path, entry, {}});
}

void CalibrationFields::add(const Value& value) {
    Value& first = values_.try_emplace(lower_case(value.entry.name), value).first->second;
    if (first.entry.text != value.entry.text)
        first.conflict_at = fmt::format("{}, line {}", value.path, value.entry.line);
    if (value.conflict_at) first.conflict_at = value.conflict_at;
}

void CalibrationFields::merge(const CalibrationFields& other) {
    origin_ += " and " + other.origin_;
    for (const auto& [name, value] : other.values_) add(value);
}

std::string CalibrationFields::any_of(std::initializer_list<const char*> names) const {
    const auto* found = std::find_if(names.begin(), names.end(), [&](const char* name) { return has(name); });
    return found == names.end() ? *names.begin() : *found;
}

const CalibrationFields::Value& CalibrationFields::find(const std::string& name) const {
    if (!has(name)) throw Error("{}: `{}` is missing; the calibration is not complete", origin_, name);
    return values_.at(name);
}

std::string CalibrationFields::cite(const std::string& name) const {
    const Value& value = find(name);
    return fmt::format("{}, line {}: `{}`", value.path, value.entry.line, value.entry.name);
}

const std::string& CalibrationFields::text(const std::string& name) const {
    const Value& value = find(name);
    if (value.conflict_at)
        throw Error("{} is given twice, with another value in {}; keep one", cite(name), *value.conflict_at);
    if (value.entry.text.size() >= kMaxEntryLength) throw Error("{} is too long for a calibration's value", cite(name));
    return value.entry.text;
}

std::vector<double> CalibrationFields::numbers(const std::string& name,
                                               std::initializer_list<std::size_t> counts) const {
    std::string spaced = text(name);
    const auto separates = [](char c) { return std::string_view(",;[]").find(c) != std::string_view::npos; };
    std::replace_if(spaced.begin(), spaced.end(), separates, ' ');
    std::vector<double> values;
    std::istringstream words(spaced);
    for (std::string word; words >> word;) {
        const char* end = word.data() + word.size();
        double value = 0;
        const auto parsed = std::from_chars(word.data() + word.starts_with('+'), end, value);
        if (parsed.ec != std::errc() || parsed.ptr != end || !(std::abs(value) < kMaxNumber)) {
            throw Error("{} holds `{:.40}`, which is not a usable number", cite(name), word);
        }
        values.push_back(value);
    }
    if (std::find(counts.begin(), counts.end(), values.size()) == counts.end()) {
        throw Error("{} has {} numbers where {} should be{}", cite(name), values.size(), *counts.begin(),
                    values.size() > *counts.begin() ? "; write decimals with a point, not a comma" : "");
    }
    return values;
}

}  // namespace midview
