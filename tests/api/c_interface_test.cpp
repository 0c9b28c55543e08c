#include <gmock/gmock.h>
#include <midview/midview.h>

#include <future>

#include "tests/api/footage.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

midview_input_image c_input(const Image<Rgb>& image) {
    return {image.data(), image.width(), image.height(), MIDVIEW_RGB8, 0, MIDVIEW_IN_HOST_MEMORY, nullptr};
}

testing::AssertionResult refused(midview_status status, std::string_view words, int expected = MIDVIEW_INVALID_CALL) {
    const std::string_view text = midview_last_error();
    return testing::AssertionResult(status == expected && text.find(words) != text.npos) << status << ": " << text;
}

class CInterface : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(midview_create(&engine), MIDVIEW_OK);
        ASSERT_EQ(midview_set_message_handler(engine, nullptr, nullptr), MIDVIEW_OK);
        ASSERT_EQ(midview_set(engine, "backend", "cpu"), MIDVIEW_OK);
    }
    void TearDown() override { midview_destroy(engine); }

    Image<Rgb> view() {
        midview_output_image to{};
        EXPECT_EQ(midview_view_size(engine, &to.width, &to.height), MIDVIEW_OK);
        Image<Rgb> result({to.width, to.height});
        to.data = result.data();
        EXPECT_EQ(midview_read_view(engine, &to), MIDVIEW_OK);
        return result;
    }

    midview_engine* engine = nullptr;
    const Image<Rgb> left_eye = true_view(0), right_eye = true_view(1);
    const midview_input_image left = c_input(left_eye), right = c_input(right_eye);
};

TEST_F(CInterface, GivesTheResultsOfTheCppInterface) {
    Engine expected = quiet_engine();
    expected.set("viewpoint", "0.25,0.2,0");
    submit_footage(expected);

    ASSERT_EQ(midview_set(engine, "viewpoint", "0.25,0.2,0"), MIDVIEW_OK);
    ASSERT_EQ(midview_submit(engine, &left, &right, MIDVIEW_SHOT_STARTS, 0), MIDVIEW_OK);
    EXPECT_TRUE(same_pixels(view(), view_of(expected)));

    midview_disparity_image to{};
    ASSERT_EQ(midview_eye_size(engine, &to.width, &to.height), MIDVIEW_OK);
    Image<float> map({to.width, to.height});
    to.data = map.data();
    ASSERT_EQ(midview_read_disparity(engine, &to, MIDVIEW_RIGHT_EYE), MIDVIEW_OK);
    EXPECT_TRUE(same_pixels(map, disparity_of(expected, Engine::Eye::right)));
    EXPECT_STREQ(midview_version(), version());
}

TEST_F(CInterface, SplitsAPackedImage) {
    const Image<Rgb> stacked = make_image({kFootage.width, 2 * kFootage.height}, [&](int x, int y) {
        return y < kFootage.height ? left_eye(x, y) : right_eye(x, y - kFootage.height);
    });
    const midview_input_image both = c_input(stacked);
    ASSERT_EQ(midview_set(engine, "layout", "tb"), MIDVIEW_OK);
    ASSERT_EQ(midview_set_number(engine, "position", 0), MIDVIEW_OK);
    ASSERT_EQ(midview_submit_packed(engine, &both, MIDVIEW_SHOT_DETECT, 0), MIDVIEW_OK);
    EXPECT_TRUE(same_pixels(view(), left_eye));
}

TEST_F(CInterface, TakesAnotherMatchersMapAndGivesTheMasks) {
    const Image<float> plane = make_image(kFootage, [](int, int) { return 8.0f; });
    const midview_input_disparity map{plane.data(), kFootage.width, kFootage.height, 0, 0, nullptr};
    ASSERT_EQ(midview_submit(engine, &left, &right, MIDVIEW_SHOT_STARTS, 0), MIDVIEW_OK);
    EXPECT_TRUE(refused(midview_submit_disparity(engine, &map, MIDVIEW_RIGHT_EYE), "left eye's map first"));
    ASSERT_EQ(midview_submit_disparity(engine, &map, MIDVIEW_LEFT_EYE), MIDVIEW_OK);

    Image<float> read(kFootage);
    const midview_disparity_image to{read.data(), kFootage.width, kFootage.height, 0, 0, nullptr};
    ASSERT_EQ(midview_read_disparity(engine, &to, MIDVIEW_LEFT_EYE), MIDVIEW_OK);
    EXPECT_TRUE(same_pixels(read, plane));
    EXPECT_TRUE(refused(midview_submit_disparity(engine, &map, MIDVIEW_LEFT_EYE), "submit the frame again"));

    Image<Grey> grey(kFootage);
    const midview_output_image mask{grey.data(), kFootage.width, kFootage.height, MIDVIEW_GREY8, 0, 0, nullptr};
    ASSERT_EQ(midview_read_confidence(engine, &mask, MIDVIEW_LEFT_EYE), MIDVIEW_OK);
    EXPECT_EQ(grey(1, 5), 255);
    ASSERT_EQ(midview_read_occlusions(engine, &mask), MIDVIEW_OK);
    EXPECT_EQ(grey(1, 5), 255);  // Only the left eye sees the view's left side.
    EXPECT_GT(std::count(grey.data(), grey.data() + kFootage.area(), 0), 0);
}

