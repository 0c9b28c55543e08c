// GrabCut alternates between fitting Gaussian mixtures and cutting a flow network that is built from them. The network
// covers only the box, and its source stands for the subject.
#include "tools/cut/grab_cut.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "tools/cut/graph_cut.hpp"
#include "tools/cut/mixture.hpp"

namespace midview::cutting {

inline constexpr int kIterations = 5;
/// Capacities are integers, with this many units to one nat of energy.
inline constexpr float kUnitsPerNat = 16;
/// The smoothness term: the cost, in nats, of separating two equal neighbours.
inline constexpr float kSmoothness = 50;
/// The terminal weight of a pixel under a stroke, which exceeds the sum of a node's edges.
inline constexpr int kCertain = int(9 * kSmoothness * kUnitsPerNat);

enum class Hint : std::uint8_t { none, subject, background };

struct MakeFeatures {
    ImageView<const Rgba> picture;
    ImageView<const Disparity> disparity;
    DisparityRange range;
    ImageView<Feature> features;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Rgba pixel = picture(x, y);
        // A narrow range is not stretched so far that the matcher's noise would look like relief.
        const int span = kSubpixels * std::max(range.count(), 32);
        const int depth = disparity.empty() ? 0 : (disparity(x, y) - range.min * kSubpixels) * 256 / span;
        features(x, y) = {{pixel.r, pixel.g, pixel.b, std::uint8_t(clamp_index(depth, 256))}};
    }
};

/// Marks the pixels within `radius` of one segment of a stroke.
struct PaintSegment {
    Stroke::Point from, to;  ///< The segment's ends, relative to `hints`.
    int radius;
    Hint hint;
    ImageView<Hint> hints;

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto run_x = float(to.x - from.x), run_y = float(to.y - from.y);
        const auto off_x = float(x - from.x), off_y = float(y - from.y);
        const float along = (off_x * run_x + off_y * run_y) / fmaxf(run_x * run_x + run_y * run_y, 1);
        const float nearest = fminf(fmaxf(along, 0), 1);
        const float gap_x = off_x - nearest * run_x, gap_y = off_y - nearest * run_y;
        if (gap_x * gap_x + gap_y * gap_y <= float(radius * radius) + 0.5f) hints(x, y) = hint;
    }
};

/// Labels the whole box as subject, except under background strokes.
struct InitialiseLabels {
    ImageView<const Hint> hints;
    ImageView<Label> labels;

    MIDVIEW_HD void operator()(int x, int y) const { labels(x, y) = hints(x, y) == Hint::background ? 0 : kComponents; }
};

MIDVIEW_HD int squared_distance(Feature a, Feature b) {
    int sum = 0;
    MIDVIEW_UNROLL
    for (int i = 0; i < Feature::kLength; ++i) sum += (a.at[i] - b.at[i]) * (a.at[i] - b.at[i]);
    return sum;
}

/// Sums the squared differences of all pairs of neighbours. Each thread takes kRows pixels of one column, so that few
/// atomic additions are needed.
struct SumContrast {
    static constexpr int kRows = 16;

    ImageView<const Feature> features;
    std::int64_t* total;

    MIDVIEW_HD void operator()(int x, int piece) const {
        int sum = 0;
        for (int y = piece * kRows; y < (piece + 1) * kRows && y < features.height; ++y) {
            for (int direction = 0; direction < kDirections / 2; ++direction) {
                sum += squared_distance(features(x, y), features.clamped(x + step_x(direction), y + step_y(direction)));
            }
        }
        atomic_add(*total, sum);
    }
};

/// Sets the edges between neighbours (n-links). An edge is cheap to cut where its contrast is high relative to the
/// picture's mean. An edge that leaves the box leads to the sink.
struct LinkNeighbours {
    ImageView<const Feature> features;
    const std::int64_t* total_contrast;
    Rect box;
    FlowGrid grid;

    MIDVIEW_HD void operator()(int x, int y) const {
        const float beta = float(features.size().area()) * (kDirections / 4.0f) / float(*total_contrast + 1);
        int excess = 0;
        for (int direction = 0; direction < kDirections; ++direction) {
            const int dx = step_x(direction), dy = step_y(direction);
            const int contrast =
                squared_distance(features(box.x + x, box.y + y), features.clamped(box.x + x + dx, box.y + y + dy));
            const float full = kSmoothness * kUnitsPerNat * (dx != 0 && dy != 0 ? 0.70710678f : 1);
            const int weight = int(rintf(full * expf(-beta * float(contrast))));
            const bool inside = grid.excess.contains(x + dx, y + dy);
            grid.capacity(y * box.width + x, direction) = inside ? weight : 0;
            if (!inside && features.contains(box.x + x + dx, box.y + y + dy)) excess -= weight;
        }
        grid.excess(x, y) = excess;
    }
};

