#include "app/window/browser.hpp"

#include "app/export/export_command.hpp"
#include "app/window/photo_folder.hpp"

namespace midview {

void Browser::open(const std::vector<std::string>& names) {
    stepped_to_.clear();
    std::error_code missing;
    const bool is_folder = names.size() == 1 && names[0] != "demo" && std::filesystem::is_directory(names[0], missing);
    notices_.attempt([&] { player_.open(is_folder ? photographs_in(names[0]).front().files : names); });
}

void Browser::open_recent(std::size_t index) {
    if (index >= state_.recent().size()) return;
    stepped_to_.clear();
    player_.open(state_.recent()[index]);  // A folder in this list holds cameras.
}

void Browser::step(int direction) {
    if (!plays_files()) return notices_.info("this input lies in no folder; open a photograph first (Ctrl+O)");
    notices_.attempt([&] {
        const PhotoFolder folder(stepped_to_.empty() ? player_.input_names() : stepped_to_);
        const std::optional<std::size_t> index = folder.neighbour(direction);
        if (!index)
            return notices_.info(fmt::format("no photograph comes {} this one", direction > 0 ? "after" : "before"));
        const NamedPhotograph& photograph = folder.photographs()[*index];
        stepped_to_ = photograph.files;
        place_ = fmt::format("{} of {}: {}", *index + 1, folder.photographs().size(), photograph.stem);
        player_.open(stepped_to_);
    });
}

void Browser::update() {
    const std::vector<std::string>& names = player_.input_names();
    if (names == noted_) return;
    const std::vector<std::string> earlier = std::exchange(noted_, names);
    const bool stepped = names == stepped_to_;
    // A picture whose depth is in another file cannot be opened by its name alone. A walk through a folder leaves only
    // its last photograph in the list.
    if (plays_files() && choices_.settings.source.depth_map.empty()) {
        state_.add_recent(names, stepped ? earlier : std::vector<std::string>());
    }
    if (stepped) notices_.info(place_);
}

bool Browser::plays_files() const {
    const SourceInfo& info = player_.playback().info();
    return !info.live && !info.files.empty();
}

std::string Browser::folder() const {
    return plays_files() ? std::filesystem::absolute(player_.input_names().front()).parent_path().string() : "";
}

}  // namespace midview
