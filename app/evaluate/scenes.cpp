#include "app/evaluate/scenes.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <map>
#include <regex>
#include <span>

#include "core/error.hpp"
#include "core/text.hpp"
#include "media/file_names.hpp"
#include "media/formats/map_files.hpp"
#include "media/formats/still.hpp"
#include "media/formats/still/decoder.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

constexpr float kKittiLevels = 256;

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::error_code failure;
    std::vector<fs::path> entries(fs::directory_iterator(folder, failure), {});
    if (failure) throw Error("cannot read {}: {}", folder.string(), failure.message());
    std::erase_if(entries, [](const fs::path& entry) { return entry.filename().string().starts_with('.'); });
    std::ranges::sort(entries,
                      [](const fs::path& a, const fs::path& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return entries;
}

/// Returns the first of those names that exists in the folder, with its path, or an empty text.
std::string first_of(const fs::path& folder, std::initializer_list<std::string> names) {
    for (const std::string& name : names) {
        if (std::error_code missing; fs::exists(folder / name, missing)) return folder / name;
    }
    return "";
}

/// Returns a folder's stills that are named as view3.png or im2.ppm are, by their numbers.
std::map<int, std::string> numbered_views(const fs::path& folder) {
    static const std::regex kName(R"((?:view|im)_?(\d{1,4}))");
    std::map<int, std::string> views;
    for (const fs::path& path : entries_of(folder)) {
        const std::string stem = path.stem();
        if (std::smatch parts; is_still_name(path) && std::regex_match(stem, parts, kName))
            views[std::stoi(parts[1])] = path;
    }
    return views;
}

/// A Middlebury map of 2003 has four levels for each pixel. One of 2005 or 2006 has one at full size, which is about
/// 1300 pixels wide, and so two at half size and three at a third.
float middlebury_levels(const std::string& map, int left_view) {
    if (const std::string stated = first_of(fs::path(map).parent_path(), {"scene.json"}); !stated.empty()) {
        const auto document = nlohmann::json::parse(read_text_file(stated, "a scene's description"), nullptr, false);
        const auto scale = document.find("disparity_scale");
        if (scale == document.end() || !scale->is_number() || !(*scale > 0))
            throw Error("{} needs a positive \"disparity_scale\"", stated);
        return *scale;
    }
    constexpr float kFullWidth = 1300, kFullWidthIn2003 = 1800;
    return std::max(
        std::round((left_view == 2 ? kFullWidthIn2003 : kFullWidth) / float(read_depth_values(map).width())), 1.0f);
}

std::optional<TestScene> scene_in(const fs::path& folder, std::optional<std::pair<int, int>> eyes) {
    const std::map<int, std::string> views = numbered_views(folder);
    TestScene scene{fs::absolute(folder / "").parent_path().filename(), {}};
    if (views.size() < 2) {
        std::vector<std::string> stills;
        std::ranges::copy_if(entries_of(folder), std::back_inserter(stills),
                             [](const fs::path& path) { return is_still_name(path); });
        const std::vector<NamedPhotograph> photographs = pair_by_name(stills);
        if (photographs.size() != 1 || photographs[0].files.size() != 2) return std::nullopt;
        scene.inputs = photographs[0].files;
        return scene;
    }

    // Middlebury's maps are between views 1 and 5, or in 2003 between 2 and 6, whatever other views there are.
    std::pair mapped(views.begin()->first, views.rbegin()->first);
    for (const int left : {1, 2}) {
        const std::string map = first_of(folder, {fmt::format("disp{}.png", left), fmt::format("disp{}.pgm", left)});
        if (map.empty() || !views.contains(left) || !views.contains(left + 4)) continue;
        mapped = {left, left + 4};
        scene.true_disparity = map;
        scene.middlebury_view = left;
    }
    if (scene.true_disparity.empty())
        scene.true_disparity = first_of(folder, {"disp0GT.pfm", "disp0.pfm", "disp_occ.png", "disp_noc.png"});
    scene.visibility_mask = first_of(folder, {"mask0nocc.png"});

    const auto [left, right] = eyes.value_or(mapped);
    if (std::pair(left, right) != mapped) scene.true_disparity.clear();
    if (!views.contains(left) || !views.contains(right)) return std::nullopt;
    scene.inputs = {views.at(left), views.at(right)};
    for (const auto& [number, path] : views)
        scene.photographs.emplace_back(float(number - left) / float(right - left), path);
    return scene;
}

/// KITTI keeps each kind of file in a folder of its own. Only the frames that have a truth are taken, if any has one.
std::vector<TestScene> kitti_scenes(const fs::path& root) {
    const std::string lefts = first_of(root, {"image_2", "colored_0", "image_0"}),
                      rights = first_of(root, {"image_3", "colored_1", "image_1"});
    const std::string maps = first_of(root, {"disp_occ_0", "disp_occ", "disp_noc_0", "disp_noc"});
    std::vector<TestScene> scenes;
    if (lefts.empty() || rights.empty()) return scenes;
    for (const fs::path& left : entries_of(lefts)) {
        TestScene scene{left.stem(), {left, fs::path(rights) / left.filename()}};
        if (!maps.empty()) scene.true_disparity = first_of(maps, {left.filename()});
        if (is_still_name(left) && (maps.empty() || !scene.true_disparity.empty())) scenes.push_back(scene);
    }
    return scenes;
}

void add_scenes(const fs::path& folder, std::optional<std::pair<int, int>> eyes, int levels_left,
                std::vector<TestScene>& scenes) {
    if (const std::vector<TestScene> kitti = kitti_scenes(folder); !kitti.empty()) {
        scenes.insert(scenes.end(), kitti.begin(), kitti.end());
    } else if (const std::optional<TestScene> scene = scene_in(folder, eyes)) {
        scenes.push_back(*scene);
    } else if (levels_left > 0) {
        for (const fs::path& entry : entries_of(folder)) {
            if (std::error_code missing; fs::is_directory(entry, missing))
                add_scenes(entry, eyes, levels_left - 1, scenes);
        }
    }
}

/// A pixel is hidden from the right eye if a pixel to its right lands on it or to its left there.
Image<Grey> visibility_of(const Image<float>& disparity) {
    Image<Grey> visible(disparity.size());
    for (int y = 0; y < disparity.height(); ++y) {
        float leftmost = INFINITY;
        for (int x = disparity.width() - 1; x >= 0; --x) {
            const float column = float(x) - disparity(x, y);
            visible(x, y) = column > -0.5f && column < float(disparity.width()) - 0.5f && column < leftmost + 0.5f;
            if (std::isfinite(column)) leftmost = std::min(leftmost, column);
        }
    }
    return visible;
}

}  // namespace

