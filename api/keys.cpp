#include "api/keys.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "pipeline/settings_file.hpp"

namespace midview {
namespace {

Parameter bound_to(Settings& settings, std::string_view key) {
    Parameters parameters;
    settings.declare(parameters);
    if (const Parameter* parameter = parameters.find(key)) return *parameter;
    throw UsageError("there is no setting \"{:.60}\"; the nearest is \"{}\"", key, nearest_name(key, parameters));
}

Settings assigned(Settings& settings, const Parameter& bound, std::string_view text) {
    SourceSettings allowed = settings.source;
    bound.assign(text);
    allowed.layout = settings.source.layout;
    allowed.swap_eyes = settings.source.swap_eyes;
    if (settings.source != allowed) {
        throw UsageError("{} concerns reading files and cameras, which the library leaves to its caller", bound.name);
    }
    return settings;
}

}  // namespace

std::string text_of(Settings settings, std::string_view key) {
    return bound_to(settings, key).text();
}

Settings with_text(Settings settings, std::string_view key, std::string_view text) {
    return assigned(settings, bound_to(settings, key), text);
}

Settings with_number(Settings settings, std::string_view key, double number) {
    const Parameter bound = bound_to(settings, key);
    const bool is_switch = bound.kind == Parameter::Kind::flag;
    return assigned(settings, bound, is_switch ? fmt::format("{}", number != 0) : fmt::format("{}", number));
}

Settings with_file(Settings settings, const std::string& path) {
    Parameters parameters;
    settings.declare(parameters);
    load_settings(path, parameters);
    return settings;
}

}  // namespace midview
