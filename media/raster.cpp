#include "media/raster.hpp"

namespace midview {

Raster::Raster(Image<Rgb> image, Memory image_memory)
    : Raster(std::make_shared<const Image<Rgb>>(std::move(image)), image_memory) {}

Raster::Raster(const std::shared_ptr<const Image<Rgb>>& image, Memory image_memory)
    : size(image->size()), memory(image_memory), owner(image) {
    const int row_bytes = size.width * int(sizeof(Rgb));
    planes[0] = {reinterpret_cast<const std::uint8_t*>(image->data()), row_bytes, size.height, row_bytes};
}

Raster Raster::copied_to(const Device& device, Buffer& storage, Memory storage_memory) const {
    std::size_t bytes = 0;
    for (const auto& plane : planes) bytes += plane.size().area();
    storage.reserve(storage_memory, bytes);

    Raster result = *this;
    result.memory = storage_memory;
    result.owner = nullptr;
    auto* free = reinterpret_cast<std::uint8_t*>(storage.data());
    for (auto& plane : result.planes) {
        if (plane.empty()) continue;
        const ImageView<std::uint8_t> packed{free, plane.width, plane.height, plane.width};
        copy(device, plane, packed);
        plane = packed;
        free += packed.size().area();
    }
    return result;
}

}  // namespace midview
