#include "render/gl/handover.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/trace.hpp"
#include "render/gl/context.hpp"

namespace midview::gl {

Handover::Handover(Device device, Registrar registrar)
    : device_(std::move(device)),
      registrar_(std::move(registrar)),
      route_(device_.is_cuda() || registrar_ ? Route::interop : Route::host) {
    if constexpr (kWithCuda) {
        if (!registrar_) registrar_ = register_with_cuda;
    }
}

void Handover::add(SharedTexture& to, const void* texels, Size size, int stride, Format format) {
    try {
        if (to.texture_.size() != size || to.texture_.format() != format) {
            let_go();
            to.registration_.reset();
            to.texture_ = {};  // First, so that the two never take memory together.
            to.texture_ = Texture(size, format);
        }
        if (route_ == Route::interop && !to.registration_) share(to);
    } catch (...) {
        parcels_.clear();  // Their images may be gone by the next `send`.
        throw;
    }
    parcels_.push_back({&to, texels, stride});
}

void Handover::share(SharedTexture& shared) {
    try {
        shared.registration_ = registrar_(shared.texture_.name());
    } catch (const OutOfMemory&) {
        throw;  // No other route would cure that, or the next.
    } catch (const DeviceLost&) {
        throw;
    } catch (const Error& cause) {
        let_go();
        route_ = Route::pinned;
        notice("CUDA cannot share textures with {} ({}); copying through pinned memory, which is slower",
               renderer_name(), cause.what());
    }
}

void Handover::send() {
    // Taken out first, so that a failure leaves none for the next call.
    sending_.clear();
    std::swap(sending_, parcels_);
    const TraceScope scope(device_, "interop");
    if (route_ == Route::interop) {
        send_through_interop();
    } else if (route_ == Route::pinned) {
        send_through_pinned_memory();
    } else {
        for (const Parcel& parcel : sending_) parcel.to->texture_.upload(parcel.texels, parcel.stride);
    }
}

void Handover::map_for_next_frame() {
    mapped_ = sent_;
    if constexpr (kWithCuda) map_for_cuda(device_, mapped_);
}

void Handover::let_go() {
    if constexpr (kWithCuda) unmap_from_cuda(device_, mapped_);
    mapped_.clear();
    sent_.clear();
}

void Handover::send_through_interop() {
    sent_.clear();
    for (const Parcel& parcel : sending_) {
        sent_.push_back(parcel.to->registration_.get());
        if (std::find(mapped_.begin(), mapped_.end(), sent_.back()) == mapped_.end()) mapped_.push_back(sent_.back());
    }
    if constexpr (kWithCuda) {
        map_for_cuda(device_, mapped_);
        for (const Parcel& parcel : sending_) {
            const Texture& texture = parcel.to->texture_;
            write_texture(device_, *parcel.to->registration_, parcel.texels, texture.size(), parcel.stride,
                          texel_bytes(texture.format()));
        }
        unmap_from_cuda(device_, mapped_);
    }
    mapped_.clear();
}

void Handover::send_through_pinned_memory() {
    for (const Parcel& parcel : sending_) {
        const Size size = parcel.to->texture_.size();
        const std::size_t texel = texel_bytes(parcel.to->texture_.format());
        parcel.to->pinned_.reserve(device_.staging_memory(), size.area() * texel);
        device_.copy_rows(parcel.to->pinned_.data(), size.width * texel, parcel.texels, parcel.stride * texel,
                          size.width * texel, size.height);
    }
    device_.synchronize();
    for (const Parcel& parcel : sending_) {
        parcel.to->texture_.upload(parcel.to->pinned_.data(), parcel.to->texture_.size().width);
    }
}

}  // namespace midview::gl
