// The Export dialogue, and the row that shows a running export.
#pragma once

#include "app/window/export/export_plan.hpp"
#include "app/window/ui/file_chooser.hpp"
#include "app/window/ui/parameter_control.hpp"
#include "app/window/window.hpp"

namespace midview::ui {

/// The dialogue is a file chooser with the formats and their options beside its list.
class ExportDialogue {
public:
    explicit ExportDialogue(Viewer& viewer) : viewer_(viewer), chooser_(viewer.choices.options.capture_folder) {}

    /// Opens the dialogue for the present input and settings, or says why they cannot be exported now.
    void open();
    void lay_out() { chooser_.lay_out(); }
    bool is_open() const { return chooser_.is_open(); }

private:
    void formats(std::string& name);
    void options(std::string& name);

    Viewer& viewer_;
    FileChooser chooser_;
    ParameterControl control_;
    std::optional<ExportPlan> plan_;
    std::string refusal_;  ///< Why the last value that was typed is not taken.
};

/// Lays out a running export's progress and its Cancel button as one row.
void export_row(Exporter& exporter);

}  // namespace midview::ui
