#include "render/viewpoint.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <sstream>

#include "core/csv.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace midview {
namespace {

using KeyFrame = SweepPath::KeyFrame;

struct Axis {
    const char* name;
    float Camera::*coordinate;
    Limits limits;
};

constexpr std::array<Axis, 3> kAxes{
    {{"x", &Camera::x, kLimitsOfX}, {"y", &Camera::y, kLimitsOfY}, {"z", &Camera::z, kLimitsOfZ}}};
constexpr Limits kLimitsOfTime{0, 24 * 3600};

/// Accepts the unit as people write it: "s", "(sec)", "[Seconds]".
bool means_seconds(const std::string& text) {
    const std::string unit(trim(lower_case(text), " _()[]"));
    return unit == "s" || unit.starts_with("sec");
}

/// Returns a column's name without its case and its unit, so that "Time (s)" reads as "time".
std::string column_name(const std::string& cell) {
    const std::string whole = lower_case(cell);
    const std::string name = whole.substr(0, whole.find_first_of(" _(["));
    if (name != "time" && name != "t" && name != "seconds")
        return name == "position" || name == "right" ? "x"
               : name == "down"                      ? "y"
               : name.starts_with("forward")         ? "z"
                                                     : name;
    if (const std::string unit(trim(whole.substr(name.size()), " _()[]")); !unit.empty() && !means_seconds(unit))
        throw Error("the column \"{:.40}\" must be in seconds", printable(cell));
    return "time";
}

/// A spreadsheet's error, such as #N/A or #REF!, is no comment.
bool is_comment(const std::string& cell) {
    return cell.starts_with('#') && cell != "#N/A" &&
           (cell.find(' ') != std::string::npos || !(cell.ends_with('!') || cell.ends_with('?')));
}

/// A title, or Excel's `sep=;`, is a line with a single cell that starts with a letter.
bool is_title(const CsvParser::Cells& row) {
    return !row.empty() && std::all_of(row.begin() + 1, row.end(), std::mem_fn(&std::string::empty)) &&
           std::isalpha(static_cast<unsigned char>(row[0][0]));
}

KeyFrame parse_key_frame(const CsvParser& parser, const CsvParser::Cells& columns, const CsvParser::Cells& row) {
    if (std::any_of(row.begin() + std::ptrdiff_t(std::min(columns.size(), row.size())), row.end(),
                    [](const auto& cell) { return !cell.empty(); })) {
        throw Error("it has more than {} cells; with decimal commas, separate the cells by semicolons", columns.size());
    }
    const auto number = [&](const char* name, Limits limits) {
        const std::size_t index = std::ranges::find(columns, name) - columns.begin();
        if (index == columns.size()) return 0.0;
        if (index >= row.size() || row[index].empty()) throw Error("{} is missing", name);
        try {
            return parser.number(row[index], limits);
        } catch (const UsageError& cause) {
            throw Error("{} is \"{:.40}\": {}", name, printable(row[index]), cause.what());
        }
    };
    KeyFrame key{number("time", kLimitsOfTime), {}};
    for (const Axis& axis : kAxes) key.camera.*axis.coordinate = float(number(axis.name, axis.limits));
    return key;
}

/// Interpolates one coordinate with a monotone cubic, which is smooth and never overshoots a key frame.
float interpolate(const std::vector<KeyFrame>& keys, std::size_t after, double time, float Camera::*coordinate) {
    const auto secant = [&](std::size_t to) {
        to = std::clamp<std::size_t>(to, 1, keys.size() - 1);
        return (keys[to].camera.*coordinate - keys[to - 1].camera.*coordinate) / (keys[to].time - keys[to - 1].time);
    };
    const auto slope = [&](std::size_t at) {
        const double in = secant(at), out = secant(at + 1);
        return in * out > 0 ? 2 * in * out / (in + out) : 0;
    };
    const KeyFrame &from = keys[after - 1], &to = keys[after];
    const double span = to.time - from.time, t = std::max(time - from.time, 0.0) / span;
    const double bend = span * t * (1 - t) * ((1 - t) * slope(after - 1) - t * slope(after));
    return float(std::lerp(double(from.camera.*coordinate), double(to.camera.*coordinate), t * t * (3 - 2 * t)) + bend);
}

}  // namespace

