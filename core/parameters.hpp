// A parameter is declared once. Its flag, TOML key, slider, tooltip and reference entry all come from that declaration.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/geometry.hpp"
#include "core/text.hpp"

namespace midview {

struct Limits {
    double min = 0;
    double max = 0;
    int step = 1;  ///< An integer must be min plus a multiple of this.
};

/// Something without which a parameter has no effect.
struct Prerequisite {
    std::string name;  ///< Completes "has no effect without": "--matcher sgm", or "a camera".
    /// Tests the settings. It is empty for a fact about the input or the output, which only a command can tell.
    std::function<bool()> is_met{};
};

/// One setting, bound to the variable that holds it. Every way in goes through `assign`, so each is checked alike.
struct Parameter {
    enum class Kind { flag, integer, real, size, choice, text, list };

    std::string name;  ///< The flag without its dashes, and the TOML key: lower case, with hyphens.
    std::string group;
    std::string help;  ///< One line.
    std::string unit;  ///< A number's unit, or the form of a text or list, such as "MIN:MAX".
    Kind kind = Kind::text;
    Limits limits;
    std::vector<std::string> choices;
    char letter = 0;  ///< The short flag, if any.

    /// Returns the value as a user would type it. A flag is "true" or "false"; a list has one item a line.
    std::function<std::string()> text;
    /// Sets the value from a typed text, or throws a UsageError that names the option and leaves the value as it was.
    std::function<void(std::string_view)> assign;
    std::vector<Prerequisite> prerequisites;
    /// Returns whether a saved file or command line holds the value. It is false where another parameter says the same.
    std::function<bool()> is_saved = [] { return true; };

    /// Declares that the parameter has an effect only with the prerequisite.
    Parameter& needs(Prerequisite prerequisite);
    /// Makes each assignment also call `consequence`, even if the value stays the same.
    Parameter& implies(std::function<void()> consequence);
};

/// The declarations of a settings struct, which must outlive them. Values are applied in the order of declaration. Each
/// declaring method returns the new entry, which is valid until the next entry is added.
class Parameters {
public:
    /// Names the section of the help and the panel that the following parameters stand in.
    void group(std::string name) { group_ = std::move(name); }
    /// Calls `declare`, and gives the prerequisite to each parameter that it adds.
    void needing(const Prerequisite& prerequisite, const std::function<void()>& declare);

    Parameter& flag(std::string name, bool& value, std::string help);
    Parameter& number(std::string name, int& value, Limits limits, std::string unit, std::string help);
    Parameter& number(std::string name, float& value, Limits limits, std::string unit, std::string help);
    Parameter& text(std::string name, std::string& value, std::string form, std::string help);
    Parameter& list(std::string name, std::vector<std::string>& values, std::string form, std::string help);
    /// Declares a size that is typed as WxH, or as one number for a square. The limits hold for each side.
    Parameter& size(std::string name, Size& value, Limits limits, std::string help);

    template <class T>
    Parameter& choice(std::string name, T& value, const std::vector<std::pair<std::string, T>>& options,
                      std::string help) {
        std::vector<std::string> names;
        names.reserve(options.size());
        for (const auto& option : options) names.push_back(option.first);
        const auto current = [&value, options] {
            std::size_t index = 0;
            while (index + 1 < options.size() && !(options[index].second == value)) ++index;
            return index;
        };
        const auto select = [&value, options](std::size_t index) { value = options[index].second; };
        return choice(std::move(name), std::move(names), current, select, std::move(help));
    }
    Parameter& choice(std::string name, std::vector<std::string> names, std::function<std::size_t()> current,
                      std::function<void(std::size_t)> select, std::string help);

    /// Declares a value with a syntax of its own. `assign` throws a UsageError with the cause, to which the option's
    /// name is added.
    Parameter& custom(std::string name, std::string form, std::function<std::string()> text,
                      std::function<void(std::string_view)> assign, std::string help);

    const std::vector<Parameter>& all() const { return all_; }
    /// Returns null if no parameter has that name.
    const Parameter* find(std::string_view name) const;

private:
    std::string group_;
    std::vector<Parameter> all_;
};

/// These parse numbers for `custom` parameters. Spaces around a number are ignored; any other fault throws a
/// UsageError.
int parse_integer(std::string_view text, Limits limits);
double parse_real(std::string_view text, Limits limits);

/// Returns the declared name that is closest to a mistyped one, or an empty text if nothing is declared.
std::string nearest_name(std::string_view typed, const Parameters& parameters);

}  // namespace midview
