#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "core/error.hpp"
#include "rig/calibration/calibration.hpp"
#include "rig/calibration/file_pairs.hpp"
#include "rig/rig.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using ::testing::HasSubstr;

constexpr Size kEye{320, 240};
const cv::Matx33d kMatrix(300, 0, 162, 0, 301, 118, 0, 0, 1);
const cv::Matx<double, 1, 8> kDistortion(-0.3, 0.1, 0.002, -0.003, 0.01, 0.02, 0, 0);
const cv::Vec3d kTurn(0.01, -0.02, 0.005);
const cv::Vec3d kShift(-120, 1, 2);

const std::string kMiddlebury =
    "cam0=[400 0 150; 0 400 120; 0 0 1]\ncam1=[400 0 170; 0 400 120; 0 0 1]\ndoffs=20\nbaseline=150.5\n"
    "width=320\nheight=240\n";

std::string ros_camera(const char* shift) {
    return fmt::format(
        "image_width: 320\nimage_height: 240\ncamera_matrix:\n  rows: 3\n  cols: 3\n"
        "  data: [300, 0, 160, 0, 300, 120, 0, 0, 1]\ndistortion_model: plumb_bob\n"
        "distortion_coefficients: {{data: [-0.2, 0, 0, 0, 0]}}\nrectification_matrix: {{data: [1,0,0, 0,1,0, 0,0,1]}}\n"
        "projection_matrix: {{data: [250, 0, 160, {}, 0, 250, 120, 0, 0, 0, 1, 0]}}\n",
        shift);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string opencv_text(const char* extension, bool intrinsics = true, bool extrinsics = true) {
    cv::FileStorage file(extension, cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
    if (intrinsics) {
        file << "image_size" << cv::Size(320, 240) << "M1" << cv::Mat(kMatrix) << "D1" << cv::Mat(kDistortion) << "M2"
             << cv::Mat(kMatrix) << "D2" << cv::Mat(kDistortion);
    }
    if (extrinsics) file << "R" << cv::Mat(kTurn) << "T" << cv::Mat(kShift);
    return file.releaseAndGetString();
}

Calibration read_texts(const std::vector<std::string>& texts, Size eye = kEye) {
    const ScratchFolder folder;
    std::vector<std::string> paths;
    for (const std::string& text : texts) {
        paths.push_back(folder / fmt::format("file{}", paths.size()));
        write_file(paths.back(), text);
    }
    return read_calibration(paths, eye);
}

/// Returns the message with which the files are rejected.
std::string refusal(const std::vector<std::string>& texts, Size eye = kEye) {
    try {
        read_texts(texts, eye);
    } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("file0"));
        return error.what();
    }
    return "it was accepted";
}

TEST(CalibrationFile, OpenCvIsTheSameAsYamlXmlOrTwoFiles) {
    const Calibration whole = read_texts({opencv_text(".yml")});
    EXPECT_NEAR(whole.camera.baseline, 0.12, 1e-4);
    EXPECT_FALSE(whole.camera.unit_stated);
    EXPECT_EQ(read_texts({opencv_text(".xml")}).right, whole.right);
    EXPECT_EQ(read_texts({opencv_text(".yml", false, true), opencv_text(".xml", true, false)}).right, whole.right);
    EXPECT_NEAR(read_texts({opencv_text(".yml") + "unit: cm\n"}).camera.baseline, 1.2, 1e-3);
    EXPECT_THAT(refusal({opencv_text(".yml", true, false)}), HasSubstr("both files"));
}

TEST(CalibrationFile, ReadsTheSameWhenPastedFromAWebPageOrTypedInCapitals) {
    const std::string text = opencv_text(".yml") + "unit: cm\n";
    const Calibration clean = read_texts({text});
    for (const std::string& typed : {replaced(text, " ", "\u00A0"), replaced(text, "unit: cm", "Unit: CM")}) {
        const Calibration read = read_texts({typed});
        EXPECT_EQ(read.right, clean.right);
        EXPECT_EQ(read.camera.baseline, clean.camera.baseline);
    }
}

