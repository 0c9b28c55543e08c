#include "media/formats/still/converter.hpp"

#include <lcms2.h>
#include <opencv2/imgproc.hpp>
extern "C" {
#include <libavutil/pixfmt.h>
}

#include <algorithm>
#include <bit>

#include "core/log.hpp"
#include "media/formats/colour_conversion.hpp"

namespace midview {
namespace {

using Model = StoredPicture::Model;
using Profile = std::unique_ptr<void, Release<cmsCloseProfile>>;

/// Returns null unless `bytes` are a profile for samples of that model.
Profile open_profile(const std::string& bytes, Model model) {
    constexpr cmsColorSpaceSignature kSpaces[] = {cmsSigGrayData, cmsSigRgbData, cmsSigCmykData, cmsSigLabData};
    Profile profile(bytes.empty() ? nullptr : cmsOpenProfileFromMem(bytes.data(), cmsUInt32Number(bytes.size())));
    return profile && cmsGetColorSpace(profile.get()) == kSpaces[int(model)] ? std::move(profile) : nullptr;
}

Profile rgb_profile_or_srgb(const std::string& bytes) {
    Profile profile = open_profile(bytes, Model::rgb);
    return profile ? std::move(profile) : own<cmsCloseProfile>(cmsCreate_sRGBProfile());
}

/// Converts samples of 8 or 16 bits to 8-bit RGB. Returns an empty matrix if a profile lacks the tables for that.
cv::Mat transformed(const cv::Mat& samples, const Profile& from, const Profile& to) {
    const auto format = cmsFormatterForColorspaceOfProfile(from.get(), cmsUInt32Number(samples.elemSize1()), false);
    // Little CMS would resample 16-bit RGB on a grid, which is too coarse for the shadows of linear light.
    const int flags = cmsFLAGS_BLACKPOINTCOMPENSATION | (samples.type() == CV_16UC3 ? cmsFLAGS_NOOPTIMIZE : 0);
    const std::unique_ptr<void, Release<cmsDeleteTransform>> transform(
        cmsCreateTransform(from.get(), format, to.get(), TYPE_RGB_8, INTENT_RELATIVE_COLORIMETRIC, flags));
    if (!transform) return {};
    cv::Mat rgb(samples.size(), CV_8UC3);
    for (int y = 0; y < rgb.rows; ++y) cmsDoTransform(transform.get(), samples.ptr(y), rgb.ptr(y), rgb.cols);
    return rgb;
}

/// Returns whether two RGB profiles differ by no more than rounding, as the many profiles of sRGB do.
bool same_colours(const Profile& a, const Profile& b) {
    constexpr int kLevels = 6;
    cv::Mat_<cv::Vec3b> cube(1, kLevels * kLevels * kLevels);
    for (int index = 0; index < cube.cols; ++index) {
        cube(index) = cv::Vec3i(index % kLevels, index / kLevels % kLevels, index / kLevels / kLevels) * 51;
    }
    const cv::Mat result = transformed(cube, a, b);
    return !result.empty() && cv::norm(cube, result, cv::NORM_L1) < cube.cols;
}

/// Returns whether the pipeline can work in an RGB profile's space. Linear light needs more than 8 bits.
bool suits_eight_bits(const Profile& profile) {
    const Profile srgb = rgb_profile_or_srgb({});
    const cv::Mat middle_grey(1, 1, CV_8UC3, cv::Scalar::all(128)), shown = transformed(middle_grey, profile, srgb);
    return !shown.empty() && cv::norm(shown, middle_grey, cv::NORM_INF) < 32 &&
           !transformed(middle_grey, srgb, profile).empty();
}

/// Returns how many bits of its 16-bit words a picture uses: 8, 10, 12, 14 or 16.
int used_bits(const cv::Mat& words) {
    unsigned any = 0;
    bool widened_bytes = true;
    for (int y = 0; y < words.rows; ++y) {
        for (const std::uint16_t word : std::span(words.ptr<std::uint16_t>(y), words.cols * words.channels())) {
            any |= word;
            widened_bytes &= word >> 8 == (word & 0xff);
        }
    }
    const int width = int(std::bit_width(any)), zeros = std::countr_zero(any);
    // A picture is merely dark if its samples were widened from 8 bits, or shifted up towards the top of the word.
    const bool shifted_up = zeros >= 8 || (zeros >= 2 && width - zeros > 8);
    return any != 0 && (widened_bytes || shifted_up) ? 16 : std::max(round_up(width, 2), 8);
}

/// Cameras that write raw words add neither alpha nor a profile.
bool may_use_low_bits(const StoredPicture& picture) {
    return picture.raw_words && picture.profile.empty() &&
           (picture.model == Model::grey || picture.model == Model::rgb) &&
           picture.samples.channels() == picture.colour_channels();
}

cv::Mat in_bytes(const cv::Mat& samples) {
    if (samples.depth() == CV_8U) return samples;
    cv::Mat bytes;
    samples.convertTo(bytes, CV_8U, 1.0 / 257);
    return bytes;
}

cv::Mat channels_of(const cv::Mat& samples, std::initializer_list<int> chosen) {
    cv::Mat result(samples.size(), CV_MAKETYPE(samples.depth(), int(chosen.size())));
    std::vector<int> moves;
    for (const int channel : chosen) moves.insert(moves.end(), {channel, int(moves.size() / 2)});
    cv::mixChannels(&samples, 1, &result, 1, moves.data(), chosen.size());
    return result;
}

cv::Mat tone_mapped(const cv::Mat& rgb, Transfer transfer) {
    Raster coded;
    coded.yuv = YuvCoding{.transfer = transfer};
    ToneMapCache cache;
    const ToneMap& map = *cache.for_raster(Device::cpu(), coded);
    cv::Mat_<cv::Vec3w> levels;
    rgb.convertTo(levels, CV_16U, (ToneMap::kInputLevels - 1.0) / (rgb.depth() == CV_8U ? 255 : 65535));
    cv::Mat result(rgb.size(), CV_8UC3);
    std::transform(levels.begin(), levels.end(), result.ptr<Rgb>(),
                   [&](const cv::Vec3w& level) { return without_alpha(map(level[0], level[1], level[2])); });
    return result;
}

/// Converts the picture's colour channels, given as `colours`, to 8-bit RGB in the space of the profile `target`.
/// Returns an empty matrix if the picture's own profile, `source`, is of no use.
cv::Mat to_rgb(cv::Mat colours, const StoredPicture& picture, const std::string& source, const std::string& target) {
    Profile from = picture.model == Model::lab ? own<cmsCloseProfile>(cmsCreateLab4Profile(nullptr))
                                               : open_profile(source, picture.model);
    if (from && picture.model != Model::rgb) return transformed(colours, from, rgb_profile_or_srgb(target));

    if (picture.model == Model::grey) colours = channels_of(colours, {0, 0, 0});
    if (picture.model == Model::cmyk) {
        const cv::Mat paper = ~in_bytes(colours);
        colours = channels_of(paper, {0, 1, 2}).mul(channels_of(paper, {3, 3, 3}), 1.0 / 255);
    }
    if (picture.transfer != Transfer::standard) colours = tone_mapped(colours, picture.transfer);
    if (source == target) return in_bytes(colours);
    if (!source.empty() && !open_profile(source, Model::rgb)) return {};
    from = rgb_profile_or_srgb(source);
    const Profile to = rgb_profile_or_srgb(target);
    return same_colours(from, to) ? in_bytes(colours) : transformed(colours, from, to);
}

std::string display_p3_profile() {
    const cmsCIExyY d65 = {0.3127, 0.3290, 1};
    const cmsCIExyYTRIPLE primaries = {{0.680, 0.320, 1}, {0.265, 0.690, 1}, {0.150, 0.060, 1}};
    const Profile srgb = rgb_profile_or_srgb({});
    auto* const curve = static_cast<cmsToneCurve*>(cmsReadTag(srgb.get(), cmsSigRedTRCTag));
    cmsToneCurve* const curves[] = {curve, curve, curve};
    const Profile profile = own<cmsCloseProfile>(cmsCreateRGBProfile(&d65, &primaries, curves));
    cmsUInt32Number size = 0;
    cmsSaveProfileToMem(profile.get(), nullptr, &size);
    std::string bytes(size, '\0');
    if (!cmsSaveProfileToMem(profile.get(), bytes.data(), &size)) throw std::bad_alloc();
    return bytes;
}

}  // namespace

void StoredPicture::set_colour_codes(int primaries, int transfer_characteristics) {
    if (!profile.empty()) return;
    if (primaries == AVCOL_PRI_BT2020) transfer = Transfer::wide_gamut;
    if (transfer_characteristics == AVCOL_TRC_SMPTE2084) transfer = Transfer::pq;
    if (transfer_characteristics == AVCOL_TRC_ARIB_STD_B67) transfer = Transfer::hlg;
    if (primaries == AVCOL_PRI_SMPTE432 && transfer == Transfer::standard) profile = display_p3_profile();
}

void StillConverter::examine(const std::string& path, const StoredPicture& picture) {
    if (!profile_) {
        const Profile own_space = keep_profile_ ? open_profile(picture.profile, Model::rgb) : nullptr;
        profile_ = own_space && suits_eight_bits(own_space) ? picture.profile : "";
    }
    if (stated_bits_ == 0 && detected_bits_ < 16 && may_use_low_bits(picture)) {
        detected_bits_ = std::max(detected_bits_, used_bits(picture.samples));
    }
    const bool hdr = picture.transfer == Transfer::pq || picture.transfer == Transfer::hlg;
    if (hdr && !std::exchange(reported_hdr_, true)) notice("{} is HDR; it is tone-mapped to standard range", path);
}

Image<Rgb> StillConverter::convert(const std::string& path, const StoredPicture& picture) {
    examine(path, picture);
    const int channels = picture.colour_channels();
    const bool has_alpha = picture.samples.channels() > channels;
    cv::Mat colours = !has_alpha      ? picture.samples
                      : channels == 1 ? channels_of(picture.samples, {0})
                      : channels == 3 ? channels_of(picture.samples, {0, 1, 2})
                                      : channels_of(picture.samples, {0, 1, 2, 3});

    const int bits = stated_bits_ > 0 && picture.raw_words ? stated_bits_
                     : may_use_low_bits(picture)           ? detected_bits_
                                                           : 16;
    if (bits < 16) colours = cv::Mat(colours * (65535.0 / ((1 << bits) - 1)));
    if (stated_bits_ == 0 && may_use_low_bits(picture) && std::exchange(reported_bits_, bits) != bits) {
        notice("{} is taken to use {} of the 16 bits of its samples; --sample-bits overrides that", path, bits);
    }

    cv::Mat rgb = to_rgb(colours, picture, picture.profile, profile());
    if (rgb.empty()) {
        if (!std::exchange(reported_profile_, true)) warn("the colour profile of {} is unusable, and is ignored", path);
        rgb = to_rgb(colours, picture, {}, profile());
    }

    if (has_alpha) {
        const cv::Mat alpha = in_bytes(channels_of(picture.samples, {channels, channels, channels}));
        const bool opaque = cv::checkRange(alpha, true, nullptr, 255, 256);
        if (!opaque && !picture.premultiplied) cv::multiply(rgb, alpha, rgb, 1.0 / 255);
        if (!opaque && !std::exchange(reported_alpha_, true)) notice("the transparent parts of {} become black", path);
    }
    return upright<Rgb>(rgb, picture.exif.orientation);
}

}  // namespace midview
