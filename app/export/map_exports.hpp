// The outputs of `disparity`.
#pragma once

#include "app/export/export_command.hpp"

namespace midview {

/// Pixels, as PFM or KITTI PNG.
std::unique_ptr<Export> export_disparity(const std::string& output, const SourceInfo& source, ExportRun& run);
/// False colour, as a picture or a video.
std::unique_ptr<Export> export_coloured_disparity(const std::string& output, const SinkSettings& settings,
                                                  const SourceInfo& source, ExportRun& run);
/// Metres, as a PFM map or a coloured PLY point cloud.
std::unique_ptr<Export> export_depth(const std::string& output, const SourceInfo& source, ExportRun& run);

}  // namespace midview
