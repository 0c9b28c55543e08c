#include "rig/calibration/fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "core/error.hpp"

namespace midview {
namespace {

constexpr double kLargestNumber = 1e9;

}  // namespace

Fields::Fields(const std::string& path) : origin_(path) {
    for (const Entry& entry : read_entries(path)) add({path, entry, {}});
}

void Fields::add(const Value& value) {
    std::string name = value.entry.name;
    std::transform(name.begin(), name.end(), name.begin(), [](unsigned char letter) { return std::tolower(letter); });
    Value& first = values_.try_emplace(name, value).first->second;
    if (first.entry.text != value.entry.text)
        first.disputed_at = fmt::format("{}, line {}", value.path, value.entry.line);
    if (value.disputed_at) first.disputed_at = value.disputed_at;
}

void Fields::merge(const Fields& other) {
    origin_ += " and " + other.origin_;
    for (const auto& [name, value] : other.values_) add(value);
}

std::string Fields::any_of(std::initializer_list<const char*> names) const {
    const auto* found = std::find_if(names.begin(), names.end(), [&](const char* name) { return has(name); });
    return found == names.end() ? *names.begin() : *found;
}

const Fields::Value& Fields::find(const std::string& name) const {
    if (!has(name)) throw Error("{}: `{}` is missing; the calibration is not complete", origin_, name);
    return values_.at(name);
}

std::string Fields::cite(const std::string& name) const {
    const Value& value = find(name);
    return fmt::format("{}, line {}: `{}`", value.path, value.entry.line, value.entry.name);
}

const std::string& Fields::text(const std::string& name) const {
    const Value& value = find(name);
    if (value.disputed_at)
        throw Error("{} is given twice, with another value in {}; keep one", cite(name), *value.disputed_at);
    if (value.entry.text.size() >= kLongestEntry) throw Error("{} is too long for a calibration's value", cite(name));
    return value.entry.text;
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
