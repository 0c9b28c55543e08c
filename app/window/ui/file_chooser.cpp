#include "app/window/ui/file_chooser.hpp"

#include <imgui.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "app/window/ui/widgets.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "media/file_names.hpp"

namespace midview::ui {
namespace {

namespace fs = std::filesystem;

constexpr float kButtonEms = 6;

/// Returns whether a file, a folder or any file of a sequence has that name. Writing to a pipe or a device replaces
/// nothing.
bool is_taken(const std::string& path) {
    std::error_code unknown;
    const std::optional<NumberedName> sequence = NumberedName::parse(path);
    return fs::is_regular_file(path, unknown) || fs::is_directory(path, unknown) ||
           (sequence && !sequence->existing().empty());
}

}  // namespace

void FileChooser::open(Task task) {
    task_ = std::move(task);
    enter(task_.folder.empty() ? folder_ : fs::path(task_.folder));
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
    name_ = warned_name_ = task_.name;
    right_name_.clear();
    about_to_replace_.clear();
    take_keyboard_ = true;
}

void FileChooser::lay_out() {
    if (!is_open()) return;
    const std::string id = task_.title + "###file chooser";
    if (!ImGui::IsPopupOpen(id.c_str())) ImGui::OpenPopup(id.c_str());
    const ImVec2 room = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos(room * 0.5f, ImGuiCond_Always, {0.5f, 0.5f});
    const ImVec2 wanted = task_.options ? ImVec2(em(54), em(41)) : ImVec2(em(42), em(32));
    ImGui::SetNextWindowSize({std::min(wanted.x, 0.95f * room.x), std::min(wanted.y, 0.95f * room.y)});
    if (!ImGui::BeginPopupModal(id.c_str(), nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove)) {
        return;
    }
    const bool was_editing = ImGui::IsAnyItemActive() || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopupId);
    text(printable(folder_.string()), kDimColour);
    if (name_ != warned_name_) warning_ = about_to_replace_ = "";
    const std::string warning = warning_;  // A double click in the list may change it, after its room is set aside.
    const float warning_height =
        ImGui::CalcTextSize(warning.c_str(), nullptr, false, ImGui::GetContentRegionAvail().x).y;
    const float below = (task_.takes_pair ? 3 : 2) * ImGui::GetFrameHeightWithSpacing() +
                        (warning.empty() ? 0 : warning_height + ImGui::GetStyle().ItemSpacing.y);
    ImGui::BeginChild("entries", {task_.options ? 0.42f * ImGui::GetContentRegionAvail().x : 0, -below}, true);
    list_entries();
    ImGui::EndChild();
    if (task_.options) {
        ImGui::SameLine();
        ImGui::BeginChild("options", {0, -below});
        const std::string before = name_;
        task_.options(name_);
        take_keyboard_ |= name_ != before;
        ImGui::EndChild();
    }
    if (!warning.empty()) wrapped_text(warning, kWarningColour);
    const bool entered = name_fields() || !was_editing;
    // Only a new press counts, or holding Enter would answer the question about an existing file.
    if (entered && enter_is_pressed() && is_open()) accept(true);
    if (is_open()) buttons();
    if (!is_open()) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
}

bool FileChooser::name_fields() {
    // Typing replaces the proposed name, unless the user has clicked into it.
    const ImGuiInputTextFlags flags =
        ImGuiInputTextFlags_EnterReturnsTrue |
        (ImGui::IsMouseDown(ImGuiMouseButton_Left) ? 0 : ImGuiInputTextFlags_AutoSelectAll);
    if (std::exchange(take_keyboard_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::PushItemWidth(-FLT_MIN);
    bool entered = text_field("##name", task_.hint, name_, flags);
    if (task_.takes_pair)
        entered |= text_field("##right", "The right eye, if it is apart: Ctrl+click it", right_name_, flags);
    ImGui::PopItemWidth();
    take_keyboard_ |= entered;
    return entered;
}

void FileChooser::buttons() {
    const bool accepted = toggle_button(task_.verb.c_str(), true, em(kButtonEms));
    ImGui::SameLine();
    const bool cancelled = ImGui::Button("Cancel", {em(kButtonEms), 0}) || escape_is_pressed();
    ImGui::SameLine();
    // Replacing has a button of its own, so that a double click on the first one cannot do it.
    const bool confirmed = !about_to_replace_.empty() && ImGui::Button("Replace", {em(kButtonEms), 0});
    if (cancelled) {
        close();
    } else if (accepted || confirmed) {
        accept(confirmed);
    }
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
    if (task_.saves && entry.is_folder) {  // The name to save under stays.
        task_.name = name_;
        if (twice) enter(folder_ / entry.name);
        return;
    }
    name_ = entry.name;
    right_name_.clear();
    if (twice) accept();
}

std::string FileChooser::resolved(const std::string& name) const {
    std::error_code unknown;
    if (fs::exists(folder_ / name, unknown)) return folder_ / name;
    if (task_.takes_pair && (name == "demo" || name.starts_with("camera:"))) return name;
    if (task_.takes_url && is_url(name)) return name;
    const char* home = std::getenv("HOME");
    const fs::path path = home && name.starts_with("~/") ? fs::path(home) / name.substr(2) : folder_ / name;
    const bool bare = extension_of(name) != task_.extension && !fs::is_directory(path, unknown);
    return bare && task_.saves ? path.string() + task_.extension : path.string();
}

void FileChooser::show_warning(const std::string& text) {
    if (std::exchange(warning_, printable(text)) != warning_) log(Severity::notice, text);
    warned_name_ = name_;
    about_to_replace_.clear();
}

void FileChooser::accept(bool may_replace) {
    take_keyboard_ = true;
    if (name_.empty()) return;
    std::vector<std::string> paths = {resolved(name_)};
    std::error_code unknown;
    if (fs::is_directory(paths.front(), unknown)) return enter(paths.front());
    try {
        if (task_.check) task_.check(paths.front());
    } catch (const Error& refusal) {
        return show_warning(refusal.what());
    }
    const std::string target = written(paths.front());
    if (task_.saves && is_taken(target) && !(may_replace && about_to_replace_ == target)) {
        show_warning(fmt::format("{} exists. Press Enter to replace {}.", fs::path(target).filename().string(),
                                 fs::is_directory(target, unknown) ? "the files of the same names in it" : "it"));
        about_to_replace_ = target;
        return;
    }
    if (!right_name_.empty()) paths.push_back(resolved(right_name_));
    std::exchange(task_.done, nullptr)(paths);
}

}  // namespace midview::ui
