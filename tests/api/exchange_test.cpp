#include <vector>

#include "tests/api/footage.hpp"

namespace midview {
namespace {

constexpr std::uint8_t kUntouched = 77;
constexpr int kPadding = 12;

/// Rows of bytes with padding after each. `channels` spells a pixel, as in "bgra"; y is grey.
Image<std::uint8_t> spelled(const Image<Rgb>& image, std::string_view channels) {
    const int bytes = int(channels.size());
    return make_image({image.width() * bytes + kPadding, image.height()}, [&](int x, int y) -> std::uint8_t {
        if (x / bytes >= image.width()) return kUntouched;
        const Rgb pixel = image(x / bytes, y);
        const std::uint8_t levels[] = {pixel.r, pixel.g, pixel.b, 255, luma(opaque(pixel))};
        return levels[std::string_view("rgbay").find(channels[x % bytes])];
    });
}

Image<Rgb> in_grey(const Image<Rgb>& image) {
    return make_image(image.size(), [&](int x, int y) {
        const Grey level = luma(opaque(image(x, y)));
        return Rgb{level, level, level};
    });
}

class LibraryImages : public OnEachDevice {
protected:
    std::vector<Location> locations() const {
        return device.is_cuda() ? std::vector{Location::host, Location::cuda} : std::vector{Location::host};
    }

    template <class T>
    Image<T> put(const Image<T>& image, Location location) const {
        return clone(device, image.view(), location == Location::cuda ? Memory::gpu : Memory::host);
    }

    template <class Description>
    Description described(Image<std::uint8_t>& rows, PixelFormat format, Location location) const {
        return {rows.data(), kFootage.width, kFootage.height, format, rows.width(), location, device.stream()};
    }
};
ON_EACH_DEVICE(LibraryImages);

TEST_P(LibraryImages, HaveAnyFormatStrideAndLocation) {
    Engine engine = quiet_engine(device);
    engine.set("preset", "fast");
    for (const auto& [format, channels] : {std::pair{PixelFormat::rgb8, "rgb"},
                                           {PixelFormat::bgr8, "bgr"},
                                           {PixelFormat::rgba8, "rgba"},
                                           {PixelFormat::bgra8, "bgra"},
                                           {PixelFormat::grey8, "y"}}) {
        const auto eye = [grey = format == PixelFormat::grey8](float position) {
            return grey ? in_grey(true_view(position)) : true_view(position);
        };
        engine.submit(input(eye(0)), input(eye(1)));
        const Image<std::uint8_t> expected = spelled(view_of(engine), channels);
        for (const Location location : locations()) {
            auto left = put(spelled(eye(0), channels), location), right = put(spelled(eye(1), channels), location);
            engine.submit(described<InputImage>(left, format, location),
                          described<InputImage>(right, format, location));
            auto view = put(make_image(expected.size(), [](int, int) { return kUntouched; }), location);
            engine.read_view(described<OutputImage>(view, format, location));
            EXPECT_TRUE(same_pixels(to_host(device, view.view()), expected)) << channels << " at " << int(location);
        }
    }
}

TEST_P(LibraryImages, TakeDisparityWithAStride) {
    Engine engine = quiet_engine(device);
    submit_footage(engine);
    const Image<float> plain = disparity_of(engine);
    const Size padded{kFootage.width + kPadding, kFootage.height};
    const auto expected = make_image(padded, [&](int x, int y) { return x < kFootage.width ? plain(x, y) : -1.0f; });
    for (const Location location : locations()) {
        Image<float> map = put(make_image(padded, [](int, int) { return -1.0f; }), location);
        engine.read_disparity(
            {map.data(), kFootage.width, kFootage.height, 4 * padded.width, location, device.stream()});
        EXPECT_TRUE(same_pixels(to_host(device, map.view()), expected));
    }
}

TEST_P(LibraryImages, MayBeReusedAsSoonAsTheyAreSubmitted) {
    Engine engine = quiet_engine(device);
    submit_footage(engine);
    const Image<Rgb> expected = view_of(engine);
    for (const Location location : locations()) {
        const Device& owner = location == Location::cuda ? device : Device::cpu();
        const Image<std::uint8_t> filmed[] = {put(spelled(true_view(0), "rgb"), location),
                                              put(spelled(true_view(1), "rgb"), location)};
        Image<std::uint8_t> left(owner, filmed[0].size()), right(owner, filmed[0].size());
        // The caller's stream is kept busy, so that an engine which did not wait for it would read too soon.
        Image<std::uint8_t> ballast(owner, owner.is_cuda() ? Size{8192, 8192} : Size{1, 1});
        for (int pass = 0; pass < 200; ++pass) fill_bytes(owner, ballast, 0);
        copy(owner, filmed[0], left.view());
        copy(owner, filmed[1], right.view());
        engine.submit(described<InputImage>(left, PixelFormat::rgb8, location),
                      described<InputImage>(right, PixelFormat::rgb8, location));
        fill_bytes(owner, left, 0);
        fill_bytes(owner, right, 0);
        EXPECT_TRUE(same_pixels(view_of(engine), expected));
    }
}

TEST_P(LibraryImages, AreRefusedWhenDescribedWrongly) {
    Engine engine = quiet_engine(device);
    submit_footage(engine);
    Image<Rgb> view(kFootage);
    const auto [width, height] = kFootage;
    const auto refused = [&](const OutputImage& image, std::string_view words) {
        return fails([&] { engine.read_view(image); }, words);
    };
    EXPECT_TRUE(refused({nullptr, width, height}, "null"));
    EXPECT_TRUE(refused({view.data(), width, height - 1}, "192x108"));
    EXPECT_TRUE(refused({view.data(), width, height, PixelFormat::rgb8, width}, "stride"));
    EXPECT_TRUE(refused({view.data(), width, height, PixelFormat(99)}, "format"));
    EXPECT_TRUE(refused({view.data(), width, height, PixelFormat::rgb8, 0, Location::cuda},
                        device.is_cuda() ? "Location::host" : "does not compute with CUDA"));
    if (!device.is_cuda()) return;
    Image<Rgb> on_card(device, kFootage);
    EXPECT_TRUE(refused({on_card.data(), width, height}, "Location::cuda"));
}

}  // namespace
}  // namespace midview
