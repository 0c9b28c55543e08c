#include <tiffio.h>
#include <opencv2/core.hpp>

#include <cstring>

#include "media/formats/still/codecs.hpp"
#include "tests/media/formats/still/fixture.hpp"

namespace midview {
namespace {

struct Flavour {
    const char* mode = "w";
    int photometric = PHOTOMETRIC_RGB;
    int compression = COMPRESSION_NONE;
    int format = SAMPLEFORMAT_UINT;
    int packed_bits = 0;  ///< If this is set, 16-bit samples are stored in that many bits.
    bool tiled = false;
    bool planar = false;
    int orientation = 1;
    std::optional<std::uint16_t> extra_sample = {};
};

class Tiff : public Stills {
protected:
    static cv::Mat samples_of(const Image<Rgb>& picture, int depth = CV_8U, double white = 255) {
        cv::Mat samples;
        cv::Mat(picture.height(), picture.width(), CV_8UC3, const_cast<Rgb*>(picture.data()))
            .convertTo(samples, depth, white / 255);
        return samples;
    }

    static std::string bytes_of(const cv::Mat& block, int packed_bits) {
        std::string bytes;
        for (int y = 0; y < block.rows; ++y) {
            if (packed_bits == 0) bytes += as_text(block.ptr(y), block.cols * block.elemSize());
            for (int bit = 0; bit < block.cols * block.channels() * packed_bits; ++bit) {
                if (bit % 8 == 0) bytes += '\0';
                bytes.back() |= char((block.ptr<std::uint16_t>(y)[bit / packed_bits] >> (15 - bit % packed_bits) & 1)
                                     << (7 - bit % 8));
            }
        }
        return bytes;
    }

