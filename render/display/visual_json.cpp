// Reads visual.json, the calibration file that each Looking Glass unit carries.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "core/error.hpp"
#include "core/parameters.hpp"
#include "core/text.hpp"
#include "render/display/panel.hpp"

namespace midview {
namespace {

using nlohmann::json;

constexpr int kMaxKib = 64;
constexpr std::size_t kMaxCells = 16;

class VisualJson {
public:
    explicit VisualJson(const std::string& path)
        : path_(path), text_(read_text_file(path, "a display's calibration", kMaxKib)), root_(parse()) {}

    PanelCalibration calibration() const {
        const double slope = number(root_, "slope", {-1e6, 1e6});
        if (std::abs(slope) < 0.01)
            fail_at("slope", fmt::format("is {}, so its lenses would lie along the rows", slope));
        const double mirror = is_set("flipImageX", false) ? -1 : 1;

        PanelCalibration panel;
        panel.screen = {int(number(root_, "screenW", {1, kMaxEyeSide})),
                        int(number(root_, "screenH", {1, kMaxEyeSide}))};
        Lenses& lenses = panel.lenses;
        lenses.pitch = pitch_in_pixels(number(root_, "pitch", {1, 1e4}), slope, number(root_, "DPI", {1, 1e4}));
        lenses.lean = mirror / slope;
        lenses.centre = number(root_, "center", {-1e3, 1e3}) + (mirror < 0 ? 0.5 : 0);
        lenses.views_fall = is_set("invView", true);

        const auto cells = root_.find("subpixelCells");
        if (cells == root_.end() || cells->empty()) {
            std::array<double, 3>& stripes = lenses.cells.front().x;
            for (double& offset : stripes) offset *= mirror;
            if (is_set("flipSubp", false)) std::swap(stripes.front(), stripes.back());
            return panel;
        }
        if (!cells->is_array() || cells->size() > kMaxCells) {
            fail_at("subpixelCells", fmt::format("is not a list of at most {} cells", kMaxCells));
        }
        lenses.cells.clear();
        for (const json& listed : *cells) lenses.cells.push_back(cell(listed));
        lenses.cell_pattern = int(number(root_, "CellPatternMode", {0, 4}, 0));
        return panel;
    }

private:
    json parse() const {
        std::set<std::string> keys;
        const auto refuse_repeats = [&](int depth, json::parse_event_t event, const json& parsed) {
            if (depth != 1 || event != json::parse_event_t::key) return true;
            if (!keys.insert(parsed.get<std::string>()).second) fail_at(parsed.get<std::string>(), "is given twice");
            return true;
        };
        try {
            return json::parse(text_, refuse_repeats, /*allow_exceptions=*/true, /*ignore_comments=*/true);
        } catch (const json::parse_error& failure) {
            const std::string_view cause = failure.what();
            // The parser stops at the end of the digits that follow a decimal comma.
            const std::size_t before = text_.find_last_not_of("0123456789", failure.byte - 1);
            const bool comma = before + 1 < failure.byte && before < text_.size() && text_[before] == ',';
            fail(failure.byte - 1,
                 comma ? "write decimals with a point, not a comma" : cause.substr(cause.find(": ") + 2));
        } catch (const json::out_of_range&) {
            fail(std::string::npos, "a number is too large");
        }
    }

    /// Reads a number that is stored directly or under "value". A field without a `fallback` is required.
    double number(const json& object, const std::string& key, Limits limits,
                  std::optional<double> fallback = {}) const {
        const auto field = object.find(key);
        if (field == object.end()) {
            if (fallback) return *fallback;
            fail(std::string::npos, fmt::format("it has no \"{}\"", key));
        }
        const json& held = field->contains("value") ? field->at("value") : *field;
        if (!held.is_number())
            fail_at(key, held.is_string() ? "is not a number, but a text in quotes" : "is not a number");
        const double value = held.get<double>();
        if (value < limits.min || value > limits.max) {
            fail_at(key, fmt::format("is {}, outside {} to {}", value, limits.min, limits.max));
        }
        return value;
    }

    bool is_set(const std::string& key, bool fallback) const { return number(root_, key, {0, 1}, fallback) != 0; }

    SubpixelCell cell(const json& listed) const {
        SubpixelCell offsets;
        for (int channel = 0; channel < 3; ++channel) {
            offsets.x[channel] = number(listed, fmt::format("{}OffsetX", "RGB"[channel]), {-4, 4});
            offsets.y[channel] = number(listed, fmt::format("{}OffsetY", "RGB"[channel]), {-4, 4});
        }
        return offsets;
    }

    /// Throws an Error about `key`. The parser keeps no positions, so the line is that of the key's first occurrence.
    [[noreturn]] void fail_at(const std::string& key, std::string_view cause) const {
        const std::string quoted = '"' + key + '"';
        fail(text_.find(quoted), fmt::format("{:.60} {}", quoted, cause));
    }

    [[noreturn]] void fail(std::size_t position, std::string_view cause) const {
        const auto line = std::ranges::count(std::string_view(text_).substr(0, position), '\n') + 1;
        throw Error("--panel {}{}: {:.200}; the display's drive holds the original, LKG_calibration/visual.json", path_,
                    position == std::string::npos ? "" : fmt::format(":{}", line), cause);
    }

    const std::string& path_;
    std::string text_;
    json root_;
};

}  // namespace

PanelCalibration read_visual_json(const std::string& path) {
    return VisualJson(path).calibration();
}

double pitch_in_pixels(double lenses_per_inch, double slope, double dpi) {
    return dpi / (lenses_per_inch * std::cos(std::atan(1 / slope)));
}

}  // namespace midview
