#include "app/window/ui/export_dialogue.hpp"

#include <cmath>

#include "app/window/ui/widgets.hpp"
#include "media/file_names.hpp"

namespace midview::ui {

void ExportDialogue::open() {
    const Playback& playback = viewer_.player.playback();
    if (viewer_.exporter.running())
        return viewer_.notices.info("an export is running; wait for it, or cancel it with Ctrl+Shift+E");
    if (playback.info().live && !playback.info().download)
        return viewer_.notices.info("a live input cannot be read a second time for an export; R records it");
    plan_.emplace(viewer_.choices.settings, viewer_.player.input_names(), playback.info(), playback.index());
    refusal_.clear();
    chooser_.open({.title = "Export",
                   .verb = "Export",
                   .hint = "A file, view-%04d.png, a stream's URL or /dev/videoN",
                   .name = plan_->suggested_name(),
                   .saves = true,
                   .takes_url = true,
                   .options =
                       [this](std::string& name) {
                           formats(name);
                           options(name);
                       },
                   .written = [this](const std::string& path) { return plan_->output(path); },
                   .check =
                       [this](const std::string& path) {
                           // A click on the button may be what has ended the typing of a bad value.
                           if (!refusal_.empty()) throw UsageError("{}", std::exchange(refusal_, ""));
                           plan_->check(path);
                       },
                   .done =
                       [this](const std::vector<std::string>& paths) {
                           viewer_.notices.attempt([&] {
                               viewer_.exporter.start(plan_->command(paths[0]), shown_name(plan_->output(paths[0])));
                           });
                       }});
}

void ExportDialogue::formats(std::string& name) {
    constexpr float kLabelEms = 5.5f;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.25f), em(0.25f)});
    std::string_view kind;
    float width = 0;
    for (const ExportFormat& format : kExportFormats) {
        if (std::exchange(kind, format.kind) != format.kind) {
            ImGui::AlignTextToFramePadding();
            text(std::string(kind));
            ImGui::SameLine(em(kLabelEms));
            width = equal_width(4);
        } else {
            ImGui::SameLine();
        }
        ImGui::PushID(&format);
        if (toggle_button(format.label, plan_->has_format(name, format), width))
            name = plan_->choose_format(name, format);
        ImGui::PopID();
    }
    ImGui::PopStyleVar();
    ImGui::AlignTextToFramePadding();
    text("Live");
    ImGui::SameLine(em(kLabelEms));
    text("Type a stream's URL or /dev/videoN as the name", kDimColour);
    if (plan_->takes_folder(name)) {
        ImGui::Checkbox(fmt::format("All {} photographs of the folder", plan_->photographs()).c_str(),
                        &plan_->whole_folder);
    }
    wrapped_text(printable(plan_->summary(name)), kDimColour);
    ImGui::Separator();
}

void ExportDialogue::options(std::string& name) {
    const bool is_suggested = name == plan_->suggested_name();
    bool edited = false;
    for (const Parameter* option : plan_->options(name)) {
        ImGui::PushID(option->name.c_str());
        ImGui::BeginGroup();
        begin_labelled_row(as_label(option->name));
        const std::optional<std::string> value = control_.lay_out(*option);
        ImGui::EndGroup();
        tooltip(parameter_tooltip(*option));
        ImGui::PopID();
        if (!value) continue;
        try {
            refusal_.clear();
            plan_->set(*option, *value);
            edited = true;
        } catch (const UsageError& cause) {
            refusal_ = printable(cause.what());
        }
    }
    if (edited && is_suggested) name = plan_->suggested_name();  // It names the display.
    if (!refusal_.empty()) wrapped_text(refusal_, kErrorColour);
}

void export_row(Exporter& exporter) {
    const ProgressReport& progress = exporter.progress();
    const std::string& output = exporter.output();
    const std::string name = is_url(output) ? output : std::filesystem::path(output).filename().string();
    const std::string line = printable((exporter.cancelled() ? "cancelling" : progress.text) + "    " + name);
    ImGui::AlignTextToFramePadding();
    text("Export");
    ImGui::SameLine(em(kRowLabelEms));
    const Box bar{ImGui::GetCursorScreenPos(),
                  {std::max(ImGui::GetContentRegionAvail().x - em(5), em(4)), ImGui::GetFrameHeight()}};
    ImGui::PushStyleColor(ImGuiCol_PlotHistogram, ImGui::GetColorU32(ImGuiCol_ButtonActive));
    ImGui::ProgressBar(progress.share.value_or(0), bar.size, "");
    ImGui::PopStyleColor();
    tooltip(printable(output));
    ImGui::PushClipRect(bar.corner, bar.at(1, 1), true);
    ImGui::GetWindowDrawList()->AddText(bar.corner + ImGui::GetStyle().FramePadding, kTextColour, line.c_str());
    ImGui::PopClipRect();
    ImGui::SameLine();
    if (ImGui::Button("Cancel", {-FLT_MIN, 0})) exporter.cancel();
    tooltip("Stop the export. The finished part of a video is kept as NAME.partial.EXT (Ctrl+Shift+E)");
}

}  // namespace midview::ui
