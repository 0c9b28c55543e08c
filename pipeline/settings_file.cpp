#include "pipeline/settings_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <locale>
#include <map>
#include <sstream>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

using Kind = Parameter::Kind;

constexpr std::string_view kVersionKey = "format-version";
/// This limit is many times the size of a file with every key. It also bounds the nesting of tables, which toml++
/// parses recursively.
constexpr int kMaxKib = 32;

/// Returns a TOML value as it would be typed after its flag.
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

/// Returns advice to append to a syntax error. Most come from writing a value as it is typed on the command line.
std::string_view remedy_for(std::string_view line, std::size_t column) {
    if (line.substr(0, line.find_first_of("\"'#")).find("\u00A0") != std::string_view::npos)
        return "; replace the no-break space by a plain one";
    const std::size_t equals = line.find('=');
    if (equals >= column) return "; a line is name = value";
    std::string_view value = line.substr(equals + 1);
    value = value.substr(0, value.find('#'));
    if (trim(value).starts_with("\u201C") || trim(value).starts_with("\u2018")) return "; use \"straight quotes\"";
    if (value.find('\\') != std::string_view::npos) return "; put a text with backslashes in 'single quotes'";
    if (value.find_first_of("\"'[{") != std::string_view::npos) return "";
    const bool numeric = value.find_first_not_of("0123456789+-., \t\r") == std::string_view::npos;
    if (numeric) return value.find(',') == std::string_view::npos ? "" : "; write decimals with a point, not a comma";
    return "; a value needs \"quotes\" unless it is a number, true or false";
}

class SettingsReader {
public:
    SettingsReader(const std::string& path, const Parameters& parameters) : path_(path), parameters_(parameters) {}

    void load() {
        const toml::table file = parse();
        flatten(file);
        if (values_.empty()) warn("{} sets nothing", path_);
        const std::int64_t version = take_version();
        require_known_names();
        for (const Parameter& parameter : parameters_.all()) {
            if (const auto found = values_.find(parameter.name); found != values_.end()) {
                assign(parameter, *found->second);
            }
        }
        if (version == 1) keep_the_rules();
    }

private:
    [[noreturn]] void fail(const toml::source_region& place, std::string_view cause) const {
        throw Error("{}:{}: {}", path_, place.begin.line, cause);
    }

    toml::table parse() const {
        const std::string text = read_text_file(path_, "a settings file", kMaxKib);
        try {
            return toml::parse(text);
        } catch (const toml::parse_error& failure) {
            const std::vector<std::string_view> lines = split(text, '\n');
            const std::size_t index = failure.source().begin.line - 1;
            const std::string_view cause = failure.description();
            const bool in_syntax = index < lines.size() && cause.find("redefine") == std::string_view::npos &&
                                   cause.find("utf-8") == std::string_view::npos;
            fail(failure.source(),
                 fmt::format("{}{}", cause, in_syntax ? remedy_for(lines[index], failure.source().begin.column) : ""));
        }
    }

    /// Collects the values of all tables by name. Names are unique, so [sections] have no meaning and may group keys in
    /// any way. Underscores may stand for hyphens.
    void flatten(const toml::table& file) {
        for (std::vector<const toml::table*> tables = {&file}; !tables.empty();) {
            const toml::table& table = *tables.back();
            tables.pop_back();
            for (const auto& [key, node] : table) {
                std::string name(key.str());
                std::ranges::replace(name, '_', '-');
                // A [section] may share a setting's name, but a setting takes no { table }.
                if (node.is_table() && !(node.as_table()->is_inline() && parameters_.find(name))) {
                    tables.push_back(node.as_table());
                } else if (!values_.emplace(name, &node).second) {
                    fail(node.source(), fmt::format("\"{:.60}\" is set twice", name));
                }
            }
        }
    }

