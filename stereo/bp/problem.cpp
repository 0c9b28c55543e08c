#include "stereo/bp/problem.hpp"

#include <algorithm>

namespace midview::bp {

Pyramid::Pyramid(std::byte* storage, Size picture, int labels, int levels, bool with_finest_messages) {
    std::size_t end = 0;
    const auto place = [&](int level, int pixel_bytes) {
        const Volume volume{storage ? reinterpret_cast<std::uint8_t*>(storage) + end : nullptr,
                            level_size(picture, level), pixel_bytes};
        end += volume.total_bytes();
        total_bytes = std::max(total_bytes, end);
        return volume;
    };
    // A level reads only its parent's messages, so those of the odd levels share one place, and the even ones another.
    const auto place_messages = [&](int largest) {
        if (largest >= levels) return;
        const Volume shared = place(largest, kDirections * labels);
        for (int level = largest; level < levels; level += 2) {
            messages[level] = {shared.bytes, level_size(picture, level), shared.pixel_bytes};
        }
    };
    place_messages(1);
    const std::size_t dead_after_level_one = end;
    place_messages(2);
    for (int level = 1; level < levels; ++level) data[level] = place(level, labels);
    end = dead_after_level_one;
    data[0] = place(0, labels);
    if (with_finest_messages) messages[0] = place(0, kDirections * labels);
}

}  // namespace midview::bp
