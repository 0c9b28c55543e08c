#include "tools/cut/grab_cut.hpp"

#include "core/for_each_pixel.hpp"
#include "core/geometry.hpp"
#include "core/trace/trace.hpp"
#include "tools/cut/energy.hpp"

namespace midview {

using namespace cutting;

namespace {

constexpr int kCuts = 5;

}  // namespace

class GrabCut::Work {
public:
    explicit Work(const Device& device)
        : device_(device),
          cutter_(device),
          moments_(device, {kAllComponents, 1}),
          gaussians_(device, {kAllComponents, 1}),
          contrast_(device, {1, 1}) {}

    ImageView<const Grey> cut(ImageView<const Rgba> picture, const Selection& selection,
                              ImageView<const Disparity> disparity, DisparityRange range) {
        const TraceScope scope(device_, "cut");
        const Size size = picture.size();
        clear(mask_, size);
        box_ = within(whole(size), selection.box);
        if (box_.size() == size) box_ = grown(box_, -1);  // Something must show what the background is like.
        if (box_.size().empty()) return mask_;

        for_each_pixel(device_, size, MakeFeatures{picture, disparity, range, features_.resize(device_, size)});
        paint_hints(selection.strokes);
        start_mixtures();
        const FlowGrid grid = link_neighbours();
        for (int round = 0; round < kCuts; ++round) {
            for_each_pixel(device_, size, AssignComponents{features_, gaussians_.data(), labels_});
            fit_mixtures();
            for_each_pixel(device_, box_.size(),
                           LinkTerminals{boxed(features_), hints_, gaussians_.data(), terminals_, grid.excess});
            cutter_.cut(grid);
            for_each_pixel(device_, box_.size(), TakeSides{grid.heights, boxed(labels_), boxed(mask_)});
        }
        return mask_;
    }

private:
    template <class T>
    void clear(Image<T>& image, Size size) {
        image.resize(device_, size);
        fill_bytes(device_, image, 0);
    }

    template <class T>
    ImageView<T> boxed(Image<T>& image) const {
        return image.view().crop(box_);
    }

    void paint_hints(const std::vector<Stroke>& strokes) {
        clear(hints_, box_.size());
        for (const Stroke& stroke : strokes) {
            for (std::size_t index = 0; index < stroke.path.size(); ++index) {
                const Stroke::Point from = stroke.path[index == 0 ? 0 : index - 1], to = stroke.path[index];
                const Rect bounds{std::min(from.x, to.x) - box_.x, std::min(from.y, to.y) - box_.y,
                                  std::abs(to.x - from.x) + 1, std::abs(to.y - from.y) + 1};
                const Rect part = within(whole(box_.size()), grown(bounds, stroke.radius));
                const int left = box_.x + part.x, top = box_.y + part.y;
                for_each_pixel(device_, part.size(),
                               PaintSegment{{from.x - left, from.y - top},
                                            {to.x - left, to.y - top},
                                            stroke.radius,
                                            stroke.subject ? Hint::subject : Hint::background,
                                            hints_.view().crop(part)});
            }
        }
    }

    void start_mixtures() {
        clear(labels_, features_.size());
        for_each_pixel(device_, box_.size(), StartLabels{hints_, boxed(labels_)});
        fit_mixtures();
        for (int count = 1; count < kComponents; ++count) {
            for_each_pixel(device_, labels_.size(), SplitWidest{features_, gaussians_.data(), count, labels_});
            fit_mixtures();
        }
    }

    void fit_mixtures() {
        fill_bytes(device_, moments_, 0);
        for_each_pixel(device_, SumMoments::calls(labels_.size()), SumMoments{features_, labels_, moments_.data()});
        for_each_index(device_, kAllComponents, FitGaussians{moments_.data(), gaussians_.data()});
    }

    FlowGrid link_neighbours() {
        fill_bytes(device_, contrast_, 0);
        for_each_pixel(device_, {features_.width(), ceil_div(features_.height(), SumContrast::kRows)},
                       SumContrast{features_, contrast_.data()});
        const FlowGrid grid = cutter_.make_grid(box_.size());
        for_each_pixel(device_, box_.size(), LinkNeighbours{features_, contrast_.data(), box_, grid});
        clear(terminals_, box_.size());
        return grid;
    }

    Device device_;
    GridCutter cutter_;
    Image<Moments> moments_;
    Image<Gaussian> gaussians_;
    Image<std::int64_t> contrast_;

    Image<Feature> features_;
    Image<Label> labels_;
    Image<Grey> mask_;

    Rect box_;  ///< The images below cover it alone.
    Image<Hint> hints_;
    Image<int> terminals_;
};

GrabCut::GrabCut(const Device& device) : work_(std::make_unique<Work>(device)) {}
GrabCut::~GrabCut() = default;

ImageView<const Grey> GrabCut::cut(ImageView<const Rgba> picture, const Selection& selection,
                                   ImageView<const Disparity> disparity, DisparityRange range) {
    return work_->cut(picture, selection, disparity, range);
}

}  // namespace midview