    /// Writes tiles of 48x32 or strips of 32 rows, so that the last ones reach past the picture.
    std::string written(const cv::Mat& samples, const Flavour& flavour) const {
        const auto tiff = own<TIFFClose>(TIFFOpen((folder / "a.tif").c_str(), flavour.mode));
        const auto set = [&](int tag, auto... values) { EXPECT_TRUE(TIFFSetField(tiff.get(), tag, values...)) << tag; };
        set(TIFFTAG_IMAGEWIDTH, samples.cols);
        set(TIFFTAG_IMAGELENGTH, samples.rows);
        set(TIFFTAG_SAMPLESPERPIXEL, samples.channels());
        set(TIFFTAG_BITSPERSAMPLE, flavour.packed_bits ? flavour.packed_bits : 8 * int(samples.elemSize1()));
        set(TIFFTAG_SAMPLEFORMAT, flavour.format);
        set(TIFFTAG_PHOTOMETRIC, flavour.photometric);
        set(TIFFTAG_COMPRESSION, flavour.compression);
        set(TIFFTAG_ORIENTATION, flavour.orientation);
        set(TIFFTAG_PLANARCONFIG, flavour.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
        set(flavour.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, 32);
        if (flavour.tiled) set(TIFFTAG_TILEWIDTH, 48);
        if (flavour.extra_sample) set(TIFFTAG_EXTRASAMPLES, 1, &*flavour.extra_sample);
        if (flavour.compression == COMPRESSION_JPEG) set(TIFFTAG_JPEGQUALITY, 98);
        if (flavour.photometric == PHOTOMETRIC_YCBCR) set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        std::uint16_t ramp[256], none[256] = {};
        for (int level = 0; level < 256; ++level) ramp[level] = std::uint16_t(level * 257);
        if (flavour.photometric == PHOTOMETRIC_PALETTE) set(TIFFTAG_COLORMAP, ramp, none, none);

        std::vector<cv::Mat> planes = {samples};
        if (flavour.planar) cv::split(samples, planes);
        const int width = flavour.tiled ? 48 : samples.cols;
        std::uint32_t index = 0;
        for (cv::Mat& plane : planes) {
            cv::Mat padded(plane.rows + 32, plane.cols + 48, plane.type());
            std::memset(padded.data, 0, padded.total() * padded.elemSize());
            plane.copyTo(padded(cv::Rect({}, plane.size())));
            for (int y = 0; y < samples.rows; y += 32) {
                for (int x = 0; x < samples.cols; x += width) {
                    const int rows = flavour.tiled ? 32 : std::min(32, samples.rows - y);
                    std::string bytes = bytes_of(padded(cv::Rect(x, y, width, rows)), flavour.packed_bits);
                    const auto write = flavour.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
                    EXPECT_GT(write(tiff.get(), index++, bytes.data(), std::ssize(bytes)), 0);
                }
            }
        }
        return folder / "a.tif";
    }
};

TEST_F(Tiff, EveryArrangementOfEveryTypeOfSample) {
    const std::pair<cv::Mat, Flavour> types[] = {{samples_of(left), {}},
                                                 {samples_of(left, CV_16U, 65535), {}},
                                                 {samples_of(left, CV_16U, 65535), {.packed_bits = 10}},
                                                 {samples_of(left, CV_16U, 65535), {.packed_bits = 12}},
                                                 {samples_of(left, CV_16S, 32767), {.format = SAMPLEFORMAT_INT}},
                                                 {samples_of(left, CV_16S, 4095), {.format = SAMPLEFORMAT_INT}},
                                                 {samples_of(left, CV_32S, 2147483000), {.format = SAMPLEFORMAT_INT}},
                                                 {samples_of(left, CV_32S, 4095), {}},
                                                 {samples_of(left, CV_16F, 1), {.format = SAMPLEFORMAT_IEEEFP}},
                                                 {samples_of(left, CV_32F, 1), {.format = SAMPLEFORMAT_IEEEFP}},
                                                 {samples_of(left, CV_32F, 255), {.format = SAMPLEFORMAT_IEEEFP}},
                                                 {samples_of(left, CV_64F, 1), {.format = SAMPLEFORMAT_IEEEFP}}};
    for (auto [samples, flavour] : types) {
        for (int variant = 0; variant < 8; ++variant) {
            SCOPED_TRACE(fmt::format("type {}, {} bits, variant {}", samples.type(), flavour.packed_bits, variant));
            flavour.tiled = variant & 1;
            flavour.planar = variant & 2;
            flavour.mode = variant & 4 ? "w8b" : "wl";  // BigTIFF in big-endian order, or classic in little-endian.
            expect_picture(written(samples, flavour), left, 50);
        }
    }
}

TEST_F(Tiff, UnsignedSamplesOf32Bits) {
    const cv::Mat samples(4, 4, CV_32SC3, cv::Scalar(int(0xc0c0c0c0), 0x40404040, -1));
    expect_picture(written(samples, {}), plain_picture({4, 4}, {0xc0, 0x40, 0xff}), 60);
}

TEST_F(Tiff, SamplesOf24Bits) {
    // Each file is written with three channels of 8 bits, and its header is then changed to say one of 24.
    for (const auto& [format, quarter] : {std::pair{SAMPLEFORMAT_UINT, 0x40}, {SAMPLEFORMAT_IEEEFP, 61}}) {
        const cv::Mat bytes(4, 4, CV_8UC3, cv::Scalar(0, 0, quarter));
        std::string file = read_file(written(bytes, {.mode = "wl", .photometric = PHOTOMETRIC_MINISBLACK}));
        for (const auto& [tag, value] :
             {std::pair{TIFFTAG_BITSPERSAMPLE, 24}, {TIFFTAG_SAMPLESPERPIXEL, 1}, {TIFFTAG_SAMPLEFORMAT, format}}) {
            file.replace(file.find(little_endian(tag, 2) + "\3\0"s) + 4, 8,
                         little_endian(1, 4) + little_endian(value, 4));
        }
        expect_picture(saved("b.tif", file), plain_picture({4, 4}, {64, 64, 64}), 60);
    }
}

TEST_F(Tiff, EveryCompression) {
    for (const int method : {COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS, COMPRESSION_JPEG}) {
        expect_picture(written(samples_of(left), {.compression = method}), left, 45);
    }
    for (const bool tiled : {false, true}) {
        const Flavour subsampled{.photometric = PHOTOMETRIC_YCBCR, .compression = COMPRESSION_JPEG, .tiled = tiled};
        expect_picture(written(samples_of(left), subsampled), left, 30);
    }
}

TEST_F(Tiff, EveryColourModel) {
    const auto expect_colour = [&](int type, const cv::Scalar& stored, const Flavour& flavour, Rgb colour) {
        SCOPED_TRACE(flavour.photometric);
        expect_picture(written(cv::Mat(4, 5, type, stored), flavour), plain_picture({5, 4}, colour), 42);
    };
    expect_colour(CV_8UC1, {55}, {.photometric = PHOTOMETRIC_MINISWHITE}, {200, 200, 200});
    expect_colour(CV_16UC1, {0xffff}, {.photometric = PHOTOMETRIC_MINISBLACK, .packed_bits = 1}, {255, 255, 255});
    expect_colour(CV_8UC1, {77}, {.photometric = PHOTOMETRIC_PALETTE}, {77, 0, 0});
    const Flavour small_palette{
        .photometric = PHOTOMETRIC_PALETTE, .packed_bits = 4, .extra_sample = EXTRASAMPLE_UNASSALPHA};
    expect_colour(CV_16UC2, {0xffff, 0x5555}, small_palette, {5, 0, 0});
    expect_colour(CV_8UC4, {255, 0, 55, 51}, {.photometric = PHOTOMETRIC_SEPARATED}, {0, 204, 160});
    // Under D50, sRGB's (50, 100, 200) has L* = 43.1, a* = 10.7 and b* = -57.6.
    expect_colour(CV_8UC3, {110, 11, 256 - 58}, {.photometric = PHOTOMETRIC_CIELAB}, {50, 100, 200});
    expect_colour(CV_8UC4, {50, 100, 200, 51}, {.extra_sample = EXTRASAMPLE_UNASSALPHA}, {10, 20, 40});
    expect_colour(CV_8UC4, {10, 20, 40, 51}, {.extra_sample = EXTRASAMPLE_ASSOCALPHA}, {10, 20, 40});
    expect_colour(CV_8UC4, {50, 100, 200, 51}, {.extra_sample = EXTRASAMPLE_UNSPECIFIED}, {50, 100, 200});
}

TEST_F(Tiff, EveryOrientation) {
    for (int code = 1; code <= 8; ++code) {
        SCOPED_TRACE(code);
        const cv::Mat samples = samples_of(stored_as(code, left));
        expect_picture(written(samples, {.orientation = code}), left, 60);
        const Flavour converted{.photometric = PHOTOMETRIC_YCBCR, .compression = COMPRESSION_JPEG, .orientation = code};
        expect_picture(written(samples, converted), left, 30);
    }
}

TEST_F(Tiff, WhatIsUnsupportedIsNotCalledDamaged) {
    const auto unsupported = AllOf(HasSubstr("not supported"), Not(HasSubstr("damaged")));
    const cv::Mat grey(4, 4, CV_16UC1, cv::Scalar(9));
    EXPECT_THAT(refusal(written(grey, {.photometric = PHOTOMETRIC_CFA})), unsupported);
    EXPECT_THAT(refusal(written(grey, {.photometric = PHOTOMETRIC_MINISBLACK, .format = SAMPLEFORMAT_COMPLEXINT})),
                unsupported);
    std::string bytes = read_file(written(samples_of(left), {.mode = "wl"}));
    bytes.replace(bytes.rfind("\3\1\3\0\1\0\0\0"s) + 8, 2, little_endian(34712, 2));  // JPEG 2000.
    EXPECT_THAT(refusal(saved("b.tif", bytes)), unsupported);
}

}  // namespace
}  // namespace midview
