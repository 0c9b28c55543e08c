// midview cut: writes the subject inside a box as a mask, or on a transparent background.
#include <algorithm>
#include <filesystem>

#include "app/command.hpp"
#include "core/error.hpp"
#include "core/geometry.hpp"
#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/formats/still.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/pipeline.hpp"
#include "tools/cut/grab_cut.hpp"

namespace midview {
namespace {

std::vector<Stroke::Point> parse_points(std::string_view text) {
    constexpr Limits kCoordinate{-2 * kMaxEyeSide, 2 * kMaxEyeSide};
    const std::vector<std::string_view> numbers = split(text, ',');
    if (numbers.empty() || numbers.size() % 2 != 0) throw UsageError("'{}' is not a list of x,y pairs", text);
    std::vector<Stroke::Point> points;
    for (std::size_t index = 0; index < numbers.size(); index += 2) {
        points.push_back({parse_integer(numbers[index], kCoordinate), parse_integer(numbers[index + 1], kCoordinate)});
    }
    return points;
}

Rect parse_box(std::string_view text) {
    const std::vector<Stroke::Point> corners = parse_points(text);
    if (corners.size() != 2) throw UsageError("'{}' is not two corners, as in 10,20,300,400", text);
    const Rect box{std::min(corners[0].x, corners[1].x), std::min(corners[0].y, corners[1].y),
                   std::abs(corners[1].x - corners[0].x), std::abs(corners[1].y - corners[0].y)};
    if (box.size().empty()) throw UsageError("'{}' holds no pixel: give two opposite corners", text);
    return box;
}

/// Parses a stroke from each line of `paths`.
std::vector<Stroke> parse_strokes(std::string_view paths) {
    std::vector<Stroke> strokes;
    for (const std::string_view path : split(paths, '\n')) strokes.push_back({parse_points(path)});
    return strokes;
}

std::string strokes_text(const std::vector<Stroke>& strokes) {
    std::string text;
    for (const Stroke& stroke : strokes) {
        for (const Stroke::Point& point : stroke.path) text += fmt::format("{},{},", point.x, point.y);
        text.back() = '\n';
    }
    if (!text.empty()) text.pop_back();
    return text;
}

void declare_strokes(Parameters& options, std::string name, std::vector<Stroke>& strokes, std::string help) {
    const auto text = [&strokes] { return strokes_text(strokes); };
    const auto assign = [&strokes](std::string_view paths) { strokes = parse_strokes(paths); };
    options.custom(std::move(name), "X,Y,...", text, assign, std::move(help)).kind = Parameter::Kind::list;
}

/// Returns whether a stroke misses the box, judged by the bounding rectangle of each of its segments.
bool misses(const Stroke& stroke, Rect box) {
    Stroke::Point from = stroke.path.front();
    for (const Stroke::Point& to : stroke.path) {
        const Rect bounds = hull({from.x, from.y, 1, 1}, {to.x, to.y, 1, 1});
        if (!within(box, grown(bounds, stroke.radius)).size().empty()) return false;
        from = to;
    }
    return true;
}

class Cut : public Command {
public:
    void declare(Parameters& options) override {
        options.group("Cutting");
        options.custom(
            "box", "X0,Y0,X1,Y1",
            [this] {
                return box_.size().empty()
                           ? ""
                           : fmt::format("{},{},{},{}", box_.x, box_.y, box_.x + box_.width, box_.y + box_.height);
            },
            [this](std::string_view text) { box_ = parse_box(text); }, "Two corners of a box around the subject");
        declare_strokes(options, "foreground", foreground_, "A stroke through points of the subject");
        declare_strokes(options, "background", background_, "A stroke through points of the background");
        options.number("brush", brush_, {0, 500}, "px", "The radius of the strokes");
        options.flag("stereo", packed_, "The one IMAGE holds both eyes, as an MPO or a side-by-side picture does");
        Parameters of_source;
        settings_.source.as_stored = true;  // The box and the mask are in the pixels of the stored left eye.
        settings_.rig.flip = Flip{};
        settings_.source.declare(of_source);
        for (const char* name : {"layout", "swap-eyes"}) options.custom(name, "", {}, {}, "") = *of_source.find(name);
        options.group("Output");
        options.text("output", cutout_, "FILE", "The subject on a transparent ground, as a PNG").letter = 'o';
        options.text("mask", mask_, "FILE", "A picture that is white on the subject and black elsewhere");
        metadata_.declare(options);
        settings_.backend.declare_without_gl(options);
    }