TEST(CalibrationFile, RosTakesItsTwoCamerasInEitherOrder) {
    const std::string right = replaced(ros_camera("-25"), "-0.2,", "-0.1,");
    for (const Calibration& read : {read_texts({ros_camera("0"), right}), read_texts({right, ros_camera("0")})}) {
        EXPECT_FLOAT_EQ(read.camera.baseline, 0.1f);
        EXPECT_FLOAT_EQ(read.left.lens.distortion.k1, -0.2f);
        EXPECT_FLOAT_EQ(read.right.lens.distortion.k1, -0.1f);
    }
    EXPECT_THAT(refusal({right}), HasSubstr("one camera"));
    EXPECT_THAT(refusal({ros_camera("0"), ros_camera("0")}), HasSubstr("not side by side"));
    EXPECT_THAT(refusal({replaced(right, "plumb_bob", "fov"), ros_camera("0")}), HasSubstr("`fov`"));
}

TEST(CalibrationFile, ALensComesFromOneCameraOrTheLeftOfTwo) {
    const ScratchFolder folder;
    write_file(folder / "one.yaml", ros_camera("0"));
    write_file(folder / "two.yml", opencv_text(".yml"));
    EXPECT_EQ(read_lens({folder / "one.yaml"}, {640, 480}), (Lens{{600, 600}, {320.5, 240.5}, {.k1 = -0.2f}}));
    EXPECT_EQ(read_lens({folder / "two.yml"}, kEye), read_texts({opencv_text(".yml")}).left.lens);
    EXPECT_THROW(read_lens({folder / "one.yaml"}, {640, 360}), Error);
}

TEST(CalibrationFile, KittiProjectionsNeedNoResampling) {
    const std::string left = "4e2 0 160 20 0 400 120 0 0 0 1 0\n";
    const std::string right = "4e2 0 160 -180 0 400 120 0 0 0 1 0\n";
    for (const std::string& text : {left + right, "P0: " + left + "P1: " + left + "P2: " + left + "P3: " + right,
                                    "S_rect_02: 320 240\nP_rect_02: " + left + "P_rect_03: " + right}) {
        const Calibration read = read_texts({text});
        EXPECT_FALSE(read.rectifies());
        EXPECT_FLOAT_EQ(read.camera.baseline, 0.5f);
    }
    EXPECT_THAT(refusal({left + right}, {640, 480}), HasSubstr("states no size"));
}

TEST(CalibrationFile, AZedsModeIsPickedBySizeAndNeverScaled) {
    std::string text = "[STEREO]\nBaseline=63\nRX_HD=0\nCV_HD=0\nRZ_HD=0\nRX_VGA=0\nCV_VGA=0\nRZ_VGA=0\n";
    for (const char* side : {"LEFT", "RIGHT"}) {
        text += fmt::format(
            "[{0}_CAM_HD]\nfx=700\nfy=700\ncx=640\ncy=360\nk1=-0.1\nk2=0\n"
            "[{0}_CAM_VGA]\nfx=350\nfy=350\ncx=336\ncy=188\nk1=-0.1\nk2=0\n",
            side);
    }
    EXPECT_EQ(read_texts({text}, {1280, 720}).left.lens.focal.x, 700);
    EXPECT_EQ(read_texts({text}, {672, 376}).left.lens.focal.x, 350);
    EXPECT_FLOAT_EQ(read_texts({text}, {672, 376}).camera.baseline, 0.063f);
    EXPECT_THAT(refusal({text}, {640, 360}), HasSubstr("1280x720"));
    EXPECT_THAT(refusal({text}, {1920, 1080}), HasSubstr("left_cam_fhd"));
}

