// midview calibrate: makes a calibration from pictures or footage of a chessboard.
#include "rig/calibration/calibrate.hpp"

#include <algorithm>

#include "app/command.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "media/read/source.hpp"
#include "media/uploader.hpp"
#include "media/write/output_file.hpp"
#include "rig/arrangement.hpp"
#include "rig/calibration/file_pairs.hpp"

namespace midview {
namespace {

/// Of a video or camera: how often to look for the board, and how far, as a share of the width, it must have moved.
constexpr double kLooksPerSecond = 3;
constexpr float kLeastMovement = 0.02f;
constexpr double kGoodError = 1;
constexpr double kGoodCoverage = 0.4;

bool is_pattern(const std::string& argument) {
    return argument.find_first_of("*?[") != std::string::npos && argument.find("://") == std::string::npos;
}

class Calibrate : public Command {
public:
    void declare(Parameters& options) override {
        options.group("Calibration");
        options.size("board", board_.corners, {3, 100}, "The chessboard's inner corners, where four squares meet");
        options.number("square", board_.square, {0, 10'000}, "mm", "The side of one square");
        options.number("pairs", wanted_, {kMinDetections, 200}, "", "How many pairs to take from a video or camera");
        output_.declare(options, "The calibration, as OpenCV YAML");
        source_.declare(options);
    }

    void run(const Arguments& arguments) override {
        if (board_.corners.empty()) throw UsageError("--board is required: the inner corners, such as --board 9x6");
        if (board_.square <= 0) throw UsageError("--square is required: the side of one square in millimetres");
        const std::string& output = output_.path();
        if (arguments.size() > 2 || std::any_of(arguments.begin(), arguments.end(), is_pattern)) {
            look_through_stills(arguments);
        } else {
            look_through_footage(arguments);
        }
        const CalibrationResult made = calibrate(sightings_, board_, eye_);
        for (const auto& [sighting, error] : made.outliers) {
            pass_over(names_[sighting], fmt::format("it is {:.1f} px off the rest; was the board moving?", error));
        }
        write_whole_file(output, made.yaml);
        report(made);
    }

private:
    static FilePairs group_stills(const Arguments& arguments) {
        if (arguments.size() == 2) return pair_files(expand_pattern(arguments[0]), expand_pattern(arguments[1]));
        FilePairs files;
        if (arguments.size() == 1) {
            for (const std::string& packed : expand_pattern(arguments[0])) files.pairs.push_back({packed});
            return files;
        }
        // The shell has expanded two patterns. Each side's names then differ only in their digits.
        const auto letters = [](std::string name) {
            std::erase_if(name, [](unsigned char letter) { return std::isdigit(letter); });
            return name;
        };
        const auto is_left = [&](const std::string& name) { return letters(name) == letters(arguments.front()); };
        const auto middle = std::find_if_not(arguments.begin(), arguments.end(), is_left);
        if (middle == arguments.end() || std::any_of(middle, arguments.end(), is_left)) {
            throw UsageError(
                "cannot tell the left pictures from the right ones; quote each pattern, as in 'left*.png'");
        }
        return pair_files({arguments.begin(), middle}, {middle, arguments.end()});
    }

    void look_through_stills(const Arguments& arguments) {
        const FilePairs files = group_stills(arguments);
        check_output(output_.path(), files.unpaired);
        for (const auto& inputs : files.pairs) check_output(output_.path(), inputs);
        for (const std::string& name : files.unpaired) pass_over(name, "the other eye's picture is missing");
        for (const auto& inputs : files.pairs) {
            const std::string name = inputs.size() == 1 ? inputs[0] : inputs[0] + " and " + inputs[1];
            try {
                const auto frame = open_source(inputs, source_, Device::cpu(), guess_arrangement)->next();
                if (frame) take(name, look_at(*frame));
            } catch (const UsageError&) {
                throw;
            } catch (const Error& error) {
                pass_over(name, error.what());
            }
        }
    }

    /// Ctrl-C ends the looking, and what was found so far is used.
    void look_through_footage(const Arguments& inputs) {
        const auto source = open_source(inputs, source_, Device::cpu(), guess_arrangement);
        const SourceInfo& info = source->info();
        check_output(output_.path(), info.files);
        if (info.live) notice("show the board to both cameras, tilted and in every corner; Ctrl-C ends early");
        const bool filmed = info.video || info.live;
        const int step = filmed ? std::max(1, int(info.rate / kLooksPerSecond)) : 1;
        catch_interrupts();
        try {
            for (int count = 0; !interrupted() && !(info.live && std::ssize(sightings_) == wanted_); ++count) {
                const auto frame = source->next();
                if (!frame) break;
                if (count % step == 0) look_at_frame(*frame, info.live);
            }
        } catch (const Interrupted&) {
            notice("stopped with {} pairs", sightings_.size());
        }
        if (filmed) thin_out();
    }

    void look_at_frame(const DecodedFrame& frame, bool live) {
        BoardDetection sighting = look_at(frame);
        const auto is_alike = [&](const BoardDetection& earlier) {
            return corner_displacement(sighting, earlier) < kLeastMovement * float(eye_.width);
        };
        if (!sighting.complete() && live) return;
        if (sighting.complete() && std::any_of(sightings_.begin(), sightings_.end(), is_alike)) return;
        take(fmt::format("frame {}", frame.index), std::move(sighting));
        if (live) notice("pair {} of {}", sightings_.size(), wanted_);
    }

    /// Keeps the wanted number, from all through the footage: solving takes time with the cube of their count.
    void thin_out() {
        const std::size_t found = sightings_.size();
        const std::size_t kept = std::min<std::size_t>(found, wanted_);
        for (std::size_t i = 0; i < kept; ++i) {
            sightings_[i] = sightings_[i * found / kept];
            names_[i] = names_[i * found / kept];
        }
        sightings_.resize(kept);
        names_.resize(kept);
    }

    /// Through the uploader, so that the eyes have the shape in which the rig stage will get them.
    BoardDetection look_at(const DecodedFrame& frame) {
        if (!sightings_.empty() && frame.size != eye_) {
            throw Error("its eyes are {}x{}, but the earlier ones {}x{}", frame.size.width, frame.size.height,
                        eye_.width, eye_.height);
        }
        eye_ = frame.size;
        return find_board(uploader_.upload(frame), board_.corners);
    }

    void take(const std::string& name, BoardDetection sighting) {
        if (sighting.complete()) {
            sightings_.push_back(std::move(sighting));
            names_.push_back(name);
        } else if (sighting.left.empty() && sighting.right.empty()) {
            pass_over(name, "neither eye shows the whole board");
        } else {
            pass_over(name, fmt::format("the {} eye does not show the whole board",
                                        sighting.left.empty() ? "left" : "right"));
        }
    }

    void pass_over(const std::string& name, const std::string& reason) {
        notice("not used: {}: {}", name, reason);
        ++passed_over_;
    }

    void report(const CalibrationResult& made) const {
        const std::size_t used = sightings_.size() - made.outliers.size();
        fmt::print("Pairs used  {} of {}\nError       {:.3f} px\nBaseline    {:.1f} mm\n", used, used + passed_over_,
                   made.error, made.baseline);
        if (made.error > kGoodError) {
            warn("the error is large; keep the board flat, still and sharp, and check --board");
        }
        if (made.coverage < kGoodCoverage) {
            warn("the board covered only {:.0f} % of the picture; add pairs with it near the edges and corners",
                 100 * made.coverage);
        }
    }

    Board board_;
    int wanted_ = 25;
    OutputOption output_;
    SourceSettings source_;

    Uploader uploader_{Device::cpu()};
    Size eye_;
    std::vector<BoardDetection> sightings_;
    std::vector<std::string> names_;
    int passed_over_ = 0;
};

const bool kRegistered =
    register_command<Calibrate>({"calibrate", "Calibrate a stereo camera from pictures or footage of a chessboard",
                                 "(LEFT_GLOB RIGHT_GLOB | INPUT [RIGHT]) --board WxH --square MM -o OUT", 1, 10'000});

}  // namespace
}  // namespace midview
