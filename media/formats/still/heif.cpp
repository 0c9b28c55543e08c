// HEIC and AVIF through libheif, which is optional.
#include "media/formats/still/codecs.hpp"

#if MIDVIEW_WITH_LIBHEIF

#include <libheif/heif.h>

#include "core/text.hpp"

namespace midview {
namespace {

/// libheif calls a file invalid also where it only does not know a newer box, so no failure is called damage.
void check(const StillFile& file, const heif_error& status) {
    if (status.code == heif_error_Ok) return;
    if (status.subcode == heif_suberror_End_of_data) throw file.truncated();
    throw Error("cannot read {}: libheif {} cannot decode it ({}); save it as JPEG or PNG", file.path,
                heif_get_version(), trim(status.message, " \n"));
}

void read_tags(const StillFile& file, const heif_image_handle* handle, StoredPicture& picture) {
    picture.profile.resize(heif_image_handle_get_raw_color_profile_size(handle));
    if (!picture.profile.empty()) check(file, heif_image_handle_get_raw_color_profile(handle, picture.profile.data()));
    heif_color_profile_nclx* codes = nullptr;
    if (heif_image_handle_get_nclx_color_profile(handle, &codes).code == heif_error_Ok) {
        const auto owner = own<heif_nclx_color_profile_free>(codes);
        picture.set_colour_codes(codes->color_primaries, codes->transfer_characteristics);
    }

    std::vector<heif_item_id> blocks(heif_image_handle_get_number_of_metadata_blocks(handle, nullptr));
    heif_image_handle_get_list_of_metadata_block_IDs(handle, nullptr, blocks.data(), int(blocks.size()));
    for (const heif_item_id id : blocks) {
        std::string block(heif_image_handle_get_metadata_size(handle, id), '\0');
        check(file, heif_image_handle_get_metadata(handle, id, block.data()));
        const std::string_view type = heif_image_handle_get_metadata_type(handle, id);
        if (type == "mime") parse_xmp(block, picture.xmp);
        // An Exif block starts with the offset of its TIFF header.
        if (type == "Exif") picture.exif = parse_exif(Bytes{block}.part(4 + Bytes{block}.number(0, 4)));
    }
    // In HEIF these only repeat the container's own rotation, which libheif has applied.
    picture.exif.orientation = 1;
    picture.xmp.erase(std::string(kXmpOrientation));
}

}  // namespace

bool has_libheif() {
    return true;
}

StoredPicture decode_heif(const StillFile& file, std::optional<std::uint32_t> item) {
    static const heif_error kStarted = heif_init(nullptr);  // This loads the decoders, where they are plug-ins.
    check(file, kStarted);
    const auto context = own<heif_context_free>(heif_context_alloc());
    check(file,
          heif_context_read_from_memory_without_copy(context.get(), file.bytes.data(), file.bytes.size(), nullptr));
    heif_image_handle* handle = nullptr;
    check(file, item ? heif_context_get_image_handle(context.get(), *item, &handle)
                     : heif_context_get_primary_image_handle(context.get(), &handle));
    const auto handle_owner = own<heif_image_handle_release>(handle);
    file.require_size(heif_image_handle_get_width(handle), heif_image_handle_get_height(handle));
    heif_context_set_maximum_image_size_limit(context.get(), file.bounds.longer_side() + 1);

    const bool deep = heif_image_handle_get_luma_bits_per_pixel(handle) > 8;
    const bool alpha = heif_image_handle_has_alpha_channel(handle);
    const heif_chroma chroma = deep ? (alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE)
                                    : (alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB);
    heif_image* image = nullptr;
    check(file, heif_decode_image(handle, &image, heif_colorspace_RGB, chroma, nullptr));
    const auto image_owner = own<heif_image_release>(image);

    constexpr heif_channel kChannel = heif_channel_interleaved;
    const Size size{heif_image_get_width(image, kChannel), heif_image_get_height(image, kChannel)};
    require_picture_size(file.path, size, file.bounds);
    int stride = 0;
    std::uint8_t* const pixels = heif_image_get_plane(image, kChannel, &stride);
    const cv::Mat decoded(size.height, size.width, CV_MAKETYPE(deep ? CV_16U : CV_8U, 3 + alpha), pixels, stride);
    const int white = (1 << heif_image_get_bits_per_pixel_range(image, kChannel)) - 1;

    StoredPicture picture;
    decoded.convertTo(picture.samples, decoded.depth(), deep ? 65535.0 / white : 1);
    picture.premultiplied = heif_image_handle_is_premultiplied_alpha(handle);
    read_tags(file, handle, picture);
    return picture;
}

}  // namespace midview

#else

bool midview::has_libheif() {
    return false;
}

midview::StoredPicture midview::decode_heif(const StillFile& file, std::optional<std::uint32_t>) {
    throw file.unsupported("HEIF, in a Midview that was built without libheif,");
}

#endif
