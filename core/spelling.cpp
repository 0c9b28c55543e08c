#include "core/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace midview {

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

std::string nearest_name(std::string_view typed, const Parameters& parameters) {
    constexpr std::size_t kLettersCompared = 60;  // More than any name has; it bounds the work.
    const auto distance = [&](const Parameter& known) {
        return edit_distance(typed.substr(0, kLettersCompared), known.name);
    };
    const auto nearest = std::ranges::min_element(parameters.all(), {}, distance);
    return nearest == parameters.all().end() ? "" : nearest->name;
}

}  // namespace midview
