#include <gmock/gmock.h>

#include "media/demo/demo_scene.hpp"
#include "media/formats/still.hpp"
#include "tests/app/export/page/browser.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Size kSize{240, 136};
const std::string kShowsScene = "!document.getElementById('viewer').hidden";

class Page : public testing::Test {
protected:
    void SetUp() override {
        if (!has_program("chromium")) GTEST_SKIP() << "Chromium is not installed";
        write_still(folder / "l.png", truth(0));
        write_still(folder / "r.png", truth(1));
    }

    void TearDown() override {
        if (!browser) return;
        EXPECT_THAT(browser->requests, ElementsAre("file://" + folder / "page.html"));
        EXPECT_THAT(browser->errors, IsEmpty());
    }

    Image<Rgb> truth(float position) const {
        Image<Rgb> view(kSize);
        scene.draw(0, {position}, view);
        return view;
    }

    Outcome render(const std::string& arguments) const {
        return run_shell(folder, "\"$MIDVIEW\" render --preset balanced --backend cpu " + arguments);
    }

    Image<Rgb> rendered(const std::string& options) const {
        EXPECT_EQ(render("l.png r.png --auto-depth off -o view.png " + options).exit_code, 0);
        return read_still(folder / "view.png");
    }

    void open_scene(const std::string& options, const Words& flags = {}) {
        ASSERT_EQ(render("l.png r.png -o page.html " + options).exit_code, 0);
        browser.emplace(flags).open(folder / "page.html");
        browser->wait_until(kShowsScene);
    }

    /// Returns the place that lies at these shares of an element's width and height.
    Browser::Json place_in(const std::string& selector, double across = 0.5, double down = 0.5) {
        return browser->evaluate(
            fmt::format("(box => ({{x: box.x + {} * box.width, y: box.y + {} * box.height}}))"
                        "(document.querySelector('{}').getBoundingClientRect())",
                        across, down, selector));
    }

    void use_mouse(const char* type, Browser::Json event) {
        event["type"] = type;
        browser->call("Input.dispatchMouseEvent", event);
    }

    void point_at(double across, double down = 0.5) { use_mouse("mouseMoved", place_in("#stage", across, down)); }

    void click(const std::string& selector) {
        Browser::Json event = place_in(selector);
        event.update({{"button", "left"}, {"clickCount", 1}});
        for (const char* type : {"mousePressed", "mouseReleased"}) use_mouse(type, event);
    }

    Image<Rgb> shown() {
        browser->wait_until("true");
        const Browser::Json read = browser->evaluate(R"js((({width, height}) => {
            const copy = new OffscreenCanvas(width, height).getContext('2d');
            copy.drawImage(document.querySelector('canvas'), 0, 0);
            return {width, height, pixels: [...new Uint32Array(copy.getImageData(0, 0, width, height).data.buffer)]};
        })(document.querySelector('canvas')))js");
        const Size size{read["width"], read["height"]};
        return make_image(size, [&](int x, int y) {
            const std::uint32_t pixel = read["pixels"][y * size.width + x];
            return Rgb{Grey(pixel), Grey(pixel >> 8), Grey(pixel >> 16)};
        });
    }

    /// Returns the position, in eighths, of the true view that is most like the page's picture.
    int shown_eighths() {
        const Image<Rgb> picture = shown();
        std::vector<double> scores;
        for (int eighths = 0; eighths <= 8; ++eighths) scores.push_back(psnr(picture, truth(float(eighths) / 8)));
        return int(std::ranges::max_element(scores) - scores.begin());
    }

    const ScratchFolder folder;
    const DemoScene scene{kSize, {0, 20}};
    std::optional<Browser> browser;
};

TEST_F(Page, FollowsTheMouseWithPicturesAsGoodAsRenders) {
    open_scene("--auto-depth off");
    EXPECT_EQ(shown_eighths(), 4);
    // These positions lie midway between two key views, where the page is at its worst.
    for (const float position : {0.125f, 0.375f, 0.875f}) {
        point_at(position);
        EXPECT_GT(psnr(shown(), truth(position)),
                  psnr(rendered(fmt::format("--position {}", position)), truth(position)) - 2);
    }

    point_at(0.5);
    click("[value=anaglyph]");
    EXPECT_GT(psnr(shown(), rendered("--display anaglyph")), 30);
    click("[value=parallel]");
    EXPECT_GT(psnr(shown(), side_by_side(truth(0), truth(1))), 33);
    click("[value=crossed]");
    EXPECT_GT(psnr(shown(), side_by_side(truth(1), truth(0))), 33);
}

