#include "tools/deblur/point_spread.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace midview {
namespace {

template <class Weight>
PointSpread normalised(Size size, Weight weight) {
    PointSpread spread(size);
    double sum = 0;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) sum += spread(x, y) = float(weight(x, y));
    }
    if (sum == 0) throw Error("the point-spread picture is all black: it must show a point of light");
    std::for_each_n(spread.data(), size.area(), [sum](float& share) { share = float(share / sum); });
    return spread;
}

template <class Profile>
PointSpread round_spread(double reach, Profile profile) {
    const int radius = int(std::ceil(reach));
    return normalised({2 * radius + 1, 2 * radius + 1},
                      [&](int x, int y) { return profile(std::hypot(x - radius, y - radius)); });
}

}  // namespace

PointSpread gaussian_spread(double sigma) {
    return round_spread(4 * sigma, [sigma](double r) { return std::exp(-r * r / (2 * sigma * sigma)); });
}

PointSpread disc_spread(double radius) {
    return round_spread(radius, [radius](double r) { return std::clamp(radius + 0.5 - r, 0.0, 1.0); });
}

PointSpread pictured_spread(ImageView<const Rgb> picture) {
    return normalised(picture.size(),
                      [&](int x, int y) { return picture(x, y).r + picture(x, y).g + picture(x, y).b; });
}

}  // namespace midview
