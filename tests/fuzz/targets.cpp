#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <set>
#include <sstream>
#include <stdexcept>

#include "app/command.hpp"
#include "app/head/pose_source.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/nn/weights.hpp"
#include "core/text.hpp"
#include "core/trace/trace_file.hpp"
#include "media/file_names.hpp"
#include "media/formats/map_files.hpp"
#include "media/formats/still/converter.hpp"
#include "media/formats/still/decoder.hpp"
#include "media/formats/still/stereo_tags.hpp"
#include "media/formats/video_tags.hpp"
#include "media/read/tracks.hpp"
#include "pipeline/settings.hpp"
#include "pipeline/settings_file.hpp"
#include "render/display/panel.hpp"
#include "rig/calibration/calibration.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

/// Throws std::logic_error and not Error, so that a violated invariant does not pass for a refusal.
void require_invariant(bool holds, const std::string& what) {
    if (!holds) throw std::logic_error("violated invariant: " + what);
}

/// Runs a step that must accept whatever an earlier step produced.
template <class Step>
void require_success(Step step) {
    try {
        step();
    } catch (const Error& failure) {
        require_invariant(false, failure.what());
    }
}

std::string as_file(std::string_view bytes, const std::string& name) {
    static const ScratchFolder folder;
    std::filesystem::remove(folder / name);  // File systems flush a file that is overwritten, which is slow.
    write_file(folder / name, std::string(bytes));
    return folder / name;
}

void still(std::string_view bytes) {
    constexpr PictureBounds kSmall{.side = 256, .both_eyes = true};
    // HEIF goes straight to its library, and other formats to FFmpeg.
    if (!has_still_signature(bytes) || Bytes{bytes}.part(4, 4) == "ftyp") throw Error("another format");
    const LogRedirect quiet([](Severity, std::string_view) {});
    StillConverter converter(true);
    const StoredStill stored = decode_still({"a.mpo", bytes, kSmall});
    for (const StoredPicture& view : stored.views) {
        require_success([&] { require_picture_size("a.mpo", converter.convert("a.mpo", view).size(), kSmall); });
        require_invariant(parse_exif(exif_block(view.exif.values)).values.size() == view.exif.values.size(),
                          "written Exif fields come back");
    }
    require_invariant(std::abs(stored.convergence) <= float(kSmall.side), "the convergence is within the picture");
}

void heif_group(std::string_view bytes) {
    if (!eyes_in_heif(bytes)) throw Error("no stereo pair");
}

void disparity_map(std::string_view bytes) {
    const Image<Disparity> map = read_disparity(as_file(bytes, "map"));
    const auto in_range = [](Disparity value) {
        return value == kUnknownDisparity || std::abs(value) <= kMaxDisparity * kSubpixels;
    };
    require_invariant(std::all_of(map.data(), map.data() + map.size().area(), in_range),
                      "disparities are within the limit");
}

/// The input is one byte that selects H.264 or HEVC and the extradata's length, then the extradata, then a packet.
void video_packet(std::string_view bytes) {
    if (bytes.empty()) throw Error("no packet");
    std::vector<std::uint8_t> rest(bytes.begin() + 1, bytes.end());
    const int header_bytes = std::min(bytes[0] >> 1 & 31, int(rest.size()));
    AVCodecParameters parameters = {};
    parameters.codec_id = bytes[0] & 1 ? AV_CODEC_ID_HEVC : AV_CODEC_ID_H264;
    parameters.extradata = rest.data();
    parameters.extradata_size = header_bytes;
    AVStream stream = {};
    stream.codecpar = &parameters;
    AVPacket packet = {};
    packet.data = rest.data() + header_bytes;
    packet.size = int(rest.size()) - header_bytes;
    adts_format(packet);
    if (is_multiview({}, stream, packet)) throw Error("a second view");
}

void weights(std::string_view bytes) {
    const nn::Weights parsed(bytes, "weights.safetensors");
}

void file_name(std::string_view bytes) {
    const std::string name(bytes);
    packing_from_name(name);
    projection_from_name(name);
    const std::vector<std::string_view> lines = split(bytes, '\n');
    std::size_t files = 0;
    const std::set<std::string> paths(lines.begin(), lines.end());
    for (const NamedPhotograph& photograph : pair_by_name({paths.begin(), paths.end()}))
        files += photograph.files.size();
    require_invariant(files == paths.size(), "each file belongs to one photograph");
    require_invariant(is_url(name) || without_password(name) == name, "only a URL is changed");
    require_invariant(is_url(without_password(name)) == is_url(name), "a URL stays one");
    require_invariant((numbered_or_same(name, 7) != numbered_or_same(name, 8)) == NumberedName::parse(name).has_value(),
                      "each number has a file of its own");
}

struct DeclaredSettings {
    DeclaredSettings() { settings.declare(parameters); }

    Settings settings;
    Parameters parameters;
};

void settings_file(std::string_view bytes) {
    const DeclaredSettings first, second, defaults;
    load_settings(as_file(bytes, "settings.toml"), first.parameters);
    require_success([&] {
        load_settings(as_file(settings_as_toml(first.parameters), "saved.toml"), second.parameters);
        const std::string line = settings_as_command_line({"midview"}, first.parameters, defaults.parameters);
        require_invariant(printable(line) == line, "a command line is text");
    });
    require_invariant(second.settings == first.settings, "saved settings come back");
}

