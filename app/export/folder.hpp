// Converts every photograph in a folder with one call.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace midview {

struct Conversion {
    std::string input;
    std::string output;
};

/// Returns the folder's stills in order of name, each with a distinct output whose name ends in `ending`. Creates the
/// output folder.
std::vector<Conversion> plan_folder(const std::string& folder, const std::string& output_folder,
                                    const std::string& ending);

/// Calls `convert` for each photograph. One failure does not stop the others, and at the end one Error names all that
/// failed. A wrong call, an interrupt or a lost device stops the run at once.
void convert_each(const std::vector<Conversion>& conversions, const std::string& output_folder,
                  const std::function<void(const Conversion&)>& convert);

}  // namespace midview
