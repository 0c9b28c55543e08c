// midview calibrate: makes a calibration from pictures or footage of a chessboard.
#include "rig/calibration/calibrate.hpp"

#include <algorithm>

#include "app/command.hpp"
#include "app/report.hpp"
#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "media/read/source.hpp"
#include "media/uploader.hpp"
#include "media/write/output_file.hpp"
#include "rig/arrangement.hpp"
#include "rig/calibration/file_pairs.hpp"

namespace midview {
namespace {

/// In a video or camera the board is sought this often, and counts only if it has moved by this share of the width.
constexpr double kDetectionsPerSecond = 3;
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
        source_.as_stored = true;
        source_.declare(options);
    }

    void run(const Arguments& arguments) override {
        if (board_.corners.empty()) throw UsageError("--board is required: the inner corners, such as --board 9x6");
        if (board_.square <= 0) throw UsageError("--square is required: the side of one square in millimetres");
        const std::string& output = output_.path();
        if (arguments.size() > 2 || std::any_of(arguments.begin(), arguments.end(), is_pattern)) {
            search_stills(arguments);
        } else {
            search_footage(arguments);
        }
        const CalibrationResult made = calibrate(detections_, board_, eye_);
        for (const auto& [detection, error] : made.outliers) {
            skip(names_[detection], fmt::format("it is {:.1f} px off the rest; was the board moving?", error));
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

    void search_stills(const Arguments& arguments) {
        const FilePairs files = group_stills(arguments);
        check_output(output_.path(), files.unpaired);
        for (const auto& inputs : files.pairs) check_output(output_.path(), inputs);
        for (const std::string& name : files.unpaired) skip(name, "the other eye's picture is missing");
        for (const auto& inputs : files.pairs) {
            const std::string name = inputs.size() == 1 ? inputs[0] : inputs[0] + " and " + inputs[1];
            try {
                const auto frame = open_source(inputs, source_, Device::cpu(), guess_arrangement)->next();
                if (frame) add_pair(name, detect_board(*frame));
            } catch (const UsageError&) {
                throw;
            } catch (const Error& error) {
                skip(name, error.what());
            }
        }
    }

    /// Searches a video, sequence or camera. Ctrl-C ends the search, and the pairs found so far are used.
    void search_footage(const Arguments& inputs) {
        const auto source = open_source(inputs, source_, Device::cpu(), guess_arrangement);
        const SourceInfo& info = source->info();
        check_output(output_.path(), info.files);
        if (info.live) notice("show the board to both cameras, tilted and in every corner; Ctrl-C ends early");
        const bool filmed = info.video || info.live;
        const int step = filmed ? std::max(1, int(info.rate / kDetectionsPerSecond)) : 1;
        catch_interrupts();
        try {
            for (int count = 0; !interrupted() && !(info.live && std::ssize(detections_) == wanted_); ++count) {
                const auto frame = source->next();
                if (!frame) break;
                if (count % step == 0) search_frame(*frame, info.live);
            }
        } catch (const Interrupted&) {
            notice("stopped with {} pairs", detections_.size());
        }
        if (filmed) subsample();
    }

    void search_frame(const DecodedFrame& frame, bool live) {
        BoardDetection detection = detect_board(frame);
        const auto is_alike = [&](const BoardDetection& earlier) {
            return corner_displacement(detection, earlier) < kLeastMovement * float(eye_.width);
        };
        if (!detection.complete() && live) return;
        if (detection.complete() && std::any_of(detections_.begin(), detections_.end(), is_alike)) return;
        add_pair(fmt::format("frame {}", frame.index), std::move(detection));
        if (live) notice("pair {} of {}", detections_.size(), wanted_);
    }

    /// Keeps the wanted number of pairs, spread over the footage, because solving takes time with the cube of their
    /// count.
    void subsample() {
        const std::size_t found = detections_.size();
        const std::size_t kept = std::min<std::size_t>(found, wanted_);
        for (std::size_t i = 0; i < kept; ++i) {
            detections_[i] = detections_[i * found / kept];
            names_[i] = names_[i * found / kept];
        }
        detections_.resize(kept);
        names_.resize(kept);
    }

    /// Finds the board in both eyes. The frame goes through the uploader, so that the eyes have the shape in which the
    /// rig stage will get them.
    BoardDetection detect_board(const DecodedFrame& frame) {
        if (!detections_.empty() && frame.size != eye_) {
            throw Error("its eyes are {}x{}, but the earlier ones {}x{}", frame.size.width, frame.size.height,
                        eye_.width, eye_.height);
        }
        eye_ = frame.size;
        return find_board(uploader_.upload(frame).pair(), board_.corners);
    }

    void add_pair(const std::string& name, BoardDetection detection) {
        if (detection.complete()) {
            detections_.push_back(std::move(detection));
            names_.push_back(name);
        } else if (detection.left.empty() && detection.right.empty()) {
            skip(name, "neither eye shows the whole board");
        } else {
            skip(name,
                 fmt::format("the {} eye does not show the whole board", detection.left.empty() ? "left" : "right"));
        }
    }

    void skip(const std::string& name, const std::string& reason) {
        notice("not used: {}: {}", name, reason);
        ++skipped_;
    }

    void report(const CalibrationResult& made) const {
        const std::size_t used = detections_.size() - made.outliers.size();
        print_line("Pairs used  {} of {}", used, used + skipped_);
        print_line("Error       {:.3f} px", made.error);
        print_line("Baseline    {:.1f} mm", made.baseline);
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
    std::vector<BoardDetection> detections_;
    std::vector<std::string> names_;
    int skipped_ = 0;
};

const bool kRegistered =
    register_command<Calibrate>({"calibrate", "Calibrate a stereo camera from pictures or footage of a chessboard",
                                 "(LEFT_GLOB RIGHT_GLOB | INPUT [RIGHT]) --board WxH --square MM -o OUT", 1, 10'000});

}  // namespace
}  // namespace midview
