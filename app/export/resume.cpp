#include "app/export/resume.hpp"

extern "C" {
#include <libavutil/crc.h>
}

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "app/run_options.hpp"
#include "core/log.hpp"
#include "media/file_names.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSignature = "Midview ";

/// An export may resume with other values of these options, since they do not change the pictures that it has made.
constexpr std::string_view kFreeOptions[] = {"output",      "resume",  "config",  "trace",    "frames",
                                             "skip-damage", "decoder", "backend", "renderer", "device"};

class Checksum {
public:
    void add(std::string_view bytes) {
        value_ = av_crc(av_crc_get_table(AV_CRC_32_IEEE), value_, reinterpret_cast<const std::uint8_t*>(bytes.data()),
                        bytes.size());
    }

    /// Adds each file's size, and samples that are spread evenly over them all, so that a long film takes no time.
    /// Names and dates are left out, because they change when a file is moved or copied.
    void add_files(const std::vector<std::string>& files) {
        constexpr std::int64_t kSamples = 64, kSampleBytes = 1 << 16;
        std::vector<std::int64_t> sizes;
        for (const std::string& file : files) {
            std::error_code no_file;
            const std::uintmax_t size = fs::file_size(file, no_file);
            add(fmt::format("{} ", sizes.emplace_back(no_file ? 0 : size)));
        }
        const std::int64_t step = std::max(std::reduce(sizes.begin(), sizes.end()) / kSamples, kSampleBytes);
        std::string sample(kSampleBytes, '\0');
        std::int64_t position = 0;
        for (std::size_t index = 0; index < files.size(); position -= sizes[index++]) {
            for (; position < sizes[index]; position += step) {
                std::ifstream file(files[index], std::ios::binary);
                file.seekg(position).read(sample.data(), kSampleBytes);
                add({sample.data(), std::size_t(file.gcount())});
            }
            if (step == kSampleBytes) position = sizes[index];  // Files that are small in all are each read whole.
        }
    }

    std::uint32_t value() const { return value_; }

private:
    std::uint32_t value_ = UINT32_MAX;
};

/// Returns the longest partial film of `output` that has the fingerprint, or nothing if there is no partial film.
/// Throws an Error if there are only others.
std::optional<PartialFilm> find_partial_film(const std::string& output, const Fingerprint& fingerprint) {
    constexpr int kMostPartialFilms = 100;
    std::optional<PartialFilm> longest;
    std::optional<std::string> refusal;
    for (int number = 1; number <= kMostPartialFilms; ++number) {
        const std::string name = partial_name(output, number);
        if (std::error_code missing; !fs::exists(name, missing)) continue;
        try {
            const PartialFilm film = read_partial_film(name);
            fingerprint.require_match(name, film.fingerprint);
            if (!longest || film.frames > longest->frames) longest = film;
        } catch (const Interrupted&) {
            throw;
        } catch (const Error& failure) {
            if (!refusal) refusal = failure.what();
        }
    }
    if (!longest && refusal) throw Error("{}", *refusal);
    return longest;
}

}  // namespace

Fingerprint::Fingerprint(const SourceInfo& source, const Parameters& options, Settings settings) {
    Checksum input;
    source.files.empty() ? input.add(source.name) : input.add_files(source.files);
    input_ = input.value();

    Checksum chosen;
    Parameters resolved;
    settings.declare(resolved);
    for (const Parameter& option : options.all()) {
        if (std::ranges::count(kFreeOptions, option.name) > 0) continue;
        const Parameter* setting = resolved.find(option.name);
        chosen.add(fmt::format("{}={}\n", option.name, (setting ? *setting : option).text()));
    }
    chosen.add(std::to_string(settings.source.frames.first));
    chosen.add_files(files_named_by(settings));
    settings_ = chosen.value();
}

std::string Fingerprint::text() const {
    return fmt::format("{}{:08x} {:08x}", kSignature, input_, settings_);
}

