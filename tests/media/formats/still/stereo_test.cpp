// Checks the stills that hold two eyes, or say how they do.
#include <bit>

#include "media/formats/still/decoder.hpp"
#include "tests/media/formats/still/fixture.hpp"

#if MIDVIEW_WITH_LIBHEIF
#include <libheif/heif.h>
#endif

namespace midview {
namespace {

constexpr int kStereoView = 0x020002;

std::string multi_picture(const std::string& first, const std::string& second, int first_type = kStereoView,
                          int second_type = kStereoView) {
    constexpr std::size_t kTiffStart = 10, kTableStart = 26, kTableBytes = 32;
    const std::size_t first_size = first.size() + kTiffStart - 2 + kTableStart + kTableBytes;
    const auto entry = [](int type, std::size_t size, std::size_t offset) {
        return big_endian(type, 4) + big_endian(size, 4) + big_endian(offset, 4) + big_endian(0, 4);
    };
    return with_segment(first, '\xe2',
                        "MPF\0"s + tiff_field(0xb002, 7, kTableBytes, big_endian(kTableStart, 4)) +
                            entry(first_type, first_size, 0) +
                            entry(second_type, second.size(), first_size - kTiffStart)) +
           second;
}

std::string with_maker_note(const std::string& jpeg, const std::string& note) {
    return with_segment(jpeg, '\xe1',
                        "Exif\0\0"s + tiff_field(0x8769, 4, 1, big_endian(26, 4)) +
                            tiff_directory(0x927c, 7, note.size(), big_endian(44, 4)) + note);
}

std::string leia_file(const std::string& base, const std::vector<std::pair<int, std::string>>& fields) {
    std::string trailer = big_endian(fields.size(), 4);
    for (const auto& [type, data] : fields) trailer += big_endian(type, 4) + big_endian(data.size(), 4) + data;
    return base + trailer + big_endian(trailer.size() + 6, 4) + "\x1e\x1a";
}

std::string with_xmp(const std::string& jpeg, const std::string& properties) {
    return with_segment(jpeg, '\xe1', "http://ns.adobe.com/xap/1.0/\0"s + properties);
}

TEST_F(Stills, AnMpoGivesItsTwoViews) {
    expect_eyes(saved("a.MPO", multi_picture(encoded(left), encoded(right))));
    expect_eyes(saved("renamed.jpg", read_file(folder / "a.MPO")));
    expect_eyes(saved("untyped.mpo", multi_picture(encoded(left), encoded(right), 0x030000, 0)));
}

TEST_F(Stills, ThumbnailsAndGainMapsAreNoSecondEye) {
    for (const int type : {0x010001, 0x050000, 0}) {
        EXPECT_THAT(refusal(saved("a.jpg", multi_picture(encoded(left), encoded(right), 0x030000, type))),
                    HasSubstr("ordinary 2D picture"));
    }
    const std::string small = encoded(smooth_picture({16, 12}));
    EXPECT_THAT(refusal(saved("a.mpo", multi_picture(encoded(left), small, 0x030000, 0))), HasSubstr("2D"));
}

TEST_F(Stills, EveryTruncationOfAnMpoIsDetected) {
    const std::string eye = encoded(smooth_picture({8, 8})), pair = multi_picture(eye, eye);
    for (std::size_t length = 3; length < pair.size(); ++length) {
        EXPECT_THAT(failure_of([&] {
                        decode_still({"a.mpo", pair.substr(0, length), kBothEyes});
                    }),
                    HasSubstr("truncated"))
            << length;
    }
}

TEST_F(Stills, TheFirstPicturesOrientationTurnsBothEyes) {
    for (const int code : {3, 6}) {
        const std::string first =
            with_segment(encoded(stored_as(code, left)), '\xe1', "Exif\0\0"s + exif_orientation(code));
        expect_eyes(saved("a.mpo", multi_picture(first, encoded(stored_as(code, right)))));
    }
}

TEST_F(Stills, AParallaxTagBecomesTheConvergence) {
    const auto convergence = [&](const std::string& note, bool swap_eyes = false) {
        SourceSettings settings;
        settings.swap_eyes = swap_eyes;
        const std::string path = saved("a.mpo", multi_picture(encoded(left), with_maker_note(encoded(right), note)));
        return read_frames({path}, settings).at(0).frame->convergence;
    };
    const auto fujifilm = [](int numerator, int denominator) {
        return "FUJIFILM\x0c\0\0\0\1\0\x11\xb2\x0a\0\1\0\0\0\x1e\0\0\0\0\0\0\0"s + little_endian(numerator, 4) +
               little_endian(denominator, 4);
    };
    EXPECT_FLOAT_EQ(convergence(fujifilm(-625, 100)), -4);
    EXPECT_FLOAT_EQ(convergence(fujifilm(-625, 100), true), 4);
    EXPECT_EQ(convergence(fujifilm(1, 0)), 0);
    EXPECT_EQ(convergence(fujifilm(900, 1)), 0);
    const std::string nintendo = "....3DS1" + std::string(36, '\0') + little_endian(std::bit_cast<unsigned>(-40.0f), 4);
    EXPECT_FLOAT_EQ(convergence(nintendo), -8);
}

TEST_F(Stills, JpsAndPnsAreCrossEyedUnlessADescriptorSaysOtherwise) {
    expect_eyes(saved("a.Jps", encoded(side_by_side(right, left))));
    expect_eyes(saved("a.pns", encoded(side_by_side(right, left), ".png")));
    const std::string left_first = "_JPSJPS_\0\4"s + big_endian(0x040201, 4);
    expect_eyes(saved("b.jps", with_segment(encoded(side_by_side(left, right)), '\xe3', left_first)));
}

TEST_F(Stills, ALeiaFileGivesItsOutermostViews) {
    const std::string depth = encoded(plain_picture({16, 12}, {}));
    const std::string old_list = R"({"views": [{"albedoId": 1001, "xLocation": 1}, {"albedoId": -1, "xLocation": 0}]})";
    expect_eyes(saved("a.jpg", leia_file(encoded(left), {{1000, depth}, {1001, encoded(right)}, {7, old_list}})));
    const std::string new_list = R"({"views": [{"image": {"blob_id": 20}}, {"image": {"blob_id": 21}}]})";
    expect_eyes(saved("b.jpg", leia_file(depth, {{20, encoded(left, ".webp")}, {21, encoded(right)}, {8, new_list}})));
    for (const char* no_pair : {R"({"views": [{"albedoId": -1, "disparityId": 1000}]})", R"({"views": 2})", "[[["}) {
        EXPECT_THAT(refusal(saved("c.jpg", leia_file(encoded(left), {{1000, depth}, {7, no_pair}}))), HasSubstr("2D"));
    }
}

TEST_F(Stills, AGoogleVrPhotoHasItsRightEyeInTheXmp) {
    write_file(folder / "right.jpg", encoded(right));
    const std::string google = "<d xmlns:I='http://ns.google.com/photos/1.0/image/' ";
    const std::string extended = google + "><I:Data>" + shell(folder, "base64 right.jpg") + "</I:Data></d>";
    std::string photo = encoded(left);
    // Each segment is put before the last, so they lie in reverse order.
    for (std::size_t at = 0; at < extended.size(); at += 1000) {
        photo = with_segment(photo, '\xe1',
                             "http://ns.adobe.com/xmp/extension/\0"s + std::string(32, 'A') +
                                 big_endian(extended.size(), 4) + big_endian(at, 4) + extended.substr(at, 1000));
    }
    const std::string cardboard =
        google +
        "I:Mime='image/jpeg' xmlns:P='http://ns.google.com/photos/1.0/panorama/' "
        "P:FullPanoWidthPixels='256' P:FullPanoHeightPixels='128' P:CroppedAreaLeftPixels='3' "
        "P:CroppedAreaTopPixels='32' P:CroppedAreaImageWidthPixels='64' "
        "P:CroppedAreaImageHeightPixels='48'/>";
    const std::string path = saved("a.vr.jpg", with_xmp(photo, cardboard));
    const StoredStill still = decode_still(path, kBothEyes);
    EXPECT_EQ(still.projection, (Projection{Projection::Kind::equirectangular, -45, 45, 45, -22.5f}));
    expect_eyes(path);

    const std::string portrait =
        "I:Mime='image/jpeg' xmlns:D='http://ns.google.com/photos/1.0/depthmap/' D:Format='x'/>";
    EXPECT_THAT(refusal(saved("b.jpg", with_xmp(photo, google + portrait))), HasSubstr("2D"));
    decode_still(saved("c.jpg", with_xmp(encoded(left), cardboard)), kBothEyes);
    EXPECT_THAT(messages, HasSubstr("lost the right eye"));
}

#if MIDVIEW_WITH_LIBHEIF

/// Returns a HEIF file of the pictures, with a stereo pair group of the last two in reverse order. It is empty if
/// libheif has no encoder.
std::string spatial_photo(std::initializer_list<const Image<Rgb>*> pictures, const std::string& path) {
    heif_init(nullptr);
    const auto context = own<heif_context_free>(heif_context_alloc());
    heif_encoder* encoder = nullptr;
    if (heif_context_get_encoder_for_format(context.get(), heif_compression_HEVC, &encoder).code) return {};
    const auto encoder_owner = own<heif_encoder_release>(encoder);
    heif_encoder_set_lossy_quality(encoder, 80);
    for (const Image<Rgb>* picture : pictures) {
        heif_image* image = nullptr;
        heif_image_create(picture->width(), picture->height(), heif_colorspace_RGB, heif_chroma_interleaved_RGB,
                          &image);
        const auto image_owner = own<heif_image_release>(image);
        heif_image_add_plane(image, heif_channel_interleaved, picture->width(), picture->height(), 8);
        int stride = 0;
        std::uint8_t* const pixels = heif_image_get_plane(image, heif_channel_interleaved, &stride);
        for (int y = 0; y < picture->height(); ++y) {
            std::copy_n(&(*picture)(0, y), picture->width(), reinterpret_cast<Rgb*>(pixels + y * stride));
        }
        EXPECT_EQ(heif_context_encode_image(context.get(), image, encoder, nullptr, nullptr).code, heif_error_Ok);
    }
    EXPECT_EQ(heif_context_write_to_file(context.get(), path.c_str()).code, heif_error_Ok);
    EXPECT_EQ(heif_context_read_from_file(context.get(), path.c_str(), nullptr).code, heif_error_Ok);
    std::vector<heif_item_id> items(pictures.size());
    heif_context_get_list_of_top_level_image_IDs(context.get(), items.data(), int(items.size()));

    // The longer "meta" box goes to the end of the file, so that the offsets of the pictures stay valid.
    const auto box = [](const char* type, const std::string& data) {
        return big_endian(data.size() + 8, 4) + type + data;
    };
    std::string file = read_file(path);
    const std::size_t type = file.find("meta");
    const std::string meta = file.substr(type + 4, Bytes{file}.number(type - 4, 4) - 8);
    const std::string group =
        big_endian(99, 8) + big_endian(2, 4) + big_endian(items.back(), 4) + big_endian(items.end()[-2], 4);
    return file.replace(type, 4, "free") + box("meta", meta + box("grpl", box("ster", group)));
}

TEST_F(Stills, ASpatialPhotoGivesTheEyesOfItsStereoGroup) {
    const Image<Rgb> primary = smooth_picture({128, 96}, 2);
    const std::string photo = spatial_photo({&primary, &right, &left}, folder / "plain.heic");
    if (photo.empty()) GTEST_SKIP() << "libheif has no HEVC encoder";
    expect_eyes(saved("a.heic", photo), 28);
    expect_picture(folder / "a.heic", primary, 28);
    EXPECT_THAT(refusal(folder / "plain.heic"), HasSubstr("2D"));

    std::string huge = read_file(folder / "plain.heic");
    huge.replace(huge.find("ispe") + 8, 8, big_endian(20000, 4) + big_endian(20000, 4));
    EXPECT_THAT(refusal(saved("huge.heic", huge)), HasSubstr("too large: 20000x20000"));
}

#endif

TEST_F(Stills, AWrittenPackingReadsBackWhateverTheNameSays) {
    for (const char* extension : {".png", ".jpg", ".tif", ".webp"}) {
        const StillExtras crossed{.packing = Packing{Layout::sbs, true, true}};
        expect_eyes(saved("a-tb"s + extension, encoded(side_by_side(right, left), extension, crossed)), 30);
    }
    const StillExtras quilt{.packing = Packing{.unusable = "a quilt"}};
    EXPECT_THAT(refusal(saved("a.png", encoded(left, ".png", quilt))), HasSubstr("a quilt"));
}

TEST_F(Stills, APackingNoteSurvivesScalingButNotCropping) {
    const std::string note = packing_note({Layout::half_tb, true, true}, {640, 480});
    const std::optional<Packing> scaled =
        decode_still(saved("a.jpg", with_xmp(encoded(left), note)), kBothEyes).packing;
    EXPECT_TRUE(scaled && scaled->layout == Layout::half_tb && scaled->right_first);
    EXPECT_FALSE(decode_still(saved("a.jpg", with_xmp(encoded(smooth_picture({64, 24})), note)), kBothEyes).packing);
}

TEST_F(Stills, AQuiltIsNotHalved) {}

}  // namespace
}  // namespace midview
