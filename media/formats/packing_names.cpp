// The spellings in file names that declare how a picture holds two eyes, and how they are projected.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <initializer_list>
#include <regex>

#include "core/text.hpp"
#include "media/file_names.hpp"
#include "media/formats/packing.hpp"

namespace midview {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Words words) {
    return std::ranges::count(words, word) > 0;
}

/// The words of a name, in lower case. A phrase matches whole words, however they are separated or joined: "halfsbs"
/// is in "Film.Half-SBS" and in "Film HalfSBS", and also behind "3D", as in "Film.3DHalfSBS".
class NameWords {
public:
    explicit NameWords(const std::string& stem) {
        bool starts_word = true;
        for (const unsigned char letter : lower_case(stem)) {
            const bool separator = letter < 128 && !std::isalnum(letter);
            if (!separator && starts_word) starts_.push_back(letters_.size());
            if (!separator) letters_ += char(letter);
            starts_word = separator;
        }
        starts_.push_back(letters_.size());
    }

    bool has(Words phrases) const {
        return std::ranges::any_of(phrases, [&](std::string_view phrase) {
            return has_exactly(phrase) || has_exactly(fmt::format("3d{}", phrase)) ||
                   has_exactly(fmt::format("{}3d", phrase));
        });
    }

private:
    bool has_exactly(std::string_view phrase) const {
        return std::ranges::any_of(starts_, [&](std::size_t start) {
            return letters_.compare(start, phrase.size(), phrase) == 0 &&
                   std::ranges::binary_search(starts_, start + phrase.size());
        });
    }

    std::string letters_;
    std::vector<std::size_t> starts_;  ///< Where each word starts in `letters_`, and where the last one ends.
};

bool is_cross_eyed(const NameWords& words) {
    return words.has({"crosseye", "crosseyed", "crossview", "xeye", "xview", "sbsrl", "hsbsrl", "fsbsrl", "rlsbs"});
}

/// Recognises the words that declare a packing anywhere in a name.
std::optional<Packing> packing_from_words(const NameWords& words) {
    const Words beside = {"sbs", "sidebyside"};
    const Words above = {"ou", "tab", "tb", "overunder", "topbottom", "topandbottom"};
    const auto sized = [&](std::string_view size, Words layouts) {
        return std::ranges::any_of(layouts, [&](std::string_view layout) {
            return words.has({fmt::format("{}{}", size, layout), fmt::format("{}{}", layout, size)});
        });
    };
    if (words.has({"halfrl"})) return Packing{Layout::half_sbs, true, true};
    if (sized("half", beside) || sized("halfwidth", beside) || words.has({"hsbs", "halflr"}))
        return Packing{Layout::half_sbs, true};
    if (sized("half", above) || sized("halfheight", above) || words.has({"hou", "htab", "htb"}))
        return Packing{Layout::half_tb, true};
    if (words.has({"rlf"})) return Packing{Layout::sbs, true, true};
    if (sized("full", beside) || words.has({"fsbs", "lrf", "2x1"})) return Packing{Layout::sbs, true};
    if (sized("full", above) || words.has({"ftab", "ftb", "tbf"})) return Packing{Layout::tb, true};

    // Players of 180-degree video know these codes, and its square eyes are never squeezed.
    if (words.has({"vr180", "180x180", "180lr", "lr180", "180rl", "rl180", "180sbs", "sbs180", "1803dh"}) &&
        words.has({"lr", "rl", "sbs", "3dh"})) {
        return Packing{Layout::sbs, true, words.has({"rl"})};
    }
    if (is_cross_eyed(words)) return Packing{Layout::sbs};
    if (words.has(beside) || words.has({"3dh"})) return Packing{Layout::sbs};
    if (words.has({"overunder", "topbottom", "topandbottom", "3dv", "3dou", "3dtab", "3dtb"}))
        return Packing{Layout::tb};
    // The shortest codes are also ordinary words, so they count only in a name that says 3D.
    if (words.has({"3d"}) && words.has({"fou"})) return Packing{Layout::tb, true};
    if (words.has({"3d"}) && words.has(above)) return Packing{Layout::tb};
    return std::nullopt;
}

