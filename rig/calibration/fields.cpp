#include "rig/calibration/fields.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <opencv2/core.hpp>
#include <sstream>

#include "core/error.hpp"
#include "core/text_file.hpp"

namespace midview {
namespace {

/// No matrix of a calibration has more. Longer lists, such as the corners that some tools save, are passed over.
constexpr std::size_t kLongestList = 16;
constexpr double kLargestNumber = 1e9;
constexpr const char* kBlanks = " \t\r\n";

std::string trimmed(const std::string& text, const char* unwanted = kBlanks) {
    const std::size_t first = text.find_first_not_of(unwanted);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(unwanted) + 1 - first);
}

/// Without comments, surrounding blanks and empty lines.
std::vector<std::string> content_lines(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        line = trimmed(line.substr(0, line.find('#')));
        if (!line.empty() && line.front() != ';') lines.push_back(std::move(line));
    }
    return lines;
}

/// The scalars of a value, a list, a list of rows, or a map with a list under `data`; empty for anything else.
std::string scalars(const YAML::Node& node, int depth = 0) {
    if (node.IsScalar()) return node.Scalar();
    if (depth == 2) return "";
    if (node.IsMap()) return node["data"] ? scalars(node["data"], depth + 1) : "";
    std::string text;
    if (node.size() <= kLongestList) {
        for (const YAML::Node& item : node) text += scalars(item, depth + 1) + ' ';
    }
    return text;
}

std::string scalars(const cv::FileNode& node) {
    if (node.isString()) return node.string();
    const cv::FileNode list = node.isMap() ? node["data"] : node;
    std::string text;
    if (list.size() <= kLongestList) {
        for (const cv::FileNode& item : list)
            text += item.isString() ? item.string() + ' ' : fmt::format("{} ", item.real());
    }
    return text;
}

}  // namespace

Fields::Fields(const std::string& path) : origin_(path) {
    const std::string text = read_text_file(path, "a calibration");
    const std::vector<std::string> lines = content_lines(text);
    if (lines.empty()) throw Error("{}: the file is empty", path);
    const auto assigns = [](const std::string& line) { return line.find('=') < line.find(':'); };
    const auto is_row = [](const std::string& line) {
        return line.find_first_not_of("0123456789+-.eE, \t") == std::string::npos;
    };
    if (lines.front().front() == '<') {
        read_xml(trimmed(text) + '\n');
    } else if (std::any_of(lines.begin(), lines.end(), assigns)) {
        read_assignments(lines);
    } else if (is_row(lines.front()) && lines.front() != "---") {
        for (std::size_t i = 0; i < lines.size(); ++i) add(fmt::format("row{}", i), lines[i]);
    } else {
        read_yaml(text);
    }
}

void Fields::read_xml(const std::string& text) {
    try {
        const cv::FileStorage storage(text, cv::FileStorage::READ | cv::FileStorage::MEMORY);
        for (const cv::FileNode& node : storage.root()) add(node.name(), scalars(node));
    } catch (const cv::Exception& error) {
        // For a syntax error, OpenCV puts the line and the cause where the function's name should be.
        const std::size_t cause = error.func.rfind("): ");
        throw Error("{}: not XML as OpenCV writes it: {}", origin_,
                    cause == std::string::npos ? error.err : error.func.substr(cause + 3));
    }
}

void Fields::read_yaml(const std::string& text) {
    try {
        for (const YAML::Node& document : YAML::LoadAll(text)) {
            if (!document.IsMap()) continue;
            for (const auto& entry : document) add(entry.first.Scalar(), scalars(entry.second));
        }
    } catch (const YAML::Exception& error) {
        throw Error("{}, line {}: not valid YAML: {}", origin_, error.mark.line + 1, error.msg);
    }
}

void Fields::read_assignments(const std::vector<std::string>& lines) {
    std::string section;
    for (const std::string& line : lines) {
        const std::size_t equals = line.find('=');
        if (equals != std::string::npos) {
            add(section + trimmed(line.substr(0, equals)), trimmed(line.substr(equals + 1), " \t\""));
        } else if (line.front() == '[') {
            section = trimmed(line.substr(0, line.find(']')), "[ \t") + '.';
        }
    }
}

void Fields::add(std::string name, const std::string& value) {
    std::transform(name.begin(), name.end(), name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const auto [entry, fresh] = values_.emplace(name, value);
    if (!fresh && entry->second != value) disputed_.insert(name);
}

void Fields::merge(const Fields& other) {
    origin_ += " and " + other.origin_;
    for (const auto& [name, value] : other.values_) add(name, value);
    disputed_.insert(other.disputed_.begin(), other.disputed_.end());
}

std::string Fields::any_of(std::initializer_list<const char*> names) const {
    const auto* found = std::find_if(names.begin(), names.end(), [&](const char* name) { return has(name); });
    return found == names.end() ? *names.begin() : *found;
}

const std::string& Fields::text(const std::string& name) const {
    if (!has(name)) throw Error("{}: `{}` is missing; the calibration is not complete", origin_, name);
    if (disputed_.contains(name)) throw Error("{}: `{}` is given twice with different values; keep one", origin_, name);
    return values_.at(name);
}

std::vector<double> Fields::numbers(const std::string& name, std::initializer_list<std::size_t> counts) const {
    std::string spaced = text(name);
    const auto separates = [](char c) { return std::string_view(",;[]").find(c) != std::string_view::npos; };
    std::replace_if(spaced.begin(), spaced.end(), separates, ' ');
    std::vector<double> values;
    std::istringstream words(spaced);
    for (std::string word; words >> word;) {
        const char* end = word.data() + word.size();
        double value = 0;
        const auto parsed = std::from_chars(word.data() + word.starts_with('+'), end, value);
        if (parsed.ec != std::errc() || parsed.ptr != end || !(std::abs(value) < kLargestNumber)) {
            throw Error("{}: `{}` holds `{:.40}`, which is not a usable number", origin_, name, word);
        }
        values.push_back(value);
    }
    if (std::find(counts.begin(), counts.end(), values.size()) == counts.end()) {
        throw Error("{}: `{}` has {} numbers where {} should be{}", origin_, name, values.size(), *counts.begin(),
                    values.size() > *counts.begin() ? "; write decimals with a point, not a comma" : "");
    }
    return values;
}

}  // namespace midview