    /// Checks, removes and returns the version, whose default is 1. This comes first, because a newer file may have
    /// unknown keys.
    std::int64_t take_version() {
        const auto entry = values_.extract(std::string(kVersionKey));
        if (!entry) return 1;
        const toml::node& version = *entry.mapped();
        const std::optional<std::int64_t> number = version.value_exact<std::int64_t>();
        if (!number || *number < 1)
            fail(version.source(), fmt::format("{} must be a whole number from 1, unquoted", kVersionKey));
        if (*number <= kSettingsFormatVersion) return *number;
        fail(version.source(), fmt::format("{} is {}, and this Midview reads up to {}; use a newer one", kVersionKey,
                                           *number, kSettingsFormatVersion));
    }

    /// Selects the methods that release 1.0 had wherever the file's preset, or its lack of one, would now allow a
    /// network. A file that names `auto` or a network is newer than 1.0, whatever its version, and gets what it names.
    void keep_the_rules() const {
        const bool names_preset = values_.contains("preset");
        const auto replace = [&](const char* name, const char* rules) {
            const Parameter& method = *parameters_.find(name);
            const bool allows_network = !values_.contains(name) && method.text() == (names_preset ? "learned" : "auto");
            if (allows_network) method.assign(rules);
            return allows_network;
        };
        replace("refinement", "rules");
        if (replace("synthesis", names_preset ? "thorough" : "careful")) {
            notice("{} keeps the rules of release 1.0; add {} = 2 to it to allow the networks", path_, kVersionKey);
        }
    }

    void require_known_names() const {
        for (const auto& [name, node] : values_) {
            if (parameters_.find(name)) continue;
            constexpr std::size_t kMaxTypos = 3;
            const std::string typed = lower_case(name.substr(0, 60));
            const std::string nearest = edit_distance(typed, kVersionKey) <= kMaxTypos
                                            ? std::string(kVersionKey)
                                            : nearest_name(typed, parameters_);
            fail(node->source(), fmt::format("there is no setting \"{}\"; the nearest is \"{}\"",
                                             printable(name.substr(0, 60)), nearest));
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

/// Throws unless parsing `line` gives the parameter's value back.
void require_round_trip(const Parameter& parameter, const std::string& line) {
    try {
        if (parameter.kind == Kind::real) return;
        if (value_text(*toml::parse(line).get(parameter.name), parameter.kind) == parameter.text()) return;
    } catch (const toml::parse_error&) {  // The Error below reports this.
    }
    throw Error("the value of {} is not UTF-8 text, which a settings file cannot hold", parameter.name);
}

/// Quotes one word for a shell, only as far as it needs.
std::string shell_word(std::string_view word) {
    const auto is_plain = [](char letter) {
        return std::isalnum(letter, std::locale::classic()) ||
               std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
    std::string quoted;
    if (printable(word) == word) {
        for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
        return "'" + quoted + "'";
    }
    // Other bytes are escaped, because only text survives a clipboard. An octal escape, unlike a hexadecimal one, ends
    // after three digits in every shell.
    for (const char letter : word) {
        quoted += is_plain(letter) ? std::string(1, letter) : fmt::format("\\{:03o}", std::uint8_t(letter));
    }
    return "$'" + quoted + "'";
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
        if (!parameter.is_saved()) continue;
        if (parameter.group != group) text += fmt::format("\n# {}\n", parameter.group);
        group = parameter.group;
        const std::string line = fmt::format("{} = {}\n", parameter.name, toml_value(parameter));
        require_round_trip(parameter, line);
        text += line;
    }
    return text;
}

std::vector<std::string> settings_as_flags(const Parameters& wanted, const Parameters& defaults) {
    std::vector<std::string> words;
    for (const Parameter& parameter : wanted.all()) {
        const Parameter& initial = *defaults.find(parameter.name);
        if (!parameter.is_saved() || initial.text() == parameter.text()) continue;
        // A preset changes later defaults, just as it will when the line is run.
        initial.assign(parameter.text());
        add_flag(words, parameter);
    }
    return words;
}

std::string settings_as_command_line(std::vector<std::string> words, const Parameters& wanted,
                                     const Parameters& defaults) {
    for (std::string& flag : settings_as_flags(wanted, defaults)) words.push_back(std::move(flag));
    std::ranges::transform(words, words.begin(), shell_word);
    return fmt::to_string(fmt::join(words, " "));
}

}  // namespace midview
