#include "rig/calibration/file_pairs.hpp"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>

#include "core/error.hpp"

namespace midview {
namespace {

using Names = std::vector<std::string>;

/// Keys each name by the number that follows the names' common prefix. Returns nothing unless every name has a number
/// of its own.
std::map<std::string, std::string> by_number(const Names& names) {
    constexpr const char* kDigits = "0123456789";
    const std::string& first = names.front();
    std::size_t shared = first.size();
    for (const std::string& name : names) {
        const auto differs = std::mismatch(first.begin(), first.end(), name.begin(), name.end()).first;
        shared = std::min(shared, std::size_t(differs - first.begin()));
    }
    const std::size_t start = first.substr(0, shared).find_last_not_of(kDigits) + 1;
    std::map<std::string, std::string> numbered;
    for (const std::string& name : names) {
        std::string digits = name.substr(start, name.find_first_not_of(kDigits, start) - start);
        if (digits.empty()) return {};
        digits.erase(0, digits.find_first_not_of('0'));
        if (!numbered.emplace(fmt::format("{:0>20}", digits), name).second) return {};
    }
    return numbered;
}

}  // namespace

Names expand_pattern(const std::string& pattern) {
    if (std::error_code ignored; std::filesystem::exists(pattern, ignored)) return {pattern};
    glob_t found{};
    const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
    if (glob(pattern.c_str(), GLOB_TILDE, nullptr, &found) != 0) throw Error("no file matches {}", pattern);
    return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

FilePairs pair_files(const Names& left, const Names& right) {
    FilePairs result;
    auto partners = by_number(right);
    for (const auto& [number, name] : by_number(left)) {
        if (const auto partner = partners.extract(number)) {
            result.pairs.push_back({name, partner.mapped()});
        } else {
            result.unpaired.push_back(name);
        }
    }
    for (const auto& [number, name] : partners) result.unpaired.push_back(name);
    // Two cameras that each number their own pictures may share a few numbers by chance.
    if (4 * result.pairs.size() >= 3 * std::min(left.size(), right.size())) return result;

    if (left.size() != right.size()) {
        throw Error(
            "there are {} left pictures and {} right ones, and their names do not tell which belong together; "
            "give each pair one number",
            left.size(), right.size());
    }
    result = {};
    for (std::size_t i = 0; i < left.size(); ++i) result.pairs.push_back({left[i], right[i]});
    return result;
}

}  // namespace midview
