// WebP through libwebp.
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>
#include <opencv2/imgproc.hpp>

#include "core/log.hpp"
#include "media/formats/still/codecs.hpp"

namespace midview {
namespace {

std::string_view chunk(const WebPDemuxer* demuxer, const char* name) {
    WebPChunkIterator found{};
    const auto releaser = own<WebPDemuxReleaseChunkIterator>(&found);
    return WebPDemuxGetChunk(demuxer, name, 1, &found) ? as_text(found.chunk.bytes, found.chunk.size) : "";
}

}  // namespace

StoredPicture decode_webp(const StillFile& file) {
    const WebPData data{as_bytes(file.bytes), file.bytes.size()};
    int width = 0, height = 0;
    if (WebPGetInfo(data.bytes, data.size, &width, &height)) file.require_size(width, height);
    if (Bytes{file.bytes, false}.number(4, 4) + 8 > data.size) throw file.truncated();

    // The decoder of animations also reads stills, and gives both their metadata.
    WebPAnimDecoder* const opened = width > 0 ? WebPAnimDecoderNew(&data, nullptr) : nullptr;
    if (!opened) throw file.damaged("its header is not that of a WebP file");
    const auto decoder = own<WebPAnimDecoderDelete>(opened);
    WebPAnimInfo info;
    std::uint8_t* pixels = nullptr;
    int time = 0;
    if (!WebPAnimDecoderGetInfo(opened, &info) || !WebPAnimDecoderGetNext(opened, &pixels, &time)) {
        throw file.damaged("its pixels cannot be decoded");
    }
    if (info.frame_count > 1) notice("{} is animated, and only its first frame is read", file.path);

    StoredPicture picture;
    picture.samples = cv::Mat(int(info.canvas_height), int(info.canvas_width), CV_8UC4, pixels).clone();
    const WebPDemuxer* demuxer = WebPAnimDecoderGetDemuxer(opened);
    picture.profile = chunk(demuxer, "ICCP");
    picture.exif = parse_exif(chunk(demuxer, "EXIF"));
    parse_xmp(chunk(demuxer, "XMP "), picture.xmp);
    return picture;
}

std::string encode_webp(const PictureToWrite& picture) {
    cv::Mat rgba = picture.samples;
    if (rgba.channels() < 4) {
        cv::cvtColor(picture.samples, rgba, rgba.channels() == 1 ? cv::COLOR_GRAY2RGBA : cv::COLOR_RGB2RGBA);
    }
    // Lossy WebP always halves the resolution of colour.
    std::uint8_t* coded = nullptr;
    const std::size_t size =
        picture.full_chroma
            ? WebPEncodeLosslessRGBA(rgba.data, rgba.cols, rgba.rows, int(rgba.step), &coded)
            : WebPEncodeRGBA(rgba.data, rgba.cols, rgba.rows, int(rgba.step), float(picture.quality), &coded);
    if (size == 0) throw picture.refused(fmt::format("WebP holds at most {} pixels a side", WEBP_MAX_DIMENSION));
    const auto coded_owner = own<WebPFree>(coded);

    const WebPData bitstream{coded, size};
    const auto mux = own<WebPMuxDelete>(WebPMuxCreate(&bitstream, false));
    const auto check = [&](WebPMuxError status) {
        if (status != WEBP_MUX_OK) throw picture.refused("its metadata does not fit");
    };
    for (const auto& [name, bytes] :
         {std::pair{"ICCP", picture.profile}, {"EXIF", exif_block(picture.exif)}, {"XMP ", picture.xmp}}) {
        const WebPData payload{as_bytes(bytes), bytes.size()};
        if (!bytes.empty()) check(WebPMuxSetChunk(mux.get(), name, &payload, true));
    }
    WebPData assembled{};
    const auto clearer = own<WebPDataClear>(&assembled);
    check(WebPMuxAssemble(mux.get(), &assembled));
    return std::string(as_text(assembled.bytes, assembled.size));
}

}  // namespace midview
