#include "tests/pipeline/random_settings.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <stdexcept>
#include <vector>

namespace midview {
namespace {

/// A declaration cannot tell what a parameter with a syntax of its own accepts.
const std::map<std::string, std::vector<std::string>> kSamples = {
    {"align", {"auto", "auto", "off", "1.37:-0.4", "-3:2:1.5:-0.75:0.3", "500:45:-50:30:-30"}},
    {"bars", {"auto", "auto", "off", "2:3", "1:0:4:3"}},
    {"calibration", {"", "rig.yml", "left \"one\".yaml\nright's #2.yaml"}},
    {"camera-positions", {"", "0\n6.5\n20"}},
    {"colour-match", {"auto", "auto", "off", "1.1:1:0.93", "10:0.1:1:-255:255:0.125"}},
    {"depth-map", {"", "depth %03d.png"}},
    {"disparity", {"", "C:\\maps\\%03d.pfm", "gauche é.png\n--droite.png"}},
    {"frames", {"0:", "7:", ":100", "3:4"}},
    {"look", {"0,0,90", "30", "-180,90,140", "12.5,-40,10"}},
    {"panel", {"portrait", "go"}},
    {"range", {"auto", "auto", "auto", "0:0", "0:15", "-9:22", "-40:-8", "3:130", "-150:150", "1024:2047"}},
    {"sweep-path", {"swing", "swing", "circle", "dolly"}},
    {"sync", {"auto", "0", "3", "-12"}},
    {"viewpoint", {"0.5", "0.5", "0.25,0.3", "2,-1.5,10", "-1,1.5,-2", "0.5,0,0.5"}},
    {"weights", {"", "assets/weights.safetensors"}},
};

template <class T>
const T& one_of(const std::vector<T>& items, Random& random) {
    return items[random() % items.size()];
}

/// From 0 to 1.
double random_share(Random& random) {
    return one_of<double>({0, 1, random() / 4294967296.0, random() / 4294967296.0, random() / 42949672960.0}, random);
}

int random_integer(Limits limits, Random& random) {
    return int(limits.min) + int(random_share(random) * (limits.max - limits.min)) / limits.step * limits.step;
}

}  // namespace

std::string random_value(const Parameter& parameter, Random& random) {
    const Limits limits = parameter.limits;
    switch (parameter.kind) {
        case Parameter::Kind::flag:
        case Parameter::Kind::choice:
            return one_of(parameter.choices, random);
        case Parameter::Kind::integer:
            return std::to_string(random_integer(limits, random));
        case Parameter::Kind::real:
            return fmt::format("{}", std::lerp(limits.min, limits.max, random_share(random)));
        case Parameter::Kind::size: {
            const int width = random_integer(limits, random);
            const int height = random_integer(limits, random);
            return width == 0 || height == 0 ? "0x0" : fmt::format("{}x{}", width, height);
        }
        case Parameter::Kind::text:
        case Parameter::Kind::list:
            break;
    }
    if (!kSamples.contains(parameter.name)) throw std::logic_error("kSamples needs values for --" + parameter.name);
    return one_of(kSamples.at(parameter.name), random);
}

}  // namespace midview