TEST(CalibrationFile, AZedXHasModesOfItsOwnAndOneDistortionForAll) {
    std::string text =
        "[STEREO]\nBaseline=50\nRX_SVGA=0\nCV_SVGA=0\nRZ_SVGA=0\nRX_FHD1200=0\nCV_FHD1200=0\nRZ_FHD1200=0\n";
    for (const char* side : {"LEFT", "RIGHT"}) {
        text += fmt::format(
            "[{0}_CAM_FHD1200]\nfx=740\nfy=740\ncx=960\ncy=600\n[{0}_CAM_SVGA]\nfx=370\nfy=370\ncx=480\ncy=300\n"
            "[{0}_DISTO]\nk1=0.05\nk2=0.01\nk3=0\nk4=0.06\np1=0.001\n",
            side);
    }
    const Distortion distortion{.k1 = 0.05f, .k2 = 0.01f, .p1 = 0.001f, .k4 = 0.06f};
    EXPECT_EQ(read_texts({text}, {1920, 1200}).left.lens, (Lens{{740, 740}, {960, 600}, distortion}));
    EXPECT_EQ(read_texts({text}, {960, 600}).right.lens, (Lens{{370, 370}, {480, 300}, distortion}));
    EXPECT_EQ(read_texts({replaced(text, "p1=0.001\n", "")}, {960, 600}).left.fisheye,
              (FisheyeDistortion{0.05f, 0.01f, 0, 0.06f}));
    EXPECT_THAT(refusal({text}), HasSubstr("1920x1200 or 960x600, but these are 320x240"));
}

const std::string kKalibr = R"(cam0:
  camera_model: pinhole
  distortion_coeffs: [-0.3, 0.1, 0.002, -0.003]
  distortion_model: radtan
  intrinsics: [300, 301, 162, 118]
  resolution: [320, 240]
  T_cam_imu: [[1, 0, 0, 0.05], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
cam1:
  T_cn_cnm1:
  - [1.0, 0.0, 0.0, -0.12]
  - [0.0, 1.0, 0.0, 0.0]
  - [0.0, 0.0, 1.0, 0.0]
  - [0.0, 0.0, 0.0, 1.0]
  T_cam_imu: [[1, 0, 0, -0.06], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
  camera_model: pinhole
  distortion_coeffs: [-0.2, 0.1, 0.0,
    0.0]
  distortion_model: radtan
  intrinsics: [310, 311, 160, 120]
  resolution: [320, 240]
)";

TEST(CalibrationFile, KalibrGivesTheFirstTwoCamerasOfItsChain) {
    const Calibration read = read_texts({kKalibr});
    EXPECT_FLOAT_EQ(read.camera.baseline, 0.12f);
    EXPECT_EQ(read.left.lens, (Lens{{300, 301}, {162, 118}, {-0.3f, 0.1f, 0.002f, -0.003f}}));
    EXPECT_EQ(read_texts({"\xef\xbb\xbf" + replaced(kKalibr, "\n", " \r\n")}).right, read.right);
    EXPECT_EQ(read_texts({replaced(kKalibr, "-0.12", "0.12")}).left.lens, read.right.lens);
    EXPECT_FLOAT_EQ(read_texts({replaced(kKalibr, "T_cn_cnm1", "unused")}).camera.baseline, 0.11f);
    EXPECT_EQ(read_texts({replaced(kKalibr, "radtan", "none")}).left.lens.distortion, Distortion{});

    EXPECT_THAT(refusal({replaced(kKalibr, "pinhole", "omni")}), HasSubstr("line 2: `cam0.camera_model` is `omni`"));
    EXPECT_THAT(refusal({kKalibr.substr(0, kKalibr.find("cam1"))}), HasSubstr("one camera"));
    EXPECT_THAT(refusal({replaced(kKalibr, "[1.0,", "[2.0,")}), HasSubstr("not a rotation"));
}

TEST(CalibrationFile, AnEquidistantLensBendsRaysAsInOpenCv) {
    const EyeMap map = read_texts({replaced(kKalibr, "radtan", "equidistant")}).left;
    const std::vector<cv::Point2d> rays{{0, 0}, {0.3, -0.2}, {-1.5, 0.9}};
    std::vector<cv::Point2d> expected;
    cv::fisheye::distortPoints(rays, expected, kMatrix, cv::Vec4d(-0.3, 0.1, 0.002, -0.003));
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Point pixel = map.lens.project(map.fisheye.value()({float(rays[i].x), float(rays[i].y)}));
        EXPECT_NEAR(pixel.x, expected[i].x, 1e-3);
        EXPECT_NEAR(pixel.y, expected[i].y, 1e-3);
    }
}