/// Sets the edges to the source and the sink (t-links). It adds only the change since the previous cut, so that cut's
/// flow is reused. The views are cropped to the box.
struct LinkTerminals {
    ImageView<const Feature> features;
    ImageView<const Hint> hints;
    const Gaussian* gaussians;
    ImageView<int> terminals;
    ImageView<int> excess;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr float kMaxNats = 100;
        const float odds =
            likeliest(gaussians, 0, features(x, y)).cost - likeliest(gaussians, kComponents, features(x, y)).cost;
        const int data_term = int(rintf(kUnitsPerNat * fminf(fmaxf(odds, -kMaxNats), kMaxNats)));
        const Hint hint = hints(x, y);
        const int terminal = hint == Hint::none ? data_term : hint == Hint::subject ? +kCertain : -kCertain;
        excess(x, y) += terminal - terminals(x, y);
        terminals(x, y) = terminal;
    }
};

/// Writes each pixel's side of the cut to the labels and the mask.
struct ReadCut {
    ImageView<const int> heights;
    ImageView<Label> labels;
    ImageView<Grey> mask;

    MIDVIEW_HD void operator()(int x, int y) const {
        const bool subject = heights(x, y) == kCutOff;
        labels(x, y) = subject ? kComponents : 0;
        mask(x, y) = subject ? 255 : 0;
    }
};

}  // namespace midview::cutting

namespace midview {

using namespace cutting;

class GrabCut::Work {
public:
    explicit Work(const Device& device)
        : device_(device),
          graph_(device),
          moments_(device, {kAllComponents, 1}),
          gaussians_(device, {kAllComponents, 1}),
          contrast_(device, {1, 1}) {}

    SharedImage<Grey> cut(ImageView<const Rgba> picture, const Selection& selection,
                          ImageView<const Disparity> disparity, DisparityRange range) {
        const TraceScope scope(device_, "cut");
        const Size size = picture.size();
        SharedImage<Grey> result;
        const ImageView<Grey> mask = result.allocate(masks_, device_, size);
        device_.fill_bytes(mask.data, 0, size.area());
        box_ = within(whole(size), selection.box);
        if (box_.size() == size) box_ = grown(box_, -1);  // The background model needs some pixels.
        if (box_.size().empty()) return result;

        for_each_pixel(device_, size, MakeFeatures{picture, disparity, range, features_.resize(device_, size)});
        paint_hints(selection.strokes);
        initialise_mixtures();
        const FlowGrid grid = link_neighbours();
        for (int round = 0; round < kIterations; ++round) {
            for_each_pixel(device_, size, AssignComponents{features_, gaussians_.data(), labels_});
            fit_mixtures();
            for_each_pixel(device_, box_.size(),
                           LinkTerminals{boxed(features_), hints_, gaussians_.data(), terminals_, grid.excess});
            graph_.cut();
            for_each_pixel(device_, box_.size(), ReadCut{grid.heights, boxed(labels_), mask.crop(box_)});
        }
        return result;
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

    void initialise_mixtures() {
        clear(labels_, features_.size());
        for_each_pixel(device_, box_.size(), InitialiseLabels{hints_, boxed(labels_)});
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
        const FlowGrid grid = graph_.resize(box_.size());
        for_each_pixel(device_, box_.size(), LinkNeighbours{features_, contrast_.data(), box_, grid});
        clear(terminals_, box_.size());
        return grid;
    }

    Device device_;
    GridGraph graph_;
    Image<Moments> moments_;
    Image<Gaussian> gaussians_;
    Image<std::int64_t> contrast_;

    Image<Feature> features_;
    Image<Label> labels_;
    ImagePool<Grey> masks_;

    Rect box_;  ///< The images below cover only this box.
    Image<Hint> hints_;
    Image<int> terminals_;
};

GrabCut::GrabCut(const Device& device) : work_(std::make_unique<Work>(device)) {}
GrabCut::~GrabCut() = default;

SharedImage<Grey> GrabCut::cut(ImageView<const Rgba> picture, const Selection& selection,
                               ImageView<const Disparity> disparity, DisparityRange range) {
    return work_->cut(picture, selection, disparity, range);
}

void apply_mask(ImageView<const Grey> mask, ImageView<Rgba> picture) {
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            if (mask(x, y) == 0) {
                picture(x, y) = {};
                continue;
            }
            int sum = 0;
            for (int i = 0; i < 9; ++i) sum += mask.clamped(x + i % 3 - 1, y + i / 3 - 1);
            picture(x, y).a = std::uint8_t(sum / 9);
        }
    }
}

}  // namespace midview
