#include "media/read/framing/framing.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "media/read/framing/mount.hpp"
#include "media/read/framing/outline.hpp"
#include "media/uploader.hpp"

namespace midview {
namespace {

using Kind = Projection::Kind;
using Lattices = std::array<Lattice, 2>;

/// Every `step`th pixel of every `step`th row of a lattice, in host memory.
struct Subsampled {
    Subsampled(const Device& device, const Raster& raster, const Lattice& lattice, int longest_side)
        : original(lattice),
          step(ceil_div(std::max(lattice.size.width, lattice.size.height), longest_side)),
          pixels(to_rgb(device, {raster,
                                 {{ceil_div(lattice.size.width, step), ceil_div(lattice.size.height, step)},
                                  lattice.origin,
                                  {lattice.across.x * step, lattice.across.y * step},
                                  {lattice.down.x * step, lattice.down.y * step}}})) {}

    /// Returns the part of the original lattice that a rectangle of the samples spans.
    Lattice part(Rect rect) const {
        return {{(rect.width - 1) * step + 1, (rect.height - 1) * step + 1},
                original.at(rect.x * step, rect.y * step),
                original.across,
                original.down};
    }

    Lattice original;
    int step;
    Image<Rgb> pixels;
};

// Mounts.

constexpr int kMountSamples = 2048;

Lattice transposed(const Lattice& lattice) {
    return {{lattice.size.height, lattice.size.width}, lattice.origin, lattice.down, lattice.across};
}

/// Finds the photographs on a card of which `first` is the left half. Returns nothing unless `second` is the right one.
std::optional<Lattices> photographs_across(const Device& device, const Raster& raster, Lattice first,
                                           const Lattice& second) {
    for (const int start : {first.size.width, first.size.width + 1}) {  // An odd width leaves a column between them.
        if (first.at(start, 0).x != second.origin.x || first.at(start, 0).y != second.origin.y) continue;
        first.size.width += start;
        const Subsampled card(device, raster, first, kMountSamples);
        const auto places = find_mounted_pair(card.pixels);
        if (places) return Lattices{card.part(places->front()), card.part(places->back())};
        break;
    }
    return std::nullopt;
}

/// A card is examined whole, because a scan is seldom so well centred that halving it separates the photographs.
std::optional<Lattices> photographs_on_card(const Device& device, const DecodedFrame& frame) {
    for (const bool stacked : {false, true}) {
        for (const int first : {0, 1}) {
            const auto turned = [stacked](const Lattice& lattice) { return stacked ? transposed(lattice) : lattice; };
            const Lattices halves{turned(frame.left.lattice), turned(frame.right.lattice)};
            const auto found = photographs_across(device, frame.left.raster, halves[first], halves[1 - first]);
            if (found) return Lattices{turned((*found)[first]), turned((*found)[1 - first])};
        }
    }
    return std::nullopt;
}

std::optional<Lattices> photographs_on_slides(const Device& device, const DecodedFrame& frame) {
    Lattices photographs;
    for (const Eye* eye : {&frame.left, &frame.right}) {
        const Subsampled slide(device, eye->raster, eye->lattice, kMountSamples);
        const std::optional<Rect> place = find_mounted_photograph(slide.pixels);
        if (!place) return std::nullopt;
        photographs[eye == &frame.right] = slide.part(*place);
    }
    return photographs;
}

/// Returns the two photographs, trimmed about their centres to one size.
std::optional<Lattices> find_photographs(const Device& device, const DecodedFrame& frame) {
    if (frame.size != frame.left.lattice.size || frame.size != frame.right.lattice.size) return std::nullopt;
    auto found = frame.is_packed() ? photographs_on_card(device, frame) : photographs_on_slides(device, frame);
    if (!found) return std::nullopt;
    const Size left = found->front().size, right = found->back().size;
    const Size common{std::min(left.width, right.width), std::min(left.height, right.height)};
    for (Lattice& lattice : *found) {
        lattice.origin = lattice.at((lattice.size.width - common.width) / 2, (lattice.size.height - common.height) / 2);
        lattice.size = common;
    }
    return found;
}

// Projections.

constexpr int kOutlineSamples = 1024;
/// A film's frames are examined in this order until one is bright enough to have an outline. They are the same
/// whatever --frames says, so that all chunks of an export agree.
constexpr std::int64_t kExaminedFrames[] = {0, 48, 240, 1200};

/// Returns the longer side over the shorter.
double elongation(Size size) {
    return double(std::max(size.width, size.height)) / std::min(size.width, size.height);
}

/// Returns an eye's stored or displayed size, whichever is nearer to a square. A film of two square eyes has the shape
/// of one at half size, and so it has been split as such.
Size squarest_size(const DecodedFrame& frame) {
    const Size stored = frame.left.lattice.size;
    const bool interleaved = frame.left.phase_x != 0 || frame.left.phase_y != 0;
    return !interleaved && elongation(stored) < elongation(frame.size) ? stored : frame.size;
}

/// Returns the projection that both eyes' outlines show, with their image circles if that is a fisheye.
Projection projection_from_outline(const Device& device, const DecodedFrame& frame) {
    const auto outline_of = [&](const Eye& eye) {
        const Subsampled samples(device, eye.raster, eye.lattice, kOutlineSamples);
        return find_outline(samples.pixels);
    };
    const Outline left = outline_of(frame.left);
    if (left.kind == Kind::unknown || left.kind == Kind::flat) return {.kind = left.kind};
    const Outline right = outline_of(frame.right);
    return {.kind = left.kind == right.kind ? left.kind : Kind::flat, .circles = {left.circle, right.circle}};
}

Projection outline_of_film(const Device& device, FrameReader& reader, std::int64_t next_index) {
    Projection shown;
    for (const std::int64_t index : kExaminedFrames) {
        reader.seek(std::min(index, std::max<std::int64_t>(reader.info.frame_count.value_or(INT64_MAX) - 1, 0)));
        try {
            if (const std::optional<DecodedFrame> frame = reader.read())
                shown = projection_from_outline(device, *frame);
        } catch (const Interrupted&) {
            throw;
        } catch (const DeviceLost&) {
            throw;
        } catch (const Error&) {
            // Damage is reported if and when its frame is wanted.
        }
        if (shown.kind != Kind::unknown) break;
    }
    reader.seek(next_index);
    return shown;
}

bool covers_an_area(const Projection& projection) {
    return projection.right - projection.left >= 1 && projection.top - projection.bottom >= 1;
}

Projection find_projection(const DecodedFrame& first, std::int64_t index, FrameReader& reader,
                           const ReadContext& context) {
    const Kind option = context.settings.projection;
    const Projection tag = covers_an_area(first.projection) ? first.projection : Projection{};
    const Projection named = reader.info.live ? Projection{} : projection_from_name(reader.info.name);
    Projection stated = tag.kind == Kind::unknown ? named : tag;
    const bool certain = option != Kind::unknown || tag.kind != Kind::unknown;
    if (option != Kind::unknown && option != stated.kind) stated = {.kind = option};
    if (certain && stated.kind != Kind::fisheye) return stated;

    const Size size = squarest_size(first);
    const bool squarish = elongation(size) <= 1.25;
    if (!squarish && stated.kind != Kind::fisheye) return {.kind = Kind::flat};
    Projection shown = projection_from_outline(context.device, first);
    // Most films at half size are squarish and open with black, and those are not worth a search.
    const bool likely = shown.is_spherical() || stated.is_spherical() || elongation(size) < 1.07;
    const bool settled = shown.kind == Kind::flat || (shown.is_spherical() && index == 0);
    if (likely && !settled && !reader.info.still && !reader.info.live) {
        shown = outline_of_film(context.device, reader, index + 1);
    }

    if (shown.kind == Kind::fisheye) {  // The word "vr180" also names a camera's raw fisheye files.
        stated.kind = Kind::fisheye;
        stated.circles = shown.circles;
        return stated;
    }
    if (!certain && !squarish) return {.kind = Kind::flat};
    if (!stated.is_spherical()) return {.kind = shown.is_spherical() ? shown.kind : Kind::flat};
    const float radius = float(std::min(size.width, size.height)) / 2;
    stated.circles.fill({.radius_x = radius / float(size.width), .radius_y = radius / float(size.height)});
    return stated;
}

}  // namespace

EyeFraming::EyeFraming(const DecodedFrame& first, std::int64_t index, FrameReader& reader, const ReadContext& context) {
    const SourceSettings& settings = context.settings;
    if (!settings.disparity_files.empty()) {  // The maps describe the eyes as they are stored.
        if (!Projection{.kind = settings.projection}.is_spherical()) return;
        throw UsageError("--disparity needs flat pictures; leave out --input-projection");
    }
    if (settings.as_stored || first.array || first.depth_map) return;
    projection_ = find_projection(first, index, reader, context);
    if (settings.swap_eyes) std::swap(projection_.circles[0], projection_.circles[1]);

    if (projection_.is_spherical() || !reader.info.still || !settings.crop_mount) return;
    photographs_ = find_photographs(context.device, first);
    if (!photographs_) return;
    notice("{} has a mount, so its eyes are cropped to {}x{}; --mount keep leaves it", reader.info.name,
           photographs_->front().size.width, photographs_->front().size.height);
}

void EyeFraming::apply(DecodedFrame& frame, SourceInfo& info) const {
    frame.projection = projection_;
    info.spherical = projection_.is_spherical();
    if (photographs_) {
        frame.left.lattice = photographs_->front();
        frame.right.lattice = photographs_->back();
        frame.size = frame.left.lattice.size;
    }
    if (!projection_.is_spherical() || squarest_size(frame) == frame.size) return;
    frame.size = squarest_size(frame);
    if (info.layout.starts_with("half-")) info.layout.erase(0, info.layout.find('-') + 1);
}

}  // namespace midview
