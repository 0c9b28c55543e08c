// The built-in scene as an endless source.
#include "core/pool.hpp"
#include "media/demo/demo_scene.hpp"
#include "media/read/frame_reader.hpp"

namespace midview {
namespace {

constexpr int kWidthsPerDisparity = 20;

class DemoReader : public FrameReader {
public:
    DemoReader(Size size, Memory memory) : memory_(memory) {
        info.name = "demo";
        info.layout = "pair";
        info.demo =
            std::make_shared<const DemoScene>(size, DisparityRange{0, ceil_div(size.width, kWidthsPerDisparity)});
    }

    std::optional<DecodedFrame> read() override {
        const double time = double(next_++) / info.rate;
        DecodedFrame frame(draw(time, 0), draw(time, 1));
        frame.time = time;
        frame.duration = 1 / info.rate;
        return frame;
    }

    void seek(std::int64_t index) override { next_ = index; }

private:
    Raster draw(double time, float position) {
        const std::shared_ptr<Image<Rgb>> image = images_.take();
        info.demo->draw(time, position, image->resize(memory_, info.demo->size()));
        return Raster(image, memory_);
    }

    Memory memory_;
    Pool<Image<Rgb>> images_;
    std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<FrameReader> open_demo(const ReadContext& context) {
    return std::make_unique<DemoReader>(context.settings.demo_size, context.device.staging_memory());
}

}  // namespace midview
