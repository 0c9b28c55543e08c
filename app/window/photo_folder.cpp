#include "app/window/photo_folder.hpp"

#include <algorithm>
#include <filesystem>

#include "app/export/export_command.hpp"
#include "core/log.hpp"

namespace midview {
namespace {

std::string file_name(const std::string& path) {
    return std::filesystem::path(path).filename();
}

}  // namespace

PhotoFolder::PhotoFolder(const std::vector<std::string>& input)
    : path_(std::filesystem::absolute(input.front()).parent_path()) {
    for (const std::string& file : input) own_names_.push_back(file_name(file));
    const LogRedirect quiet([](Severity, std::string_view) {});  // Each step would repeat what the list passes over.
    photographs_ = photographs_in(path_);
}

std::optional<std::size_t> PhotoFolder::neighbour(int direction) const {
    const auto is_own = [&](const std::string& file) { return std::ranges::count(own_names_, file_name(file)) > 0; };
    std::optional<std::size_t> before;
    for (std::size_t index = 0; index < photographs_.size(); ++index) {
        const std::vector<std::string>& files = photographs_[index].files;
        if (std::ranges::any_of(files, is_own)) continue;
        if (file_name(files.front()) > own_names_.front()) return direction > 0 ? std::optional(index) : before;
        before = index;
    }
    return direction > 0 ? std::nullopt : before;
}

}  // namespace midview