Camera parse_viewpoint(std::string_view text) {
    const std::vector<std::string_view> parts = split(trim(text, " \t()"), ',');
    if (parts.empty() || parts.size() > kAxes.size())
        throw UsageError("expected X,Y,Z with points for decimals, such as 0.5,-0.2,1");
    Camera camera;
    for (std::size_t n = 0; n < parts.size(); ++n) {
        try {
            camera.*kAxes[n].coordinate = float(parse_real(parts[n], kAxes[n].limits));
        } catch (const UsageError& cause) {
            throw UsageError("{} for {}", cause.what(), "XYZ"[n]);
        }
    }
    return camera;
}

std::string viewpoint_text(const Camera& camera) {
    return fmt::format("{},{},{}", camera.x, camera.y, camera.z);
}

Camera within_limits(const Camera& camera) {
    Camera limited;
    for (const auto& [name, coordinate, limits] : kAxes) {
        limited.*coordinate = std::clamp(camera.*coordinate, float(limits.min), float(limits.max));
    }
    return limited;
}

std::vector<KeyFrame> parse_key_frames(const std::string& text) {
    std::istringstream stream(text);
    CsvParser parser(stream);
    std::vector<KeyFrame> keys;
    try {
        CsvParser::Cells row = parser.first_row(), columns;
        while (is_title(row)) row = parser.first_row();
        std::ranges::transform(row, std::back_inserter(columns), column_name);
        if (std::ranges::count(columns, "time") + std::ranges::count(columns, "x") > 0) {
            for (const char* needed : {"time", "x"}) {
                if (std::ranges::count(columns, needed) == 0) throw Error("no column is named {}", needed);
            }
            row = parser.next();
            const std::size_t time = std::ranges::find(columns, "time") - columns.begin();
            if (time < row.size() && means_seconds(row[time])) row = parser.next();  // The row gives units.
        } else {
            columns = {"time", "x", "y", "z"};
            const auto cells = std::ranges::count_if(row, [](const std::string& cell) { return !cell.empty(); });
            columns.resize(std::clamp<std::size_t>(cells, 2, columns.size()));
        }
        for (; !row.empty(); row = parser.next()) {
            if (is_comment(row[0]) || std::ranges::all_of(row, &std::string::empty)) continue;
            const KeyFrame key = parse_key_frame(parser, columns, row);
            constexpr double kLeastStep = 1e-6;
            if (!keys.empty() && key.time < keys.back().time + kLeastStep)
                throw Error("its time is not after the line before");
            keys.push_back(key);
        }
    } catch (const Error& cause) {
        throw UsageError("line {}: {}", parser.line_number(), cause.what());
    }
    if (keys.size() < 2) throw UsageError("a path needs two or more lines of time,x,y,z");
    return keys;
}

SweepPath::SweepPath(std::string name) : name_(std::move(name)) {
    if (name_ == "swing" || name_ == "circle" || name_ == "dolly") return;
    std::string text;
    try {
        text = read_text_file(name_, "a file of key frames");
    } catch (const Error& cause) {
        throw UsageError("expected swing, circle, dolly or a CSV file; {}", cause.what());
    }
    key_frames_ = parse_key_frames(text);
}

bool SweepPath::stays_on_baseline() const {
    if (!has_key_frames()) return name_ == "swing";
    return std::ranges::all_of(key_frames_, [](const KeyFrame& key) { return key.camera == Camera{key.camera.x}; });
}

std::vector<Camera> SweepPath::samples(const Camera& rest, float strength) const {
    constexpr int kSteps = 16;
    std::vector<Camera> cameras;
    for (const KeyFrame& key : key_frames_) cameras.push_back(key.camera);
    for (int step = 0; step < kSteps && !has_key_frames(); ++step) cameras.push_back(at(step, rest, kSteps, strength));
    return cameras;
}

Camera SweepPath::at(double time, const Camera& rest, double period, float strength) const {
    if (has_key_frames()) {
        constexpr double kRounding = 1e-6;  // A frame that falls on the last key frame shows that one.
        time = time <= duration() + kRounding ? std::min(time, duration()) : std::fmod(time, duration());
        const auto after =
            std::ranges::lower_bound(key_frames_.begin() + 1, key_frames_.end(), time, {}, &KeyFrame::time);
        Camera camera;
        for (const Axis& axis : kAxes) {
            camera.*axis.coordinate = interpolate(key_frames_, after - key_frames_.begin(), time, axis.coordinate);
        }
        return camera;
    }
    const double angle = 2 * std::numbers::pi * time / period;
    const auto sine = float(std::sin(angle)), cosine = float(std::cos(angle));
    if (name_ == "dolly") return {rest.x, rest.y, rest.z + (1 - cosine) * strength};
    return {rest.x + sine * strength / 2, name_ == "circle" ? rest.y - cosine * strength / 2 : rest.y, rest.z};
}

}  // namespace midview
