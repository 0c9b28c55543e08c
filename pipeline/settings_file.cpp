#include "pipeline/settings_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

#include "core/error.hpp"
#include "core/text_file.hpp"

namespace midview {
namespace {

using Kind = Parameter::Kind;

constexpr std::string_view kVersionKey = "format-version";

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

std::string nearest_name(std::string_view key, const Parameters& parameters) {
    const auto distance = [&](const Parameter& parameter) { return edit_distance(key, parameter.name); };
    return std::ranges::min_element(parameters.all(), {}, distance)->name;
}

/// As it would be typed after its flag.
std::string value_text(const toml::node& node, Kind kind) {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* flag = node.as_boolean()) return fmt::to_string(flag->get());
    if (const auto* integer = node.as_integer()) return fmt::to_string(integer->get());
    if (const auto* real = node.as_floating_point()) return fmt::to_string(real->get());
    if (!node.is_array() || kind != Kind::list) throw Error("expected one number, one quoted text, true or false");
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back(value_text(item, Kind::text));
    return fmt::to_string(fmt::join(items, "\n"));
}

class SettingsReader {
public:
    SettingsReader(const std::string& path, const Parameters& parameters) : path_(path), parameters_(parameters) {}

    void load() {
        toml::table file;
        try {
            file = toml::parse(read_text_file(path_, "a settings file"));
        } catch (const toml::parse_error& failure) {
            fail(failure.source(), failure.description());
        }
        if (const toml::node* version = file.get(kVersionKey)) check_version(*version);
        file.erase(kVersionKey);
        gather(file);
        for (const Parameter& parameter : parameters_.all()) {
            if (const auto found = values_.find(parameter.name); found != values_.end()) {
                assign(parameter, *found->second);
            }
        }
    }

private:
    [[noreturn]] void fail(const toml::source_region& place, std::string_view cause) const {
        throw Error("{}:{}: {}", path_, place.begin.line, cause);
    }

    void check_version(const toml::node& version) const {
        if (version.value<int>() == kSettingsFormatVersion) return;
        if (!version.is_number()) fail(version.source(), fmt::format("{} must be a number, unquoted", kVersionKey));
        fail(version.source(), fmt::format("this Midview reads only {} = {}; a newer one may have written the file",
                                           kVersionKey, kSettingsFormatVersion));
    }

    /// Names are unique, so [sections] may order a file in any way, and underscores may stand for hyphens.
    void gather(const toml::table& table) {
        for (const auto& [key, node] : table) {
            if (node.is_table()) {
                gather(*node.as_table());
                continue;
            }
            std::string name(key.str());
            std::ranges::replace(name, '_', '-');
            if (!parameters_.find(name)) {
                fail(node.source(), fmt::format("there is no setting \"{:.60}\"; the nearest is \"{}\"", key.str(),
                                                nearest_name(name.substr(0, 60), parameters_)));
            }
            if (!values_.emplace(name, &node).second) fail(node.source(), fmt::format("\"{}\" is set twice", name));
        }
    }

    void assign(const Parameter& parameter, const toml::node& value) const {
        try {
            parameter.assign(value_text(value, parameter.kind));
        } catch (const Error& failure) {
            const std::string_view cause = failure.what();
            fail(value.source(),
                 cause.starts_with("--") ? std::string(cause.substr(2)) : fmt::format("{}: {}", parameter.name, cause));
        }
    }

    const std::string& path_;
    const Parameters& parameters_;
    std::map<std::string, const toml::node*> values_;
};

std::string toml_string(std::string_view text) {
    std::ostringstream quoted;
    quoted << toml::toml_formatter(toml::value<std::string>(std::string(text)),
                                   toml::format_flags::allow_unicode_strings);
    return quoted.str();
}

std::string toml_value(const Parameter& parameter) {
    const std::string text = parameter.text();
    if (parameter.kind == Kind::flag || parameter.kind == Kind::integer || parameter.kind == Kind::real) return text;
    if (parameter.kind != Kind::list) return toml_string(text);
    std::vector<std::string> items;
    for (const std::string_view item : split(text, '\n')) items.push_back(toml_string(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

void require_round_trip(const Parameter& parameter, const std::string& line) {
    try {
        if (parameter.kind == Kind::real) return;
        if (value_text(*toml::parse(line).get(parameter.name), parameter.kind) == parameter.text()) return;
    } catch (const toml::parse_error&) {  // Reported below.
    }
    throw Error("the value of {} is not UTF-8 text, which a settings file cannot hold", parameter.name);
}

std::string shell_word(std::string_view word) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) || std::string_view("%+,-./:=@_").find(char(letter)) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
    std::string quoted = "'";
    for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    return quoted + "'";
}

void add_flag(std::vector<std::string>& words, const Parameter& parameter) {
    const std::string flag = "--" + parameter.name;
    const std::string text = parameter.text();
    if (parameter.kind == Kind::flag) return words.push_back(text == "true" ? flag : flag + "=false");
    const bool several = parameter.kind == Kind::list && !text.empty();
    for (const std::string_view value : several ? split(text, '\n') : std::vector<std::string_view>{text}) {
        if (value.starts_with('-')) {
            words.push_back(fmt::format("{}={}", flag, value));
        } else {
            words.insert(words.end(), {flag, std::string(value)});
        }
    }
}

}  // namespace

void load_settings(const std::string& path, const Parameters& parameters) {
    SettingsReader(path, parameters).load();
}

std::string settings_as_toml(const Parameters& parameters) {
    std::string text = fmt::format("# Midview settings, for --config\n{} = {}\n", kVersionKey, kSettingsFormatVersion);
    std::string_view group;
    for (const Parameter& parameter : parameters.all()) {
        if (parameter.group != group) text += fmt::format("\n# {}\n", parameter.group);
        group = parameter.group;
        const std::string line = fmt::format("{} = {}\n", parameter.name, toml_value(parameter));
        require_round_trip(parameter, line);
        text += line;
    }
    return text;
}

std::string settings_as_command_line(std::vector<std::string> words, const Parameters& wanted,
                                     const Parameters& defaults) {
    for (const Parameter& parameter : wanted.all()) {
        const Parameter& initial = *defaults.find(parameter.name);
        if (initial.text() == parameter.text()) continue;
        // A preset changes later defaults, just as it will when the line is run.
        initial.assign(parameter.text());
        add_flag(words, parameter);
    }
    std::ranges::transform(words, words.begin(), shell_word);
    return fmt::to_string(fmt::join(words, " "));
}

}  // namespace midview