void Fingerprint::require_match(const std::string& file, const std::string& stored) const {
    if (stored.starts_with(text())) return;
    const char* cause = !stored.starts_with(kSignature) ? "it does not say what it was made from"
                        : !stored.starts_with(fmt::format("{}{:08x}", kSignature, input_))
                            ? "it was made from another input"
                            : "it was made with other settings";
    throw Error("cannot resume from {}: {}; repeat the call that made it, or leave out --resume to start again", file,
                cause);
}

/// The file that marks a sequence as unfinished and holds its fingerprint. It is named after the sequence's first file,
/// as in frame0000.partial.txt, so that each of several chunks has its own.
class Resumption::SequenceMarker {
public:
    SequenceMarker(NumberedName sequence, std::int64_t first_number)
        : sequence_(std::move(sequence)),
          first_number_(first_number),
          path_(fs::path(sequence_.with(first_number)).replace_extension(".partial.txt")) {}

    /// Takes over an earlier export's marker, if there is one, and returns how many files that export has finished.
    std::int64_t adopt(const Fingerprint& fingerprint) {
        if (std::error_code missing; !fs::exists(path_, missing)) return 0;
        fingerprint.require_match(path_, read_text_file(path_, "a sequence's marker", 1));
        in_place_ = true;
        std::int64_t count = 0;
        while (is_finished(first_number_ + count)) ++count;
        return count;
    }

    void place(const std::string& fingerprint) {
        if (in_place_) return;
        write_whole_file(path_, fingerprint + "\nThis sequence is unfinished. The same call with --resume goes on.\n");
        in_place_ = true;
    }

    void remove() {
        std::error_code failure;
        if (std::exchange(in_place_, false)) fs::remove(path_, failure);
        if (failure) warn("cannot delete {}: {}", path_, failure.message());
    }

    bool has_finished_files() const { return is_finished(first_number_); }

private:
    /// A file that is older than the marker was left by some other export.
    bool is_finished(std::int64_t number) const {
        std::error_code no_file, no_marker;
        const fs::file_time_type written = fs::last_write_time(sequence_.with(number), no_file);
        return !no_file && written >= fs::last_write_time(path_, no_marker);
    }

    NumberedName sequence_;
    std::int64_t first_number_;
    std::string path_;
    bool in_place_ = false;
};

Resumption::Resumption(const std::string& output, Source& source, FrameRange frames, const Fingerprint& fingerprint,
                       bool wanted)
    : fingerprint_(fingerprint.text()), next_frame_(frames.first) {
    if (const auto sequence = NumberedName::parse(output)) {
        marker_ = std::make_unique<SequenceMarker>(*sequence, source.info().first_number + frames.first);
    }
    if (!wanted) return;

    if (marker_) {
        // The last file is made again, so that there is always a frame left to read.
        next_frame_ += int(std::max<std::int64_t>(marker_->adopt(fingerprint) - 1, 0));
        if (frames.end) next_frame_ = std::min(next_frame_, *frames.end - 1);
    } else if ((film_ = find_partial_film(output, fingerprint))) {
        next_frame_ += int(film_->frames);
        if (frames.end && next_frame_ >= *frames.end) {
            throw Error("cannot resume from {}: it goes on past the end of --frames", film_->path);
        }
        film_->start = source.next()->time;
    }
    if (film_ || next_frame_ > frames.first) source.seek(next_frame_);
    next_frame_ > frames.first ? notice("resuming {} at frame {}", output, next_frame_)
                               : notice("nothing of {} is finished, so it starts from the beginning", output);
}

Resumption::~Resumption() {
    if (marker_ && !marker_->has_finished_files()) marker_->remove();
}

void Resumption::configure(SinkSettings& sink) const {
    sink.fingerprint = fingerprint_;
    sink.resumed = film_;
}

void Resumption::begin() {
    if (marker_) marker_->place(fingerprint_);
}

void Resumption::finish() {
    if (marker_) marker_->remove();
}

}  // namespace midview
