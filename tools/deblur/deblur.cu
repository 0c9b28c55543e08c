// A transform takes the picture to repeat, and would ring where its opposite sides meet. So the picture stands in a
// margin, which is solved for: of all that could lie there, what a blurred photograph most likely held.
//
// The filters are real in space, so one complex image carries two channels through them.
#include "tools/deblur/deblur.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "tools/deblur/fourier.hpp"

namespace midview {
namespace {

/// The deviation of the step between neighbours in a sharp photograph, in grey levels: the filter's model of the
/// signal.
constexpr float kUsualStep = 16;
/// What rounding to 8 bits leaves.
constexpr float kLeastNoise = 0.3f;
constexpr int kMarginRounds = 24;
constexpr int kLeastMargin = 32;

enum class ChannelPair { red_and_green, blue };

struct PlaceSpread {
    ImageView<const float> spread;
    ImageView<Complex> canvas;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int column = (x + spread.width / 2) % canvas.width;
        const int row = (y + spread.height / 2) % canvas.height;
        canvas(x, y) = {spread.contains(column, row) ? spread(column, row) : 0, 0};
    }
};

/// Fills the margin, right of the picture and below it, with a fade from each side to the one opposite.
struct PlacePicture {
    ImageView<const Rgb> picture;
    ChannelPair channels;
    ImageView<Complex> canvas;

    MIDVIEW_HD static Complex fade(Complex from, Complex to, int position, int side, int period) {
        const float t = fmaxf(0, float(position - side + 1) / float(period - side + 1));
        const float share = t * t * (3 - 2 * t);
        return {from.re + share * (to.re - from.re), from.im + share * (to.im - from.im)};
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto at = [&](int column, int row) {
            const Rgb pixel = picture.clamped(column, row);
            return channels == ChannelPair::blue ? Complex{float(pixel.b), 0} : Complex{float(pixel.r), float(pixel.g)};
        };
        const auto in_row = [&](int row) { return fade(at(x, row), at(0, row), x, picture.width, canvas.width); };
        canvas(x, y) = fade(in_row(y), in_row(0), y, picture.height, canvas.height);
    }
};

/// conj(H) / (|H|^2 + noise / signal), where the signal's power falls with the square of frequency.
struct ApplyWiener {
    ImageView<const Complex> transfer;
    float noise_ratio;
    bool blur_again;
    ImageView<Complex> spectrum;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr float kTurn = 2 * std::numbers::pi_v<float>;
        const auto width = float(spectrum.width), height = float(spectrum.height);
        const float roughness = 4 - 2 * cosf(kTurn * float(x) / width) - 2 * cosf(kTurn * float(y) / height);
        const Complex h = transfer(x, y);
        const float power = h.re * h.re + h.im * h.im;
        const float scale = 1 / ((power + noise_ratio * roughness) * width * height);
        const Complex gain = blur_again ? Complex{power * scale, 0} : Complex{h.re * scale, -h.im * scale};
        const Complex value = spectrum(x, y);
        spectrum(x, y) = {value.re * gain.re - value.im * gain.im, value.re * gain.im + value.im * gain.re};
    }
};

/// A step of gradient descent with momentum: the margin becomes what the deblurred picture would have put there.
struct UpdateMargin {
    Size picture;
    float momentum;
    ImageView<const Complex> explained;
    ImageView<Complex> last;
    ImageView<Complex> canvas;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (x < picture.width && y < picture.height) return;
        const Complex now = explained(x, y);
        const Complex before = momentum > 0 ? last(x, y) : now;
        canvas(x, y) = {now.re + momentum * (now.re - before.re), now.im + momentum * (now.im - before.im)};
        last(x, y) = now;
    }
};

struct TakePicture {
    ImageView<const Complex> canvas;
    ChannelPair channels;
    ImageView<Rgb> picture;

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto level = [](float value) { return std::uint8_t(rintf(fminf(fmaxf(value, 0), 255))); };
        if (channels == ChannelPair::blue) {
            picture(x, y).b = level(canvas(x, y).re);
        } else {
            picture(x, y).r = level(canvas(x, y).re);
            picture(x, y).g = level(canvas(x, y).im);
        }
    }
};

}  // namespace

float estimate_noise(ImageView<const Rgb> picture) {
    // The second difference along both axes multiplies white noise by 6. Its median ignores the edges that remain.
    constexpr float kMedianOfUnitNoise = 6 * 0.6745f;
    std::vector<std::int16_t> responses;
    for (int y = 1; y + 1 < picture.height; y += 2) {
        for (int x = 1; x + 1 < picture.width; x += 2) {
            const auto across = [&](int row) {
                return picture(x - 1, row).g - 2 * picture(x, row).g + picture(x + 1, row).g;
            };
            responses.push_back(std::int16_t(std::abs(across(y - 1) - 2 * across(y) + across(y + 1))));
        }
    }
    if (responses.empty()) return kLeastNoise;
    const auto median = responses.begin() + std::ssize(responses) / 2;
    std::nth_element(responses.begin(), median, responses.end());
    return std::max(float(*median) / kMedianOfUnitNoise, kLeastNoise);
}

Image<Rgb> deblur(const Device& device, ImageView<const Rgb> picture, const PointSpread& spread, float noise) {
    const TraceScope scope(device, "deblur");
    const Size size{fast_fourier_length(picture.width + std::max(2 * spread.width(), kLeastMargin)),
                    fast_fourier_length(picture.height + std::max(2 * spread.height(), kLeastMargin))};
    const auto fourier = make_fourier(device, size);
    const Image<float> weights = to_device(device, spread.view());
    Image<Complex> transfer(device, size), canvas(device, size), filtered(device, size), last(device, size);
    for_each_pixel(device, size, PlaceSpread{weights, transfer});
    fourier->forward(transfer);

    const float ratio = std::max(noise, kLeastNoise) / kUsualStep;
    const auto filter = [&](bool blur_again) {
        copy(device, canvas, filtered.view());
        fourier->forward(filtered);
        for_each_pixel(device, size, ApplyWiener{transfer, ratio * ratio, blur_again, filtered});
        fourier->inverse(filtered);
    };

    Image<Rgb> result = to_device(device, picture);
    for (const ChannelPair channels : {ChannelPair::red_and_green, ChannelPair::blue}) {
        for_each_pixel(device, size, PlacePicture{result, channels, canvas});
        for (int round = 0; round < kMarginRounds; ++round) {
            filter(/*blur_again=*/true);
            const float momentum = float(round) / float(round + 3);
            for_each_pixel(device, size, UpdateMargin{picture.size(), momentum, filtered, last, canvas});
        }
        filter(/*blur_again=*/false);
        for_each_pixel(device, picture.size(), TakePicture{filtered, channels, result});
    }
    return to_host(device, result.view());
}

}  // namespace midview
