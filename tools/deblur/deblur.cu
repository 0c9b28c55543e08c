// The DFT treats a picture as periodic, so deconvolution would ring where opposite sides meet. The picture is therefore
// padded with a margin, which is solved for: it becomes what a blurred photograph most likely held there.
//
// The filters are real in the spatial domain, so one complex image carries two colour channels through them.
#include "tools/deblur/deblur.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/error.hpp"
#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "tools/deblur/fourier.hpp"

namespace midview {
namespace {

/// The filter's signal model: the standard deviation of the difference between neighbours in a sharp photograph, in
/// grey levels.
constexpr float kSignalSigma = 16;
/// The noise that quantisation to 8 bits leaves, in grey levels.
constexpr float kMinNoise = 0.3f;
constexpr int kMarginRounds = 24;
constexpr int kMinMargin = 32;

enum class ChannelPair { red_and_green, blue };

/// Copies the PSF with its centre at the origin, wrapped around the canvas.
struct PadPsf {
    ImageView<const float> psf;
    ImageView<Complex> canvas;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int column = (x + psf.width / 2) % canvas.width;
        const int row = (y + psf.height / 2) % canvas.height;
        canvas(x, y) = {psf.contains(column, row) ? psf(column, row) : 0, 0};
    }
};

/// Copies the picture, and fills the margin to its right and below it with a fade from each side to the opposite one.
struct PadPicture {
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

/// Multiplies by the Wiener filter conj(H) / (|H|^2 + noise / signal), where the signal's power falls with the square
/// of frequency. With `blur_again` it multiplies by H as well.
struct ApplyWiener {
    ImageView<const Complex> transfer;
    float noise_ratio;
    bool blur_again;
    ImageView<Complex> spectrum;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr float kTurn = 2 * std::numbers::pi_v<float>;
        const auto width = float(spectrum.width), height = float(spectrum.height);
        const float laplacian = 4 - 2 * cosf(kTurn * float(x) / width) - 2 * cosf(kTurn * float(y) / height);
        const Complex h = transfer(x, y);
        const float power = h.re * h.re + h.im * h.im;
        const float scale = 1 / ((power + noise_ratio * laplacian) * width * height);
        const Complex gain = blur_again ? Complex{power * scale, 0} : Complex{h.re * scale, -h.im * scale};
        const Complex value = spectrum(x, y);
        spectrum(x, y) = {value.re * gain.re - value.im * gain.im, value.re * gain.im + value.im * gain.re};
    }
};

/// Takes one step of gradient descent with momentum: the margin becomes the deblurred picture, blurred again.
struct UpdateMargin {
    Size picture;
    float momentum;
    ImageView<const Complex> reblurred;
    ImageView<Complex> last;
    ImageView<Complex> canvas;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (x < picture.width && y < picture.height) return;
        const Complex now = reblurred(x, y);
        const Complex before = momentum > 0 ? last(x, y) : now;
        canvas(x, y) = {now.re + momentum * (now.re - before.re), now.im + momentum * (now.im - before.im)};
        last(x, y) = now;
    }
};

struct CropPicture {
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

template <class Weight>
PointSpread normalised(Size size, Weight weight) {
    PointSpread psf(size);
    double sum = 0;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) sum += psf(x, y) = float(weight(x, y));
    }
    if (sum == 0) throw Error("the point-spread picture is all black: it must show a point of light");
    std::for_each_n(psf.data(), size.area(), [sum](float& share) { share = float(share / sum); });
    return psf;
}

template <class Profile>
PointSpread radial_psf(double reach, Profile profile) {
    const int radius = int(std::ceil(reach));
    return normalised({2 * radius + 1, 2 * radius + 1},
                      [&](int x, int y) { return profile(std::hypot(x - radius, y - radius)); });
}

}  // namespace

PointSpread gaussian_psf(double sigma) {
    return radial_psf(4 * sigma, [sigma](double r) { return std::exp(-r * r / (2 * sigma * sigma)); });
}

PointSpread disc_psf(double radius) {
    return radial_psf(radius, [radius](double r) { return std::clamp(radius + 0.5 - r, 0.0, 1.0); });
}

PointSpread psf_from_picture(ImageView<const Rgb> picture) {
    return normalised(picture.size(),
                      [&](int x, int y) { return picture(x, y).r + picture(x, y).g + picture(x, y).b; });
}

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
    if (responses.empty()) return kMinNoise;
    const auto median = responses.begin() + std::ssize(responses) / 2;
    std::nth_element(responses.begin(), median, responses.end());
    return std::max(float(*median) / kMedianOfUnitNoise, kMinNoise);
}

Image<Rgb> deblur(const Device& device, ImageView<const Rgb> picture, const PointSpread& psf, float noise) {
    const TraceScope scope(device, "deblur");
    const Size size{fast_fourier_length(picture.width + std::max(2 * psf.width(), kMinMargin)),
                    fast_fourier_length(picture.height + std::max(2 * psf.height(), kMinMargin))};
    const auto fourier = make_fourier(device, size);
    const Image<float> weights = to_device(device, psf.view());
    Image<Complex> transfer(device, size), canvas(device, size), filtered(device, size), last(device, size);
    for_each_pixel(device, size, PadPsf{weights, transfer});
    fourier->forward(transfer);

    const float ratio = std::max(noise, kMinNoise) / kSignalSigma;
    const auto filter = [&](bool blur_again) {
        copy(device, canvas, filtered.view());
        fourier->forward(filtered);
        for_each_pixel(device, size, ApplyWiener{transfer, ratio * ratio, blur_again, filtered});
        fourier->inverse(filtered);
    };

    Image<Rgb> result = to_device(device, picture);
    for (const ChannelPair channels : {ChannelPair::red_and_green, ChannelPair::blue}) {
        for_each_pixel(device, size, PadPicture{result, channels, canvas});
        for (int round = 0; round < kMarginRounds; ++round) {
            filter(/*blur_again=*/true);
            const float momentum = float(round) / float(round + 3);
            for_each_pixel(device, size, UpdateMargin{picture.size(), momentum, filtered, last, canvas});
        }
        filter(/*blur_again=*/false);
        for_each_pixel(device, picture.size(), CropPicture{filtered, channels, result});
    }
    return to_host(device, result.view());
}

}  // namespace midview
