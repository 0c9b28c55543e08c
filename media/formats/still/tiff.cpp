// TIFF and BigTIFF through libtiff.
#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/log.hpp"
#include "core/text.hpp"
#include "media/formats/still/tiff_stream.hpp"

namespace midview {
namespace {

using Model = StoredPicture::Model;

/// Returns sample `index` of a row whose samples have fewer than 16 bits and no padding, scaled to 16 bits.
std::uint16_t packed_sample(const std::uint8_t* row, std::size_t index, int bits) {
    unsigned value = 0;
    for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit) {
        value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    }
    return std::uint16_t(value * 65535 / ((1u << bits) - 1));
}

/// Returns sample `index` of a row of 24-bit integers, or of floats with 7 bits of exponent and 16 of fraction.
float three_byte_sample(const std::uint8_t* row, std::size_t index, bool real) {
    const auto word = int(Bytes{as_text(row + 3 * index, 3), false}.number(0, 3));
    if (!real) return float(word);
    return std::ldexp(float((word & 0xffff) | 0x10000), (word >> 16 & 0x7f) - 63 - 16) * (word >> 23 ? -1.0f : 1.0f);
}

/// Returns the OpenCV depth that holds such samples, or -1. Unsigned samples of 32 bits are held as signed ones.
int depth_of(int format, int bits) {
    if (bits == 24 && (format == SAMPLEFORMAT_IEEEFP || format == SAMPLEFORMAT_UINT)) return CV_32F;
    if (format == SAMPLEFORMAT_IEEEFP) return bits == 16 ? CV_16F : bits == 32 ? CV_32F : bits == 64 ? CV_64F : -1;
    if (format == SAMPLEFORMAT_INT) return bits == 8 ? CV_8S : bits == 16 ? CV_16S : bits == 32 ? CV_32S : -1;
    if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) return -1;
    return bits == 8 ? CV_8U : bits <= 16 ? CV_16U : bits == 32 ? CV_32S : -1;
}

class TiffDecoder {
public:
    explicit TiffDecoder(const StillFile& file)
        : file_(file),
          max_block_bytes_((64 << 20) + std::size_t(8) * file.bounds.side * file.bounds.longer_side()),
          stream_(file.bytes, max_block_bytes_),
          tiff_(stream_.get()) {}

    StoredPicture decode() {
        if (!tiff_) fail();
        while (is_thumbnail()) {
            if (!TIFFReadDirectory(tiff_)) throw file_.unsupported("a TIFF that only previews a camera's raw data");
        }
        file_.require_size(wide_number(TIFFTAG_IMAGEWIDTH), wide_number(TIFFTAG_IMAGELENGTH));
        size_ = {int(wide_number(TIFFTAG_IMAGEWIDTH)), int(wide_number(TIFFTAG_IMAGELENGTH))};
        if (const int method = number(TIFFTAG_COMPRESSION); !TIFFIsCODECConfigured(std::uint16_t(method))) {
            throw file_.unsupported(fmt::format("TIFF with compression method {}", method));
        }

        StoredPicture picture = has_direct_colour() ? read_direct_colour() : read_as_rgba();
        picture.profile = stream_.block(TIFFTAG_ICCPROFILE);
        parse_xmp(stream_.block(TIFFTAG_XMLPACKET), picture.xmp);
        const toff_t page = TIFFCurrentDirOffset(tiff_);
        if (!TIFFLastDirectory(tiff_) && TIFFReadDirectory(tiff_) &&
            wide_number(TIFFTAG_IMAGEWIDTH) >= std::uint32_t(size_.width)) {
            notice("{} has several pages, and only the first is read", file_.path);
        }
        if (TIFFCurrentDirOffset(tiff_) == page || TIFFSetSubDirectory(tiff_, page)) picture.exif = stream_.read_exif();
        return picture;
    }

private:
    int number(std::uint32_t tag) const { return stream_.number<std::uint16_t>(tag); }
    std::uint32_t wide_number(std::uint32_t tag) const { return stream_.number<std::uint32_t>(tag); }