std::string TestScene::view_at(float position) const {
    const auto found = std::ranges::find_if(
        photographs, [&](const auto& photograph) { return std::abs(photograph.first - position) < 1e-3f; });
    return found == photographs.end() ? "" : found->second;
}

std::vector<std::string> TestScene::files() const {
    std::vector<std::string> all = inputs;
    for (const auto& [position, path] : photographs) all.push_back(path);
    all.insert(all.end(), {true_view, true_disparity, visibility_mask});
    return all;
}

std::vector<TestScene> find_scenes(const std::string& folder, std::optional<std::pair<int, int>> eyes) {
    constexpr int kDeepestLevel = 2;
    std::vector<TestScene> scenes;
    add_scenes(folder, eyes, kDeepestLevel, scenes);
    if (scenes.empty()) {
        throw Error(
            "{} holds no scene; expected folders with view1.png and view5.png, im0.png and im1.png, or left and right, "
            "or KITTI's image_2 and image_3",
            folder);
    }
    return scenes;
}

TestScene scene_of(const std::vector<std::string>& inputs, const std::string& truth) {
    TestScene scene{fs::path(without_password(inputs[0])).filename(), inputs};
    const bool is_map =
        extension_of(truth) == ".pfm" || (extension_of(truth) == ".png" && !NumberedName::parse(truth) &&
                                          decode_still(truth, kOneEye).views[0].samples.type() == CV_16UC1);
    (is_map ? scene.true_disparity : scene.true_view) = truth;
    return scene;
}

TrueDisparity read_true_disparity(const TestScene& scene) {
    TrueDisparity truth{read_depth_values(scene.true_disparity), {}};
    const bool is_pfm = extension_of(scene.true_disparity) == ".pfm";
    const float levels =
        scene.middlebury_view > 0 ? middlebury_levels(scene.true_disparity, scene.middlebury_view) : kKittiLevels;
    for (float& value : std::span(truth.pixels.data(), truth.pixels.size().area())) {
        const bool known = is_pfm ? std::isfinite(value) : value > 0;
        value = !known ? INFINITY : is_pfm ? value : value / levels;
    }
    truth.visible = visibility_of(truth.pixels);
    if (scene.visibility_mask.empty()) return truth;
    const Image<float> mask = read_depth_values(scene.visibility_mask);
    require_same_size(scene.true_disparity, truth.pixels.size(), scene.visibility_mask, mask.size());
    std::transform(mask.data(), mask.data() + mask.size().area(), truth.visible.data(),
                   [](float level) { return level == 255; });
    return truth;
}

}  // namespace midview
