// A folder of photographs in one call.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace midview {

struct Conversion {
    std::string input;
    std::string output;
};

/// The folder's stills in order of name, each with an output of its own, which ends in `ending`. Makes the output
/// folder.
std::vector<Conversion> plan_folder(const std::string& folder, const std::string& output_folder,
                                    const std::string& ending);

/// One photograph's failure does not stop the others; at the end one Error names all that failed. A wrong call, an
/// interrupt and a lost device stop them at once.
void convert_each(const std::vector<Conversion>& conversions, const std::string& output_folder,
                  const std::function<void(const Conversion&)>& convert);

}  // namespace midview