    bool is_thumbnail() const { return wide_number(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE; }

    [[noreturn]] void fail() const {
        const std::string cause = lower_case(stream_.error());
        for (const char* word : {"support", "implement", "can not handle"}) {
            if (cause.find(word) == std::string::npos) continue;
            throw file_.unsupported(fmt::format("this kind of TIFF ({})", stream_.error()));
        }
        throw stream_.read_past_end() ? file_.truncated() : file_.damaged(stream_.error());
    }

    /// Returns whether the samples are read as they are. libtiff's own conversion knows few of their sizes and types.
    bool has_direct_colour() const {
        const int kind = number(TIFFTAG_PHOTOMETRIC);
        return kind <= PHOTOMETRIC_PALETTE || kind == PHOTOMETRIC_SEPARATED || kind == PHOTOMETRIC_CIELAB ||
               kind == PHOTOMETRIC_ICCLAB;
    }

    /// Reads Y'CbCr and LogLuv through libtiff's conversion.
    StoredPicture read_as_rgba() const {
        char reason[1024];
        if (!TIFFRGBAImageOK(tiff_, reason)) throw file_.unsupported(fmt::format("this kind of TIFF ({})", reason));
        StoredPicture picture;
        picture.samples.create(size_.height, size_.width, CV_8UC4);
        picture.premultiplied = true;
        // Asking for the file's own orientation leaves the rows as they are stored. libtiff cannot transpose them.
        if (!TIFFReadRGBAImageOriented(tiff_, size_.width, size_.height, picture.samples.ptr<std::uint32_t>(),
                                       number(TIFFTAG_ORIENTATION), true)) {
            fail();
        }
        return picture;
    }

    StoredPicture read_direct_colour() const {
        const int kind = number(TIFFTAG_PHOTOMETRIC), bits = number(TIFFTAG_BITSPERSAMPLE);
        const int format = number(TIFFTAG_SAMPLEFORMAT), depth = depth_of(format, bits);
        const bool palette = kind == PHOTOMETRIC_PALETTE;
        StoredPicture picture;
        picture.model = kind < PHOTOMETRIC_RGB || palette ? Model::grey
                        : kind == PHOTOMETRIC_RGB         ? Model::rgb
                        : kind == PHOTOMETRIC_SEPARATED   ? Model::cmyk
                                                          : Model::lab;
        const int colours = picture.colour_channels(), stored = number(TIFFTAG_SAMPLESPERPIXEL);
        const bool plain = depth == CV_8U || depth == CV_16U;
        if (depth < 0 || stored < colours || (!plain && (picture.model == Model::lab || palette))) {
            throw file_.unsupported(fmt::format("this kind of TIFF, with {} channels of {} bits,", stored, bits));
        }
        std::uint16_t extra_count = 0;
        const std::uint16_t* extras = nullptr;
        TIFFGetField(tiff_, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
        const bool alpha = stored > colours && extra_count > 0 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
        picture.premultiplied = alpha && extras[0] == EXTRASAMPLE_ASSOCALPHA;

        picture.samples.create(size_.height, size_.width, CV_MAKETYPE(depth, colours + alpha));
        read_blocks(picture.samples, stored, bits);
        picture.raw_words = bits == 16 && depth == CV_16U;
        if (palette) look_up_colours(picture, bits);
        if (!plain) convert_to_words(picture, format, bits);

        const int ones = picture.samples.depth() == CV_8U ? 0xff : 0xffff, sign = ones / 2 + 1;
        if (kind == PHOTOMETRIC_MINISWHITE) picture.samples ^= cv::Scalar(ones);
        if (kind == PHOTOMETRIC_CIELAB) picture.samples ^= cv::Scalar(0, sign, sign);
        return picture;
    }

    /// Fills `samples` with the first channels of the `stored` ones, from strips or tiles, in planes or interleaved.
    void read_blocks(cv::Mat& samples, int stored, int bits) const {
        const bool tiled = TIFFIsTiled(tiff_), planar = number(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
        const tmsize_t block_bytes = tiled ? TIFFTileSize(tiff_) : TIFFStripSize(tiff_);
        const tmsize_t row_bytes = tiled ? TIFFTileRowSize(tiff_) : TIFFScanlineSize(tiff_);
        if (block_bytes <= 0 || row_bytes <= 0) fail();
        if (std::size_t(block_bytes) > max_block_bytes_)
            throw file_.unsupported("TIFF with such large strips or tiles");
        const auto block = std::make_unique_for_overwrite<std::uint8_t[]>(block_bytes);
        const auto side = [&](std::uint32_t tag, int most) {
            return int(std::min<std::int64_t>(wide_number(tag), most));
        };
        const Size step = tiled ? Size{side(TIFFTAG_TILEWIDTH, size_.width), side(TIFFTAG_TILELENGTH, size_.height)}
                                : Size{size_.width, side(TIFFTAG_ROWSPERSTRIP, size_.height)};
        if (step.empty()) fail();

        const int kept = planar ? 1 : samples.channels(), interleaved = planar ? 1 : stored;
        const bool real = number(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
        const std::size_t sample_bytes = samples.elemSize1();
        const auto copy_pixel = [&](const std::uint8_t* row, std::size_t first, void* to) {
            if (std::size_t(bits) == 8 * sample_bytes) {
                std::memcpy(to, row + first * sample_bytes, kept * sample_bytes);
            } else if (bits == 24) {
                for (int at = 0; at < kept; ++at)
                    static_cast<float*>(to)[at] = three_byte_sample(row, first + at, real);
            } else {
                for (int at = 0; at < kept; ++at)
                    static_cast<std::uint16_t*>(to)[at] = packed_sample(row, first + at, bits);
            }
        };
        const auto copy_row = [&](const std::uint8_t* row, std::uint8_t* to, std::size_t width) {
            for (std::size_t x = 0; x < width; ++x) copy_pixel(row, x * interleaved, to + x * samples.elemSize());
        };
        const auto planes = std::uint16_t(samples.channels() / kept);
        for (std::uint16_t plane = 0; plane < planes; ++plane) {
            for (int y = 0; y < size_.height; y += step.height) {
                for (int x = 0; x < size_.width; x += step.width) {
                    const int rows = std::min(step.height, size_.height - y);
                    const tmsize_t decoded = tiled ? TIFFReadTile(tiff_, block.get(), x, y, 0, plane)
                                                   : TIFFReadEncodedStrip(tiff_, TIFFComputeStrip(tiff_, y, plane),
                                                                          block.get(), block_bytes);
                    if (decoded < rows * row_bytes) fail();
                    for (int row = 0; row < rows; ++row) {
                        copy_row(block.get() + row * row_bytes, samples.ptr(y + row, x) + plane * sample_bytes,
                                 std::min(step.width, size_.width - x));
                    }
                }
            }
        }
    }

    /// Replaces a picture's first channel, which has been read as grey, by the palette's colours.
    void look_up_colours(StoredPicture& picture, int bits) const {
        const std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
        if (!TIFFGetField(tiff_, TIFFTAG_COLORMAP, &red, &green, &blue)) throw file_.damaged("it has no palette");
        const std::size_t entries = std::size_t(1) << bits;
        // Old programs wrote the colours in 8 bits.
        const auto is_narrow = [&](const std::uint16_t* levels) {
            return *std::max_element(levels, levels + entries) < 256;
        };
        const int gain = is_narrow(red) && is_narrow(green) && is_narrow(blue) ? 257 : 1;

        cv::Mat words;
        picture.samples.convertTo(words, CV_16U, bits == 8 ? 257 : 1);
        const int channels = words.channels();
        cv::Mat_<cv::Vec4w> rgba(words.size());
        const auto* next = words.ptr<std::uint16_t>();
        for (cv::Vec4w& pixel : rgba) {
            const std::size_t index = next[0] >> (16 - bits);
            pixel =
                cv::Vec4i(red[index] * gain, green[index] * gain, blue[index] * gain, channels > 1 ? next[1] : 0xffff);
            next += channels;
        }
        picture.samples = rgba;
        picture.model = Model::rgb;
        picture.raw_words = false;
    }

    /// Converts signed, 32-bit and floating-point samples to 16 bits. White is 1, or the largest integer. Scientific
    /// programs also store a sensor's counts in these types, which are then passed on as raw words.
    static void convert_to_words(StoredPicture& picture, int format, int bits) {
        const bool real = format == SAMPLEFORMAT_IEEEFP, is_signed = format == SAMPLEFORMAT_INT;
        const int channels = picture.samples.channels();
        cv::Mat values;
        picture.samples.reshape(1).convertTo(values, CV_32F);
        cv::patchNaNs(values);
        if (!real && !is_signed) cv::add(values, std::exp2(32), values, values < 0);
        const double white = real ? 1 : std::exp2(bits - is_signed) - 1;
        values = cv::min(cv::max(values, 0), std::max(white, 65535.0));

        constexpr double kBrightestMeanLight = 2;
        const double limit_of_counts = std::min(white / 2, 65536.0);
        picture.raw_words = real ? cv::mean(values)[0] > kBrightestMeanLight
                                 : bits > 8 && cv::norm(values, cv::NORM_INF) < limit_of_counts;
        if (!picture.raw_words) values = cv::min(values, white);
        values.reshape(channels).convertTo(picture.samples, CV_16U, picture.raw_words ? 1 : 65535 / white);
    }

    const StillFile& file_;
    std::size_t max_block_bytes_;
    TiffStream stream_;
    TIFF* tiff_;
    Size size_;
};

}  // namespace

StoredPicture decode_tiff(const StillFile& file) {
    return TiffDecoder(file).decode();
}

std::string encode_tiff(const PictureToWrite& picture) {
    TiffStream stream;
    TIFF* const tiff = stream.get();
    const auto require = [&](bool succeeded) {
        if (!succeeded) throw picture.refused(stream.error());
    };
    const auto set = [&](std::uint32_t tag, auto... values) { require(TIFFSetField(tiff, tag, values...)); };
    require(tiff && stream.start_page(picture.exif));

    const cv::Mat& samples = picture.samples;
    set(TIFFTAG_IMAGEWIDTH, samples.cols);
    set(TIFFTAG_IMAGELENGTH, samples.rows);
    set(TIFFTAG_BITSPERSAMPLE, 8);
    set(TIFFTAG_SAMPLESPERPIXEL, samples.channels());
    set(TIFFTAG_PHOTOMETRIC, samples.channels() == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_COMPRESSION, COMPRESSION_LZW);
    set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
    constexpr std::uint16_t kStraightAlpha = EXTRASAMPLE_UNASSALPHA;
    if (samples.channels() == 4) set(TIFFTAG_EXTRASAMPLES, 1, &kStraightAlpha);
    if (!picture.profile.empty())
        set(TIFFTAG_ICCPROFILE, std::uint32_t(picture.profile.size()), picture.profile.data());
    if (!picture.xmp.empty()) set(TIFFTAG_XMLPACKET, std::uint32_t(picture.xmp.size()), picture.xmp.data());

    cv::Mat row;
    for (int y = 0; y < samples.rows; ++y) {
        samples.row(y).copyTo(row);  // The predictor overwrites the row that it is given.
        require(TIFFWriteScanline(tiff, row.data, y) >= 0);
    }
    require(TIFFFlush(tiff));
    return stream.written();
}

}  // namespace midview
