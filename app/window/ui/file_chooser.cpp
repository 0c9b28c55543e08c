#include "app/window/ui/file_chooser.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "app/window/ui/widgets.hpp"
#include "core/text.hpp"
#include "media/file_names.hpp"

namespace midview::ui {

namespace fs = std::filesystem;

void FileChooser::open(Task task) {
    task_ = std::move(task);
    enter(folder_);
}

void FileChooser::enter(const fs::path& folder) {
    std::error_code failure;
    const fs::path whole = fs::canonical(folder, failure);
    if (!failure) folder_ = whole;
    entries_.clear();
    for (fs::directory_iterator item(folder_, failure); item != fs::directory_iterator(); item.increment(failure)) {
        std::error_code unreadable;
        const Entry entry{item->path().filename(), item->is_directory(unreadable)};
        const bool wanted = entry.is_folder || task_.extension.empty() || extension_of(entry.name) == task_.extension;
        if (wanted && !entry.name.starts_with('.')) entries_.push_back(entry);
    }
    std::ranges::sort(entries_, {},
                      [](const Entry& entry) { return std::pair(!entry.is_folder, lower_case(entry.name)); });
    entries_.insert(entries_.begin(), {"..", true});
    warning_ = failure ? "This folder cannot be read: " + failure.message() : "";
    name_.clear();
    right_name_.clear();
    about_to_replace_.clear();
    take_keyboard_ = true;
}

void FileChooser::lay_out() {
    constexpr const char* kId = "###file chooser";
    if (is_open() && !ImGui::IsPopupOpen(kId)) ImGui::OpenPopup(kId);
    const ImVec2 room = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos(room * 0.5f, ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSize({std::min(em(42), 0.95f * room.x), std::min(em(32), 0.95f * room.y)});
    if (!ImGui::BeginPopupModal((task_.title + kId).c_str(), nullptr,
                                ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) {
        return;
    }
    text(printable(folder_.string()), kDimColour);
    ImGui::BeginChild("entries", {0, -(task_.takes_pair ? 3 : 2) * ImGui::GetFrameHeightWithSpacing()}, true);
    list_entries();
    ImGui::EndChild();

    constexpr ImGuiInputTextFlags kFlags = ImGuiInputTextFlags_EnterReturnsTrue;
    if (std::exchange(take_keyboard_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::PushItemWidth(-FLT_MIN);
    bool accepted = ImGui::InputTextWithHint("##name", task_.hint.c_str(), &name_, kFlags);
    if (task_.takes_pair) {
        accepted |=
            ImGui::InputTextWithHint("##right", "The right eye, if it is apart: Ctrl+click it", &right_name_, kFlags);
    }
    ImGui::PopItemWidth();
    accepted |= toggle_button(task_.verb.c_str(), true, em(6));
    ImGui::SameLine();
    if (ImGui::Button("Cancel", {em(6), 0}) || ImGui::IsKeyPressed(ImGuiKey(ImGui::GetKeyIndex(ImGuiKey_Escape)))) {
        close();
    }
    ImGui::SameLine();
    text(warning_, kWarningColour);
    if (accepted && is_open()) accept();
    if (!is_open()) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

void FileChooser::list_entries() {
    std::optional<Entry> picked;
    ImGuiListClipper clipper;
    clipper.Begin(int(entries_.size()));
    while (clipper.Step()) {
        for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
            const Entry& entry = entries_[index];
            const float start = ImGui::GetCursorPosX();
            ImGui::PushID(index);
            if (ImGui::Selectable("##", entry.name == name_ || entry.name == right_name_,
                                  ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_DontClosePopups)) {
                picked = entry;
            }
            ImGui::PopID();
            ImGui::SameLine(start);
            text(printable(entry.name) + (entry.is_folder ? "/" : ""), entry.is_folder ? kAccentColour : kTextColour);
        }
    }
    if (picked) pick(*picked);
}

void FileChooser::pick(const Entry& entry) {
    const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
    if (task_.takes_pair && ImGui::GetIO().KeyCtrl && !name_.empty()) {
        right_name_ = entry.name;
        return;
    }
    name_ = entry.name;
    right_name_.clear();
    if (twice) accept();
}

std::string FileChooser::resolved(const std::string& name) const {
    std::error_code unknown;
    if (fs::exists(folder_ / name, unknown)) return folder_ / name;
    if (task_.takes_pair && (name == "demo" || name.starts_with("camera:") || is_url(name))) return name;
    const char* home = std::getenv("HOME");
    const fs::path path = home && name.starts_with("~/") ? fs::path(home) / name.substr(2) : folder_ / name;
    const bool bare = extension_of(name) != task_.extension && !fs::is_directory(path, unknown);
    return bare && task_.saves ? path.string() + task_.extension : path.string();
}

void FileChooser::accept() {
    take_keyboard_ = true;
    if (name_.empty()) return;
    std::vector<std::string> paths = {resolved(name_)};
    std::error_code unknown;
    if (fs::is_directory(paths.front(), unknown)) return enter(paths.front());
    if (task_.saves && fs::exists(paths.front(), unknown) &&
        std::exchange(about_to_replace_, paths.front()) != paths.front()) {
        warning_ = "That file exists. " + task_.verb + " again to replace it.";
        return;
    }
    if (!right_name_.empty()) paths.push_back(resolved(right_name_));
    std::exchange(task_.done, nullptr)(paths);
}

}  // namespace midview::ui
