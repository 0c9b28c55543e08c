#include "rig/calibration/entries.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "core/error.hpp"
#include "core/parameters.hpp"
#include "core/text.hpp"

namespace midview {
namespace {

/// No matrix of a calibration has more, even with each number split at a decimal comma. Longer lists, such as the
/// corners that some tools save, are passed over.
constexpr std::size_t kLongestList = 32;
constexpr std::size_t kMostEntries = 1000;
/// OpenCV's parser recurses into each tag, without a limit of its own.
constexpr std::ptrdiff_t kMostTags = 4000;
constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::size_t kNone = std::string_view::npos;

std::string_view trimmed(std::string_view text, std::string_view unwanted = kBlanks) {
    const std::size_t first = text.find_first_not_of(unwanted);
    return first == kNone ? "" : text.substr(first, text.find_last_not_of(unwanted) + 1 - first);
}

struct Line {
    std::string_view text;
    int number;
};

/// Without comments, surrounding blanks and empty lines.
std::vector<Line> content_lines(std::string_view text) {
    std::vector<Line> lines;
    int number = 0;
    for (std::string_view line : split(text, '\n')) {
        ++number;
        line = trimmed(line.substr(0, line.find('#')));
        if (!line.empty() && line.front() != ';') lines.push_back({line, number});
    }
    return lines;
}

/// The scalars of a value, a list, a list of rows, or a map with a list under `data`; empty for anything else.
/// Aliases can repeat a node endlessly, so depth, breadth and length are all bounded.
std::string scalars(const YAML::Node& node, int depth = 0) {
    if (node.IsScalar()) return node.Scalar().substr(0, kLongestEntry);
    if (depth == 2 || node.size() > kLongestList) return "";
    if (node.IsMap()) return node["data"] ? scalars(node["data"], depth + 1) : "";
    std::string text;
    for (const YAML::Node& item : node) {
        if (text.size() < kLongestEntry) text += scalars(item, depth + 1) + ' ';
    }
    return text;
}

std::string scalars(const cv::FileNode& node) {
    if (node.isString()) return node.string();
    const cv::FileNode list = node.isMap() ? node["data"] : node;
    if (list.size() > kLongestList) return "";
    std::string text;
    for (const cv::FileNode& item : list)
        text += (item.isString() ? item.string() : fmt::format("{}", item.real())) + ' ';
    return text;
}

/// OpenCV appends to a file by starting another document. With the lines between them blank they read as one.
std::string as_one_document(std::string_view text) {
    std::string joined;
    for (std::string_view line : split(text, '\n')) {
        const std::string_view content = trimmed(line);
        if (!content.empty() && content != "---" && content != "..." && !content.starts_with("%YAML")) {
            joined += line.substr(0, line.find_last_not_of(kBlanks) + 1);
        }
        joined += '\n';
    }
    return joined;
}

class EntryReader {
public:
    explicit EntryReader(const std::string& path) : path_(path), text_(read_text_file(path, "a calibration")) {
        if (text_.find('\n') == kNone) std::replace(text_.begin(), text_.end(), '\r', '\n');
    }

    std::vector<Entry> read() && {
        const std::vector<Line> lines = content_lines(text_);
        if (lines.empty()) throw Error("{}: the file is empty", path_);
        const auto assigns = [](Line line) { return line.text.find('=') < line.text.find(':'); };
        // KITTI's lines look like YAML's, but their indentation means nothing.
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
        if (entries_.size() == kMostEntries) {
            throw Error("{}, line {}: over {} values, so it is not a calibration", path_, line, kMostEntries);
        }
        entries_.push_back(
            {std::string(name.substr(0, kLongestEntry)), std::string(text.substr(0, kLongestEntry)), line});
    }

    void read_named_lines(const std::vector<Line>& lines, char separator) {
        std::string section;
        for (const auto& [text, number] : lines) {
            const std::size_t end = text.find(separator);
            if (end != kNone) {
                add(section + std::string(trimmed(text.substr(0, end))), trimmed(text.substr(end + 1), " \t\"'"),
                    number);
            } else if (text.starts_with('[')) {
                section = std::string(trimmed(text.substr(0, text.find(']')), "[ \t")) + '.';
            }
        }
    }

    void read_yaml() {
        try {
            const YAML::Node root = YAML::Load(as_one_document(text_));
            if (!root.IsMap()) return;
            for (const auto& entry : root)
                add(entry.first.Scalar(), scalars(entry.second), entry.first.Mark().line + 1);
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
        if (std::count(text_.begin(), text_.end(), '<') > kMostTags) {
            throw Error("{}: over {} XML tags, so it is not a calibration", path_, kMostTags);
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
    std::vector<Entry> entries_;
};

}  // namespace

std::vector<Entry> read_entries(const std::string& path) {
    return EntryReader(path).read();
}

}  // namespace midview