TEST(CalibrationFile, AnotherSizeIsScaledIfItsShapeAgrees) {
    ::testing::internal::CaptureStderr();
    const RectifiedCamera camera = read_texts({kMiddlebury}, {640, 480}).camera;
    EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("scaled from 320x240 to 640x480"));
    EXPECT_EQ(camera.focal, (Point{800, 800}));
    EXPECT_EQ(camera.centre, (Point{300.5, 240.5}));
    EXPECT_FLOAT_EQ(camera.disparity_offset, 40);
    EXPECT_FLOAT_EQ(camera.baseline, 0.1505f);
    EXPECT_THAT(refusal({kMiddlebury}, {640, 360}), HasSubstr("another shape"));
}

TEST(CalibrationFile, IsReadAsEditorsSaveIt) {
    const auto as_edited = [](const std::string& text) {
        return "\xef\xbb\xbf# my rig\r\n\r\n" + replaced(text, "\n", " \r\n");
    };
    EXPECT_FLOAT_EQ(read_texts({as_edited(replaced(kMiddlebury, "=", " = "))}).camera.baseline, 0.1505f);
    EXPECT_EQ(read_texts({as_edited(opencv_text(".yml"))}).right, read_texts({opencv_text(".yml")}).right);
    EXPECT_EQ(read_texts({as_edited(opencv_text(".xml"))}).right, read_texts({opencv_text(".yml")}).right);
    EXPECT_FLOAT_EQ(read_texts({replaced(kMiddlebury, "\n", "\r")}).camera.baseline, 0.1505f);
    const std::string kitti = "P0:400 0 160 0 0 400 120 0 0 0 1 0\n\t P1 : 400 0 160 -200 0 400 120 0 0 0 1 0\n";
    EXPECT_FLOAT_EQ(read_texts({as_edited(kitti)}).camera.baseline, 0.5f);
}

TEST(CalibrationFile, MayBeTwoFilesJoinedIntoOne) {
    EXPECT_EQ(read_texts({opencv_text(".yml", true, false) + opencv_text(".yml", false, true)}).right,
              read_texts({opencv_text(".yml")}).right);
}

TEST(CalibrationFile, DecimalCommasAreRefusedWithTheirLine) {
    EXPECT_THAT(refusal({"# mine\n\n" + replaced(kMiddlebury, "150.5", "150,5")}), HasSubstr("line 6: `baseline`"));
    // Split at its commas, this list has eight numbers, which a distortion may have.
    const std::string ros = replaced(ros_camera("0"), "-0.2, 0, 0,", "-0,2, 0,1, 0,003,");
    EXPECT_THAT(refusal({ros, ros_camera("-25")}), HasSubstr("line 8: `distortion_coefficients`"));
    EXPECT_THAT(refusal({ros, ros_camera("-25")}), HasSubstr("not a comma"));
    EXPECT_THAT(refusal({"\n<?xml version=\"1.0\"?>\n<opencv_storage>\n<T>1,5</T>\n</opencv_storage>\n"}),
                HasSubstr("line 4"));
}

TEST(CalibrationFile, OneThatCalibrateWroteIsReadWhole) {
    const std::string text = read_file("tests/fixtures/calibration-v1.yml");
    const cv::FileStorage stored(text, cv::FileStorage::READ | cv::FileStorage::MEMORY);
    const Calibration read = read_texts({text}, {400, 300});
    for (int eye = 0; eye < 2; ++eye) {
        const auto matrix = [&](char letter) { return stored[fmt::format("{}{}", letter, eye + 1)].mat(); };
        cv::Mat_<cv::Vec2f> sources;
        cv::initUndistortRectifyMap(matrix('M'), matrix('D'), matrix('R'), matrix('P'), {400, 300}, CV_32FC2, sources,
                                    cv::noArray());
        const EyeMap& map = eye == 0 ? read.left : read.right;
        for (const cv::Point pixel : {cv::Point(0, 0), cv::Point(399, 20), cv::Point(150, 299)}) {
            const Point source = map.lens.project(map.ray_of_pixel({float(pixel.x), float(pixel.y)}));
            EXPECT_NEAR(source.x, sources(pixel)[0], 1e-3);
            EXPECT_NEAR(source.y, sources(pixel)[1], 1e-3);
        }
    }
    // The boards were drawn for cameras of 400 px that stand 60 mm apart.
    EXPECT_NEAR(read.camera.focal.x, 400, 15);
    EXPECT_NEAR(read.camera.baseline, 0.06, 5e-4);
    EXPECT_TRUE(read.camera.unit_stated);
    EXPECT_THAT(refusal({text}, {400, 200}), HasSubstr("400x300"));
    EXPECT_THAT(refusal({replaced(text, "midview_format: 1", "midview_format: 2")}), HasSubstr("newer"));
}

