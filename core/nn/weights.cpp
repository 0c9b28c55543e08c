#include "core/nn/weights.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"

// The assembler copies the file into the object, which takes no time, unlike compiling it as an array.
asm(".pushsection .rodata\n"
    ".globl midview_weights_begin, midview_weights_end\n"
    ".hidden midview_weights_begin, midview_weights_end\n"
    "midview_weights_begin:\n"
    ".incbin \"" MIDVIEW_WEIGHTS_FILE
    "\"\n"
    "midview_weights_end:\n"
    ".popsection");
extern "C" const char midview_weights_begin[], midview_weights_end[];

namespace midview::nn {
namespace {

static_assert(std::endian::native == std::endian::little, "Safetensors files are little-endian");

using Json = nlohmann::json;

constexpr std::string_view kFormat = "midview-weights";
constexpr std::string_view kVersion = "1";  ///< It must equal VERSION in training/weights.py.
constexpr std::size_t kLargestFileMib = 64;
constexpr const char* kCutShort = "the file is cut short";

/// Removes the header from the front of `bytes` and returns it. A header is a 64-bit length and that much JSON.
Json take_header(std::string_view& bytes) {
    std::uint64_t length = 0;
    if (bytes.size() <= sizeof(length) || bytes[sizeof(length)] != '{') throw Error("it is not a safetensors file");
    std::memcpy(&length, bytes.data(), sizeof(length));
    bytes.remove_prefix(sizeof(length));
    if (length > bytes.size()) throw Error("{}", kCutShort);
    Json header = Json::parse(bytes.substr(0, length));
    bytes.remove_prefix(length);
    return header;
}

void check_format(const Json& header) {
    const auto metadata = header.find("__metadata__");
    if (metadata == header.end() || metadata->value("format", "") != kFormat) {
        throw Error("it does not hold Midview's networks");
    }
    const std::string version = metadata->value("version", "");
    if (version != kVersion) {
        throw Error("its version is \"{}\", and this program reads version {}", printable(version), kVersion);
    }
}

std::vector<Half> read_values(const std::string& name, const Json& entry, const Weights::Shape& shape,
                              std::string_view data) {
    if (entry.at("dtype") != "F16") throw Error("{} is not float16", name);
    const std::uint64_t begin = entry.at("data_offsets").at(0), end = entry.at("data_offsets").at(1);
    double bytes = sizeof(Half);  // A double cannot wrap around.
    for (const std::uint64_t side : shape) bytes *= double(side);
    if (begin > end || double(end - begin) != bytes) throw Error("the size of {} does not fit its shape", name);
    if (end > data.size()) throw Error("{}", kCutShort);

    std::vector<Half> values((end - begin) / sizeof(Half));
    std::copy(data.begin() + begin, data.begin() + end, reinterpret_cast<char*>(values.data()));
    constexpr unsigned kExponent = 0x7c00;
    if (std::ranges::any_of(values, [](Half value) { return (unsigned(value) & kExponent) == kExponent; })) {
        throw Error("{} holds a value that is not finite", name);
    }
    return values;
}

}  // namespace

Weights Weights::load(const std::string& path) {
    if (path.empty()) return {{midview_weights_begin, midview_weights_end}, "the program"};
    std::ifstream file(path, std::ios::binary);
    std::string bytes, piece(1 << 16, '\0');
    while (file.read(piece.data(), std::streamsize(piece.size())).gcount() > 0) {
        bytes.append(piece, 0, file.gcount());
        if (bytes.size() > kLargestFileMib << 20) {
            throw Error("{} is larger than {} MiB, the limit for weights", path, kLargestFileMib);
        }
    }
    if (!file.is_open() || file.bad()) throw Error("cannot read {}: {}", path, std::strerror(errno));
    return {bytes, path};
}

Weights::Weights(std::string_view bytes, std::string file_name) : file_name_(std::move(file_name)) {
    try {
        const Json header = take_header(bytes);
        check_format(header);
        std::size_t unclaimed = bytes.size();
        for (const auto& [name, entry] : header.items()) {
            if (name == "__metadata__") continue;
            Array& array = arrays_[name];
            array.shape = entry.at("shape").get<Shape>();
            array.values = read_values(printable(name), entry, array.shape, bytes);
            if (array.values.size() * sizeof(Half) > unclaimed) throw Error("its arrays overlap");
            unclaimed -= array.values.size() * sizeof(Half);
        }
    } catch (const Json::exception&) {
        throw Error("cannot use the weights in {}: its header is damaged", file_name_);
    } catch (const Error& cause) {
        throw Error("cannot use the weights in {}: {}", file_name_, cause.what());
    }
}

const std::vector<Half>& Weights::get(const std::string& name, const Shape& shape) const {
    const auto found = arrays_.find(name);
    if (found == arrays_.end()) throw Error("cannot use the weights in {}: {} is missing", file_name_, name);
    if (found->second.shape != shape) {
        throw Error("cannot use the weights in {}: {} has the shape {}, not {}", file_name_, name,
                    fmt::join(found->second.shape, "x"), fmt::join(shape, "x"));
    }
    return found->second.values;
}

void Weights::group_by_pixel(const std::string& name, const Shape& shape, int axis, int planes) {
    const std::vector<Half> from = get(name, shape);
    std::vector<Half>& to = arrays_.at(name).values;
    const std::size_t run = std::reduce(shape.begin() + axis + 1, shape.end(), std::size_t(1), std::multiplies());
    for (std::size_t first = 0; first < from.size(); first += shape[axis] * run) {
        for (int channel = 0; channel < 4 * planes; ++channel) {
            std::copy_n(&from[first + channel * run], run, &to[first + (channel % 4 * planes + channel / 4) * run]);
        }
    }
}

}  // namespace midview::nn