TEST_F(CInterface, DrawsFromManyCamerasAndReportsOnTheRig) {
    const Image<Rgb> middle = true_view(0.5f);
    const midview_input_image cameras[] = {left, c_input(middle), right};
    EXPECT_TRUE(refused(midview_submit_cameras(engine, cameras, 2, 0, MIDVIEW_SHOT_STARTS, 0), "3 to 64"));
    EXPECT_TRUE(refused(midview_submit_cameras(engine, cameras, 3, 2, MIDVIEW_SHOT_STARTS, 0), "rows of 2"));
    ASSERT_EQ(midview_submit_cameras(engine, cameras, 3, 0, MIDVIEW_SHOT_STARTS, 0), MIDVIEW_OK);
    EXPECT_GT(psnr(view(), middle), 45);

    const char* json = nullptr;
    ASSERT_EQ(midview_rig_report(engine, &json), MIDVIEW_OK);
    EXPECT_THAT(json, HasSubstr(R"("eye_width":192)"));
}

TEST_F(CInterface, TimesItsOwnStagesAlone) {
    const char* json = nullptr;
    EXPECT_TRUE(refused(midview_stage_times(engine, &json), "time_stages"));
    ASSERT_EQ(midview_time_stages(engine, 1), MIDVIEW_OK);
    ASSERT_EQ(midview_submit(engine, &left, &right, MIDVIEW_SHOT_STARTS, 0), MIDVIEW_OK);
    view();
    ASSERT_EQ(midview_stage_times(engine, &json), MIDVIEW_OK);
    EXPECT_THAT(json, HasSubstr(R"("match":)"));

    Engine other = quiet_engine();
    submit_footage(other);
    view_of(other);
    ASSERT_EQ(midview_stage_times(engine, &json), MIDVIEW_OK);
    EXPECT_STREQ(json, "{}");
}

TEST_F(CInterface, ReturnsSettingsAndPassesMessagesWithTheirContext) {
    const char* value = nullptr;
    ASSERT_EQ(midview_set_number(engine, "p2", 61), MIDVIEW_OK);
    ASSERT_EQ(midview_get(engine, "p2", &value), MIDVIEW_OK);
    EXPECT_STREQ(value, "61");

    std::string notices;
    const auto keep = [](midview_message_level level, const char* text, void* context) {
        if (level == MIDVIEW_NOTICE) *static_cast<std::string*>(context) += text;
    };
    ASSERT_EQ(midview_set(engine, "backend", "auto"), MIDVIEW_OK);
    ASSERT_EQ(midview_set_message_handler(engine, keep, &notices), MIDVIEW_OK);
    int index = 0;
    EXPECT_EQ(midview_cuda_device(engine, &index), MIDVIEW_OK);
    EXPECT_THAT(notices, HasSubstr("computing"));
    EXPECT_EQ(midview_set_message_handler(engine, nullptr, nullptr), MIDVIEW_OK);
}

TEST_F(CInterface, WrongCallsReturnTheirCause) {
    int size = 0;
    EXPECT_TRUE(refused(midview_create(nullptr), "engine is null"));
    EXPECT_TRUE(refused(midview_set(nullptr, "p2", "60"), "engine is null"));
    EXPECT_TRUE(refused(midview_set(engine, "p2", nullptr), "value is null"));
    EXPECT_TRUE(refused(midview_set(engine, "positon", "1"), "position"));
    EXPECT_TRUE(refused(midview_view_size(engine, &size, &size), "no frame"));
    EXPECT_TRUE(refused(midview_load_settings(engine, "absent.toml"), "absent.toml", MIDVIEW_FAILURE));
    EXPECT_TRUE(refused(midview_submit(engine, &left, nullptr, MIDVIEW_SHOT_STARTS, 0), "an image is null"));
    EXPECT_TRUE(refused(midview_submit(engine, &left, &right, 3, 0), "shot 3"));
    midview_input_image wrong = right;
    wrong.location = -1;
    EXPECT_TRUE(refused(midview_submit(engine, &left, &wrong, MIDVIEW_SHOT_STARTS, 0), "location -1"));
    wrong = right;
    wrong.format = 99;
    EXPECT_TRUE(refused(midview_submit(engine, &left, &wrong, MIDVIEW_SHOT_STARTS, 0), "format 99"));
    EXPECT_EQ(midview_submit(engine, &left, &right, MIDVIEW_SHOT_STARTS, 0), MIDVIEW_OK);
}

TEST_F(CInterface, EachThreadHasItsOwnLastError) {
    ASSERT_TRUE(refused(midview_set(engine, nullptr, "1"), "key is null"));
    std::async(std::launch::async, [&] {
        EXPECT_STREQ(midview_last_error(), "");
        EXPECT_TRUE(refused(midview_load_settings(engine, nullptr), "path is null"));
    }).get();
    EXPECT_STREQ(midview_last_error(), "key is null");
}

}  // namespace
}  // namespace midview
