#include "core/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "core/error.hpp"

namespace midview {
namespace {

template <class T>
std::optional<T> parse_within(std::string_view text, Limits limits) {
    text = trim(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    T value{};
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool whole_text = failure == std::errc() && end == text.data() + text.size();
    // NaN fails both comparisons.
    return whole_text && value >= limits.min && value <= limits.max ? std::optional(value) : std::nullopt;
}

}  // namespace

int parse_integer(std::string_view text, Limits limits) {
    const std::optional<int> value = parse_within<int>(text, limits);
    if (value && (*value - static_cast<long long>(limits.min)) % limits.step == 0) return *value;
    throw UsageError("expected a whole number from {} to {}{}", limits.min, limits.max,
                     limits.step == 1 ? "" : fmt::format(" in steps of {}", limits.step));
}

double parse_real(std::string_view text, Limits limits) {
    if (const std::optional<double> value = parse_within<double>(text, limits)) return *value;
    throw UsageError("expected a number from {} to {}{}", limits.min, limits.max,
                     text.find(',') == std::string_view::npos ? "" : ", with a point for decimals");
}

std::string nearest_name(std::string_view typed, const Parameters& parameters) {
    constexpr std::size_t kLettersCompared = 60;  // More than any name has; it bounds the work.
    const auto distance = [&](const Parameter& known) {
        return edit_distance(typed.substr(0, kLettersCompared), known.name);
    };
    const auto nearest = std::ranges::min_element(parameters.all(), {}, distance);
    return nearest == parameters.all().end() ? "" : nearest->name;
}

Parameter& Parameter::needs(Prerequisite prerequisite) {
    prerequisites.push_back(std::move(prerequisite));
    return *this;
}

Parameter& Parameter::implies(std::function<void()> consequence) {
    assign = [set = std::move(assign), consequence = std::move(consequence)](std::string_view value) {
        set(value);
        consequence();
    };
    return *this;
}

void Parameters::needing(const Prerequisite& prerequisite, const std::function<void()>& declare) {
    const std::size_t first = all_.size();
    declare();
    for (std::size_t index = first; index < all_.size(); ++index) {
        std::vector<Prerequisite>& own = all_[index].prerequisites;
        own.insert(own.begin(), prerequisite);
    }
}

Parameter& Parameters::custom(std::string name, std::string form, std::function<std::string()> text,
                              std::function<void(std::string_view)> assign, std::string help) {
    if (find(name)) throw std::logic_error("the parameter " + name + " is declared twice");
    Parameter& parameter = all_.emplace_back();
    parameter.assign = [name, assign = std::move(assign)](std::string_view value) {
        try {
            assign(value);
        } catch (const UsageError& cause) {
            throw UsageError("--{} {}: {}", name, value, cause.what());
        }
    };
    parameter.name = std::move(name);
    parameter.group = group_;
    parameter.help = std::move(help);
    parameter.unit = std::move(form);
    parameter.text = std::move(text);
    return parameter;
}

Parameter& Parameters::flag(std::string name, bool& value, std::string help) {
    Parameter& parameter = choice<bool>(std::move(name), value, {{"false", false}, {"true", true}}, std::move(help));
    parameter.kind = Parameter::Kind::flag;
    return parameter;
}

Parameter& Parameters::number(std::string name, int& value, Limits limits, std::string unit, std::string help) {
    Parameter& parameter = custom(
        std::move(name), std::move(unit), [&value] { return fmt::to_string(value); },
        [&value, limits](std::string_view text) { value = parse_integer(text, limits); }, std::move(help));
    parameter.kind = Parameter::Kind::integer;
    parameter.limits = limits;
    return parameter;
}

Parameter& Parameters::number(std::string name, float& value, Limits limits, std::string unit, std::string help) {
    Parameter& parameter = custom(
        std::move(name), std::move(unit), [&value] { return fmt::to_string(value); },
        [&value, limits](std::string_view text) { value = float(parse_real(text, limits)); }, std::move(help));
    parameter.kind = Parameter::Kind::real;
    parameter.limits = limits;
    return parameter;
}

Parameter& Parameters::text(std::string name, std::string& value, std::string form, std::string help) {
    return custom(
        std::move(name), std::move(form), [&value] { return value; }, [&value](std::string_view text) { value = text; },
        std::move(help));
}

Parameter& Parameters::list(std::string name, std::vector<std::string>& values, std::string form, std::string help) {
    const auto assign = [&values](std::string_view text) {
        const std::vector<std::string_view> items = split(text, '\n');
        values.assign(items.begin(), items.end());
    };
    Parameter& parameter = custom(
        std::move(name), std::move(form), [&values] { return fmt::to_string(fmt::join(values, "\n")); }, assign,
        std::move(help));
    parameter.kind = Parameter::Kind::list;
    return parameter;
}

Parameter& Parameters::size(std::string name, Size& value, Limits limits, std::string help) {
    const auto assign = [&value, limits](std::string_view text) {
        const std::vector<std::string_view> sides = split(text, text.find('X') == std::string_view::npos ? 'x' : 'X');
        if (sides.empty() || sides.size() > 2) throw UsageError("expected WIDTHxHEIGHT");
        const Size typed{parse_integer(sides.front(), limits), parse_integer(sides.back(), limits)};
        if ((typed.width == 0) != (typed.height == 0)) throw UsageError("give both sides, or 0x0 for automatic");
        value = typed;
    };
    Parameter& parameter = custom(
        std::move(name), "WxH", [&value] { return fmt::format("{}x{}", value.width, value.height); }, assign,
        std::move(help));
    parameter.kind = Parameter::Kind::size;
    parameter.limits = limits;
    return parameter;
}

Parameter& Parameters::choice(std::string name, std::vector<std::string> names, std::function<std::size_t()> current,
                              std::function<void(std::size_t)> select, std::string help) {
    const auto assign = [names, select = std::move(select)](std::string_view text) {
        const auto found = std::ranges::find(names, lower_case(std::string(trim(text))), lower_case);
        if (found == names.end()) throw UsageError("expected one of {}", fmt::join(names, ", "));
        select(found - names.begin());
    };
    Parameter& parameter = custom(
        std::move(name), "", [names, current = std::move(current)] { return names[current()]; }, assign,
        std::move(help));
    parameter.kind = Parameter::Kind::choice;
    parameter.choices = std::move(names);
    return parameter;
}

const Parameter* Parameters::find(std::string_view name) const {
    const auto found =
        std::find_if(all_.begin(), all_.end(), [&](const Parameter& entry) { return entry.name == name; });
    return found == all_.end() ? nullptr : &*found;
}

}  // namespace midview
