#include "app/export/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "app/export/progress.hpp"
#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/write/sink.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> photographs_in(const std::string& folder) {
    std::vector<fs::path> photographs;
    int others = 0;
    std::error_code failure;
    for (const fs::path& path : fs::directory_iterator(folder, failure)) {
        if (path.filename().string().starts_with('.')) continue;  // Skips hidden files, such as macOS's "._" files.
        if (is_still_name(path)) {
            photographs.push_back(path);
        } else {
            ++others;
        }
    }
    if (failure) throw Error("cannot read {}: {}", folder, failure.message());
    if (photographs.empty()) throw Error("{} holds no photographs", folder);
    if (others > 0) notice("passing over what is no photograph in {}: {} of its entries", folder, others);
    std::sort(photographs.begin(), photographs.end());
    return photographs;
}

}  // namespace

std::vector<Conversion> plan_folder(const std::string& folder, const std::string& output_folder,
                                    const std::string& ending) {
    std::error_code failure;
    if (!fs::is_directory(output_folder, failure) && (is_still_name(output_folder) || is_video_name(output_folder))) {
        throw UsageError("{} is a folder, so -o must name a folder too, and not {}", folder, output_folder);
    }
    if (fs::equivalent(folder, output_folder, failure)) {
        throw UsageError("{} holds the inputs; name another folder for the outputs", output_folder);
    }
    std::vector<Conversion> conversions;
    std::set<std::string> taken;
    for (const fs::path& photograph : photographs_in(folder)) {
        std::string stem = photograph.stem();
        if (NumberedName::parse(stem + ending)) std::replace(stem.begin(), stem.end(), '%', '_');
        // Cameras save DSCF0001.JPG beside DSCF0001.MPO.
        while (!taken.insert(lower_case(stem)).second) stem += photograph.extension();
        conversions.push_back({photograph, fs::path(output_folder) / (stem + ending)});
    }
    fs::create_directories(output_folder, failure);
    if (failure) throw Error("cannot make the folder {}: {}", output_folder, failure.message());
    return conversions;
}

void convert_each(const std::vector<Conversion>& conversions, const std::string& output_folder,
                  const std::function<void(const Conversion&)>& convert) {
    std::vector<std::string> failed;
    Progress progress(conversions.size(), "photographs");
    for (const Conversion& conversion : conversions) {
        try {
            convert(conversion);
        } catch (const Interrupted&) {
            throw;
        } catch (const UsageError&) {
            throw;  // A wrong call would fail for every other photograph too.
        } catch (const DeviceLost&) {
            throw;
        } catch (const std::exception& failure) {
            warn("{}", failure.what());
            failed.push_back(fs::path(conversion.input).filename());
        }
        progress.advance();
    }
    if (failed.empty()) return progress.finish(output_folder);
    throw Error("converted {} of {} photographs; failed: {}", conversions.size() - failed.size(), conversions.size(),
                fmt::join(failed, ", "));
}

}  // namespace midview