TEST_F(Page, FollowsAFingerTheKeysAndTheTilt) {
    open_scene("--auto-depth off");
    browser->call("Input.dispatchTouchEvent", {{"type", "touchStart"}, {"touchPoints", {place_in("#stage")}}});
    browser->call("Input.dispatchTouchEvent", {{"type", "touchMove"}, {"touchPoints", {place_in("#stage", 0.75)}}});
    browser->call("Input.dispatchTouchEvent", {{"type", "touchEnd"}, {"touchPoints", Browser::Json::array()}});
    EXPECT_EQ(shown_eighths(), 6);
    for (int press = 0; press < 2; ++press)
        browser->call("Input.dispatchKeyEvent", {{"type", "keyDown"}, {"key", "ArrowLeft"}});
    EXPECT_EQ(shown_eighths(), 5);

    // The phone stands upright. When its right edge turns away, the eye lies to the left of the screen's normal.
    const auto turn_to = [&](int gamma) {
        browser->evaluate(fmt::format(
            "dispatchEvent(new DeviceOrientationEvent('deviceorientation', {{alpha: 40, beta: 90, gamma: {}}}))",
            gamma));
        return shown_eighths();
    };
    EXPECT_EQ(turn_to(0), 4);
    EXPECT_EQ(turn_to(7), 2);
    EXPECT_EQ(turn_to(-30), 8);
    EXPECT_EQ(turn_to(-23), 6);
}

TEST_F(Page, AnUncomfortablePairConvergesOnItsSubjectAndLosesItsOuterStrips) {
    constexpr int kDisparity = 20;
    for (const auto& [name, shift] : {std::pair{"l.png", 0}, {"r.png", kDisparity}}) {
        write_still(folder / name, make_image(kSize, [shift = shift](int x, int y) {
                        const Rgba colour = colour_texture(x + shift, y);
                        return Rgb{colour.r, colour.g, colour.b};
                    }));
    }
    open_scene("");
    const Image<Rgb> at_rest = shown();
    EXPECT_NEAR(at_rest.width(), kSize.width - kDisparity, 2);
    for (const double across : {0.0, 0.99}) {
        point_at(across);
        EXPECT_GT(psnr(shown(), at_rest), 30);
    }
}

TEST_F(Page, StillLooksAroundWithoutWebGl) {
    open_scene("--auto-depth off", {"--disable-3d-apis"});
    point_at(0.8);
    EXPECT_EQ(shown_eighths(), 6);
}

TEST_F(Page, AFolderBecomesAGalleryInWhichNamesStayText) {
    const std::string name = "<img src=x onerror=alert(1)> &amp; \"TITLE\" <!--<script>",
                      title = "</title></h1><b>Ünï & co";
    std::filesystem::create_directory(folder / "photos");
    std::filesystem::copy(folder / "l.png", folder / ("photos/" + name + "_L.png"));
    std::filesystem::copy(folder / "r.png", folder / ("photos/" + name + "_R.png"));
    write_still(folder / "photos/plain-sbs.png", plain_picture({128, 48}, {0, 200, 0}));
    write_file(folder / "photos/broken.jpg", "\xff\xd8\xff");
    const Outcome outcome = render("photos --auto-depth off --title '" + title + "' -o page.html");
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("failed: broken.jpg"));

    browser.emplace().open(folder / "page.html");
    EXPECT_EQ(browser->evaluate(
                  "[document.title, ...[...document.querySelectorAll('h1, figure a')].map(e => e.textContent)]"),
              (Browser::Json{title, title, name, "plain-sbs"}));
    click("figure a");
    browser->wait_until(kShowsScene);
    EXPECT_EQ(browser->evaluate("document.getElementById('name').textContent"), name);
    EXPECT_EQ(shown().size(), kSize);
    click("#next");
    browser->wait_until("document.getElementById('name').textContent === 'plain-sbs'");
    EXPECT_GT(psnr(shown(), plain_picture({64, 48}, {0, 200, 0})), 40);
    click("#all");
    browser->wait_until("document.getElementById('viewer').hidden");
}

TEST_F(Page, TheBrowserDecodesEachKindOfAnimation) {
    open_scene("--display-size 60x34");
    // WebP stores the two equal pictures at each turn of the sweep as one.
    for (const auto& [name, type, count] :
         {std::tuple{"a.gif", "gif", 24}, {"a.apng", "png", 24}, {"a.webp", "webp", 28}}) {
        ASSERT_EQ(render(fmt::format("l.png r.png --display-size 60x34 --sweep -o {}", name)).exit_code, 0);
        const std::string decode = R"js((async (type, text) => {
            const decoder = new ImageDecoder({type, data: Uint8Array.from(atob(text), letter => letter.charCodeAt())});
            await Promise.all([decoder.tracks.ready, decoder.completed]);
            const track = decoder.tracks.selectedTrack;
            let duration = 0;
            for (let frameIndex = 0; frameIndex < track.frameCount; ++frameIndex) duration += (await decoder.decode({frameIndex})).image.duration;
            return [track.frameCount, duration, track.repetitionCount === Infinity];
        }))js";
        EXPECT_EQ(browser->evaluate(fmt::format("{}('image/{}', '{}')", decode, type,
                                                shell(folder, fmt::format("base64 -w0 {}", name)))),
                  (Browser::Json{count, 1'200'000, true}))
            << name;
    }
}

}  // namespace
}  // namespace midview