TEST(CalibrationFile, EndlessNestingAndRepetitionAreRefused) {
    const auto repeated = [](const std::string& text, int count) {
        return replaced(std::string(count, '@'), "@", text);
    };
    EXPECT_THAT(refusal({"<?xml version=\"1.0\"?><opencv_storage>" + repeated("<a>", 5000)}), HasSubstr("tags"));
    EXPECT_THAT(refusal({"a: " + repeated("[", 5000) + "\nb:\n"}), HasSubstr("YAML"));
    EXPECT_THAT(refusal({"a: &a [1, 2]\n" + repeated("b: *a\n", 2000)}), HasSubstr("values"));
    EXPECT_THAT(refusal({"p0: &a [" + repeated("1", 5000) + "]\np1: *a\n"}), HasSubstr("too long"));
    EXPECT_THAT(refusal({"%YAML:1.0\n,\n"}), HasSubstr("not a stereo calibration"));
}

TEST(CalibrationFile, AFaultIsNamed) {
    EXPECT_THAT(refusal({""}), HasSubstr("empty"));
    EXPECT_THAT(refusal({"a letter\n"}), HasSubstr("not a stereo calibration"));
    EXPECT_THAT(refusal({"M1: [1, 2\n"}), HasSubstr("line"));
    EXPECT_THAT(refusal({opencv_text(".xml").substr(0, 200)}), HasSubstr("XML"));
    EXPECT_THAT(refusal({std::string(2 << 20, ' ')}), HasSubstr("1 MiB"));
    EXPECT_THAT(refusal({replaced(kMiddlebury, "150.5", "150,5")}), HasSubstr("comma"));
    EXPECT_THAT(refusal({replaced(kMiddlebury, "150.5", "nan")}), HasSubstr("`baseline`"));
    EXPECT_THAT(refusal({replaced(kMiddlebury, "150.5", "-150")}), HasSubstr("to the right"));
    EXPECT_THAT(refusal({replaced(kMiddlebury, "400", "0")}), HasSubstr("focal"));
    EXPECT_THAT(refusal({kMiddlebury + "baseline=1\n"}), HasSubstr("twice"));
}

TEST(CalibrationFile, ReadsRealFilesOfEachKind) {
    SKIP_WITHOUT_DATA("calibration/zed");
    const auto baseline = [](std::vector<std::string> names, Size eye) {
        for (std::string& name : names) name = real_data("calibration/" + name);
        return read_calibration(names, eye).camera.baseline;
    };
    EXPECT_NEAR(baseline({"opencv/intrinsics.yml", "opencv/extrinsics.yml"}, {1280, 720}), 0.00506, 1e-5);
    EXPECT_NEAR(baseline({"ros/left.yaml", "ros/right.yaml"}, {1920, 1080}), 0.2421, 1e-4);
    EXPECT_NEAR(baseline({"kitti/calib_cam_to_cam.txt"}, {1242, 375}), 0.5327, 1e-4);
    EXPECT_NEAR(baseline({"kitti/calib_cam_to_cam.txt"}, {1392, 512}), 0.5327, 1e-3);
    EXPECT_NEAR(baseline({"zed/SN1010.conf"}, {2208, 1242}), 0.12, 1e-6);
}

using Rectification = OnEachDevice;
ON_EACH_DEVICE(Rectification);