/// The input is "COMMAND FLAG VALUE", which reaches every value syntax, such as boxes and point-spread functions.
void option_value(std::string_view bytes) {
    const auto take_word = [&bytes] {
        const std::string_view word = bytes.substr(0, bytes.find(' '));
        bytes.remove_prefix(std::min(word.size() + 1, bytes.size()));
        return word;
    };
    const auto info = std::ranges::find(all_commands(), take_word(), &CommandInfo::name);
    if (info == all_commands().end()) throw Error("no such command");
    const std::unique_ptr<Command> command = info->make();
    Parameters parameters;
    command->declare(parameters);
    const Parameter* parameter = parameters.find(take_word());
    // These two would open whatever file the fuzzer names.
    if (!parameter || parameter->name == "config" || parameter->name == "sweep-path") throw Error("no such flag");

    const std::string before = parameter->text();
    try {
        parameter->assign(bytes);
    } catch (const UsageError&) {
        require_invariant(parameter->text() == before, "a refused value changes nothing");
        throw;
    }
    const std::string after = parameter->text();
    require_success([&] { parameter->assign(after); });
    require_invariant(parameter->text() == after, "a value comes back from its text");
}

void panel_file(std::string_view bytes) {
    DisplaySettings display;
    display.kind = Display::lenticular;
    display.panel = as_file(bytes, "visual.json");
    const Panel panel = find_panel(display);
    const Lenses& lenses = panel.lenses.value();
    require_invariant(!panel.screen.empty() && !lenses.cells.empty(), "a panel has pixels");
    require_invariant(lenses.pitch > 0 && std::isfinite(lenses.pitch + lenses.lean + lenses.centre),
                      "lenses are finite");
}

/// A form feed in the input separates the two files that some calibrations need.
void calibration(std::string_view bytes) {
    const std::size_t feed = bytes.find('\f');
    std::vector<std::string> files = {as_file(bytes.substr(0, feed), "first")};
    if (feed != std::string_view::npos) files.push_back(as_file(bytes.substr(feed + 1), "second"));
    const RectifiedCamera camera = read_calibration(files, {1280, 720}).camera;
    require_invariant(camera.focal.x > 0 && camera.focal.y > 0, "focal lengths are positive");
    require_invariant(std::isfinite(camera.focal.x + camera.focal.y + camera.centre.x + camera.centre.y +
                                    camera.disparity_offset + camera.baseline),
                      "a camera is finite");
}

void key_frames(std::string_view bytes) {
    const SweepPath path(as_file(bytes, "path.csv"));
    for (int step = 0; step <= 20; ++step) {
        const Camera camera = path.at(path.duration() * step / 16, {}, 1, 1), limited = within_limits(camera);
        require_invariant(std::hypot(camera.x - limited.x, camera.y - limited.y, camera.z - limited.z) < 1e-3f,
                          "a path stays within the limits");
    }
}

void head_packet(std::string_view bytes) {
    const std::optional<Camera> place = parse_opentrack_packet(bytes);
    if (!place) throw Error("the packet is ignored");
    require_invariant(std::isfinite(place->x + place->y + place->z), "a pose is finite");
}

template <TraceSummary (*kRead)(std::istream&)>
void trace(std::string_view bytes) {
    std::istringstream file{std::string(bytes)};
    const TraceSummary summary = kRead(file);
    for (const TraceSummary::Series& series : summary.series()) {
        const Distribution figures = distribution_of(series.samples);
        require_invariant(figures.p50 <= figures.p99 && figures.p99 <= figures.max, "percentiles rise");
    }
}

constexpr FuzzTarget kTargets[] = {
    {"still", still},
    {"heif_group", heif_group},
    {"disparity_map", disparity_map},
    {"video_packet", video_packet},
    {"weights", weights},
    {"file_name", file_name},
    {"settings_file", settings_file},
    {"option_value", option_value},
    {"panel_file", panel_file},
    {"calibration", calibration},
    {"key_frames", key_frames},
    {"head_packet", head_packet},
    {"json_trace", trace<read_chrome_trace>},
    {"csv_trace", trace<read_csv_trace>},
};

}  // namespace

bool FuzzTarget::accepts(std::string_view bytes) const {
    try {
        parse(bytes);
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::span<const FuzzTarget> fuzz_targets() {
    return kTargets;
}

static const FuzzTarget& chosen_target() {
    const char* name = std::getenv("MIDVIEW_FUZZ_TARGET");
    const auto found = std::ranges::find(fuzz_targets(), name ? name : "", &FuzzTarget::name);
    if (found == fuzz_targets().end()) throw std::invalid_argument("MIDVIEW_FUZZ_TARGET must name a folder of corpus/");
    return *found;
}

}  // namespace midview

/// libFuzzer's entry point. MIDVIEW_FUZZ_TARGET names the target, and scripts/fuzz runs each target in turn.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
    static const midview::FuzzTarget& target = midview::chosen_target();
    target.accepts({reinterpret_cast<const char*>(bytes), count});
    return 0;
}