    void run(const Arguments& inputs) override {
        const Selection selection = make_selection();
        check_outputs(inputs);
        const Device device = open_device(settings_.backend);
        settings_.source.keep_profile = metadata_.keep_profile_in(cutout_);
        const bool stereo = packed_ || inputs.size() == 2 || typed.contains("layout");
        const Pipeline::Input frame = stereo ? open_input(inputs, settings_, device)->next() : flat_frame(inputs[0]);
        const Size size = frame->size;
        if (within(whole(size), box_).size().empty()) {
            throw Error("--box lies outside {}, which is {}x{}", inputs[0], size.width, size.height);
        }

        Image<Disparity> disparity;
        const DisparityRange range = stereo ? estimate_depth(device, frame, disparity) : DisparityRange{};
        Uploader uploader(device);
        const SharedImage<Rgba> picture = uploader.upload(*frame).eye(Side::left).colour;
        GrabCut cutter(device);
        const Image<Grey> mask = to_host(device, cutter.cut(picture, selection, disparity, range));
        if (std::count(mask.data(), mask.data() + size.area(), 0) == std::ptrdiff_t(size.area())) {
            warn("nothing in the box differs enough from its surroundings: mark the subject with --foreground");
        }

        if (!mask_.empty()) write_still(mask_, mask);
        if (cutout_.empty()) return;
        Image<Rgba> cutout = to_host(device, picture);
        apply_mask(mask, cutout);
        write_still(cutout_, cutout, kDefaultQuality,
                    {frame->metadata ? metadata_.filter(*frame->metadata) : PhotoMetadata{}});
    }

private:
    Selection make_selection() const {
        if (box_.size().empty()) throw UsageError("--box is missing: give two corners, as in --box 10,20,300,400");
        Selection selection{box_};
        for (const bool subject : {true, false}) {
            for (const Stroke& stroke : subject ? foreground_ : background_) {
                selection.strokes.push_back({stroke.path, brush_, subject});
                if (!misses(selection.strokes.back(), box_)) continue;
                warn("--{} {} misses the box and has no effect; its points count from the picture's top left",
                     subject ? "foreground" : "background", strokes_text({stroke}));
            }
        }
        return selection;
    }

    void check_outputs(const Arguments& inputs) const {
        if (mask_.empty() && cutout_.empty()) throw UsageError("there is nothing to write: give -o or --mask");
        if (!mask_.empty()) {
            require_still_name(mask_);
            check_output(mask_, inputs);
        }
        if (cutout_.empty()) return;
        if (extension_of(cutout_) != ".png") throw UsageError("{}: a transparent picture must be a .png", cutout_);
        check_output(cutout_, inputs);
        const auto place = [](const std::string& path) { return std::filesystem::absolute(path).lexically_normal(); };
        if (!mask_.empty() && place(mask_) == place(cutout_)) throw UsageError("-o and --mask name one file");
    }

    Pipeline::Input flat_frame(const std::string& path) const {
        PhotoReader reader(metadata_, cutout_);
        const Raster picture(reader.read(path));
        const auto frame = std::make_shared<DecodedFrame>(picture, picture);
        frame->metadata = std::make_shared<PhotoMetadata>(reader.metadata());
        return frame;
    }

    /// Makes the left eye's map at the size of the whole frame, black bars included, and returns its range.
    DisparityRange estimate_depth(const Device& device, const Pipeline::Input& frame, Image<Disparity>& map) const {
        const Frame analysed = Pipeline(device).analyse(frame, resolve(settings_));
        map.resize(device, analysed.size);
        fill_bytes(device, map, 0);
        copy(device, analysed.maps().left, map.view().crop(analysed.content));
        device.synchronize();
        return analysed.range;
    }

    Rect box_;
    std::string cutout_;
    std::string mask_;
    std::vector<Stroke> foreground_;
    std::vector<Stroke> background_;
    int brush_ = Stroke{}.radius;
    bool packed_ = false;
    MetadataSettings metadata_;
    Settings settings_;
};

const bool kRegistered = register_command<Cut>({"cut", "Cut the subject in a box out of a picture or a stereo pair",
                                                "IMAGE [RIGHT] --box X0,Y0,X1,Y1 [--mask MASK] [-o OUT]", 1, 2});

}  // namespace
}  // namespace midview
