// Draws the key views of a photograph, or of one frame of a film, and adds them to a page.
#pragma once

#include "app/export/export_command.hpp"
#include "app/export/page/page_file.hpp"

namespace midview {

/// Opens the export of one scene. It goes into `gallery`, or without one into a page of its own, whose title is the
/// scene's name unless `title` is given.
std::unique_ptr<Export> open_page_export(const std::string& output, const SourceInfo& source, ExportRun& run,
                                         const std::string& title, PageFile* gallery);

}  // namespace midview