TEST_P(Rectification, AgreesWithOpenCv) {
    const ScratchFolder folder;
    write_file(folder / "rig.yml", opencv_text(".yml"));
    Eyes eyes = bands(kEye, {5});
    cv::Mat rotations[2];
    cv::Mat projections[2];
    cv::stereoRectify(kMatrix, kDistortion, kMatrix, kDistortion, {320, 240}, kTurn, kShift, rotations[0], rotations[1],
                      projections[0], projections[1], cv::noArray(), cv::CALIB_ZERO_DISPARITY, 0);
    RigSettings settings;
    settings.calibration = {folder / "rig.yml"};
    settings.alignment.emplace();
    settings.colour.emplace();
    Rig rig(device);
    for (const bool cubic : {false, true}) {
        settings.resampling = cubic ? Resampling::bicubic : Resampling::bilinear;
        Frame frame = eyes.frame_on(device);
        std::optional<RigHistory> history;
        rig.correct(frame, history, settings);
        const StereoPair pair = frame.pair();
        for (int eye = 0; eye < 2; ++eye) {
            cv::Mat xs;
            cv::Mat ys;
            cv::initUndistortRectifyMap(kMatrix, kDistortion, rotations[eye], projections[eye], {320, 240}, CV_32F, xs,
                                        ys);
            Image<Rgba> expected(kEye);
            cv::remap(cv::Mat(240, 320, CV_8UC4, (eye ? eyes.right : eyes.left).data()),
                      cv::Mat(240, 320, CV_8UC4, expected.data()), xs, ys, cubic ? cv::INTER_CUBIC : cv::INTER_LINEAR,
                      cv::BORDER_REPLICATE);
            EXPECT_GT(psnr(to_host(device, eye ? pair.right : pair.left), expected), 48);
        }
    }
}

TEST_P(Rectification, OfFisheyesAgreesWithOpenCv) {
    const EyeMap map = read_texts({replaced(kKalibr, "radtan", "equidistant")}).left;
    Eyes eyes = bands(kEye, {5});
    ImagePool<Rgba> pool;
    const SharedImage<Rgba> rectified =
        remap_eye(device, shared_on(device, eyes.left), {.map = map, .resampling = Resampling::bilinear}, pool);
    cv::Mat xs, ys;
    cv::fisheye::initUndistortRectifyMap(kMatrix, cv::Vec4d(-0.3, 0.1, 0.002, -0.003), cv::Matx33d::eye(),
                                         cv::Matx33f(&map.ray_of_pixel.m[0][0]).inv(), {320, 240}, CV_32F, xs, ys);
    Image<Rgba> expected(kEye);
    cv::remap(cv::Mat(240, 320, CV_8UC4, eyes.left.data()), cv::Mat(240, 320, CV_8UC4, expected.data()), xs, ys,
              cv::INTER_LINEAR);
    EXPECT_GT(psnr(to_host(device, rectified), expected), 48);
}

using Names = std::vector<std::string>;
using Pairs = std::vector<Names>;

TEST(FilePairs, AMissingPictureSpoilsOnlyItsOwnPair) {
    const FilePairs files = pair_files({"cam0/1.png", "cam0/10.png", "cam0/2.png"}, {"cam1/002.png", "cam1/010.png"});
    EXPECT_EQ(files.pairs, (Pairs{{"cam0/2.png", "cam1/002.png"}, {"cam0/10.png", "cam1/010.png"}}));
    EXPECT_EQ(files.unpaired, Names{"cam0/1.png"});
}

TEST(FilePairs, NamesWithoutSharedNumbersArePairedInOrder) {
    EXPECT_EQ(pair_files({"L41", "L42"}, {"R07", "R08"}).pairs, (Pairs{{"L41", "R07"}, {"L42", "R08"}}));
    EXPECT_EQ(pair_files({"far-l", "near-l"}, {"far-r", "near-r"}).pairs,
              (Pairs{{"far-l", "far-r"}, {"near-l", "near-r"}}));
    EXPECT_THROW(pair_files({"far-l", "near-l"}, {"far-r"}), Error);
}

TEST(FilePairs, PatternsExpandToSortedFiles) {
    const ScratchFolder folder;
    for (const char* name : {"l2.png", "l1.png", "r[1].png"}) write_file(folder / name, "");
    EXPECT_EQ(expand_pattern(folder / "l*.png"), (Names{folder / "l1.png", folder / "l2.png"}));
    EXPECT_EQ(expand_pattern(folder / "r[1].png"), Names{folder / "r[1].png"});
    EXPECT_THROW(expand_pattern(folder / "x*"), Error);
}

}  // namespace
}  // namespace midview