/// Recognises the short codes that declare a packing only at the end of a name.
std::optional<Packing> packing_from_ending(const std::string& stem) {
    if (stem.ends_with("_LR")) return Packing{Layout::half_sbs, true};  // The iw3 converter writes these.
    if (stem.ends_with("_TB")) return Packing{Layout::half_tb, true};
    const std::size_t separator = stem.find_last_of("-_. ");
    if (separator == std::string::npos) return std::nullopt;
    const std::string ending = lower_case(stem.substr(separator + 1));
    if (ending == "2d") return Packing{.unusable = "a 2D picture"};
    if (ending == "2x2") return Packing{.unusable = "a quilt of four views"};

    const bool half = ending.size() == 3 && (ending[2] == 'h' || ending[2] == 'q');
    const std::string order = half ? ending.substr(0, 2) : ending;
    if (is_one_of(order, {"lr", "rl"})) return Packing{half ? Layout::half_sbs : Layout::sbs, half, order == "rl"};
    if (is_one_of(order, {"tb", "ab", "ou", "bt", "ba"})) {
        return Packing{half ? Layout::half_tb : Layout::tb, half, order[0] == 'b'};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Packing> packing_from_name(const std::string& path) {
    if (is_one_of(extension_of(path), {".jps", ".pns"})) return Packing{Layout::sbs, true, true};
    const std::string stem = std::filesystem::path(path).stem();
    const NameWords name(stem);
    // A quilt that was made of "film_sbs" has both in its name.
    if (quilt_from_name(path)) return Packing{.unusable = "a quilt"};
    const std::optional<Packing> ending = packing_from_ending(stem);
    std::optional<Packing> words = packing_from_words(name);
    if (!words || (ending && !words->size_stated && !ending->unusable)) return ending;
    words->right_first |= (ending && ending->right_first) || is_cross_eyed(name);
    return words;
}

bool is_rgbd_name(const std::string& path) {
    static const std::regex kEnding("[-_. ]rgb-?d$", std::regex::icase);
    return std::regex_search(std::filesystem::path(path).stem().string(), kEnding);
}

std::optional<QuiltName> quilt_from_name(const std::string& path) {
    static const std::regex kWord(R"((?:^|[^a-z0-9])qs(\d{1,3})x(\d{1,3})(?:a(\d{1,2}(?:\.\d{1,9})?))?)",
                                  std::regex::icase);
    const std::string stem = std::filesystem::path(path).stem();
    std::smatch word;
    if (!std::regex_search(stem, word, kWord)) return std::nullopt;
    return QuiltName{{std::stoi(word[1]), std::stoi(word[2])}, word[3].matched ? parse_real(word.str(3), {0, 100}) : 0};
}

Projection projection_from_name(const std::string& path) {
    const NameWords words(std::filesystem::path(path).stem());
    const auto fisheye = [](float angle) { return Projection{Projection::Kind::fisheye, -angle / 2, angle / 2}; };
    // VR players know these words, some of which are the names of lenses.
    if (words.has({"fisheye220", "mkx220"})) return fisheye(220);
    if (words.has({"fisheye200", "mkx200"})) return fisheye(200);
    if (words.has({"fisheye190", "rf52"})) return fisheye(190);
    if (words.has({"fisheye", "fisheye180", "dualfisheye", "f180", "180f"})) return fisheye(180);
    // A bare 180 could be a take's number, so it counts only beside a word for stereo.
    const bool vr180 = words.has({"vr180", "180vr", "180x180", "3d180", "1803d", "1803dh", "1803dv", "180sbs", "sbs180",
                                  "180lr", "lr180", "180rl", "rl180", "180tb", "tb180"});
    return {.kind = vr180 ? Projection::Kind::equirectangular : Projection::Kind::unknown};
}

}  // namespace midview
