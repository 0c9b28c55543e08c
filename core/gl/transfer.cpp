#include "core/gl/transfer.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/gl/context.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"

namespace midview::gl {

GlTransfer::GlTransfer(Device device, Registrar registrar)
    : device_(std::move(device)),
      registrar_(std::move(registrar)),
      route_(device_.is_cuda() || registrar_ ? Route::interop : Route::host) {
    if constexpr (kWithCuda) {
        if (!registrar_) registrar_ = register_with_cuda;
    }
}

void GlTransfer::add(SharedTexture& to, const void* texels, Size size, int stride, Format format, Revision revision) {
    to.revision_ = 0;
    try {
        if (to.texture_.size() != size || to.texture_.format() != format) {
            unmap_all();
            to.registration_.reset();
            to.texture_ = {};  // Freed first, so that the old and the new texture need not fit together.
            to.texture_ = Texture(size, format);
        }
        if (route_ == Route::interop && !to.registration_) share(to);
    } catch (...) {
        queued_.clear();  // The queued images may be gone by the next send().
        throw;
    }
    queued_.push_back({&to, texels, stride, revision});
}

void GlTransfer::share(SharedTexture& shared) {
    try {
        shared.registration_ = registrar_(shared.texture_.name());
    } catch (const OutOfMemory&) {
        throw;  // The pinned route would not cure this failure, or a lost device.
    } catch (const DeviceLost&) {
        throw;
    } catch (const Error& cause) {
        unmap_all();
        route_ = Route::pinned;
        notice("CUDA cannot share textures with {} ({}); copying through pinned memory, which is slower",
               renderer_name(), cause.what());
    }
}

void GlTransfer::send() {
    // The queue is emptied first, so that a failure leaves no copies in it.
    sending_.clear();
    std::swap(sending_, queued_);
    const TraceScope scope(device_, "interop");
    if (route_ == Route::interop) {
        send_through_interop();
    } else if (route_ == Route::pinned) {
        send_through_pinned_memory();
    } else {
        for (const Copy& copy : sending_) copy.to->texture_.upload(copy.texels, copy.stride);
    }
    for (const Copy& copy : sending_) copy.to->revision_ = copy.revision;
}

void GlTransfer::map_for_next_frame() {
    mapped_ = sent_;
    if constexpr (kWithCuda) map_for_cuda(device_, mapped_);
}

void GlTransfer::unmap_all() {
    if constexpr (kWithCuda) unmap_from_cuda(device_, mapped_);
    mapped_.clear();
    sent_.clear();
}

void GlTransfer::send_through_interop() {
    sent_.clear();
    for (const Copy& copy : sending_) {
        sent_.push_back(copy.to->registration_.get());
        if (std::find(mapped_.begin(), mapped_.end(), sent_.back()) == mapped_.end()) mapped_.push_back(sent_.back());
    }
    if constexpr (kWithCuda) {
        map_for_cuda(device_, mapped_);
        computed_.place(device_);
        for (const Copy& copy : sending_) {
            const Texture& texture = copy.to->texture_;
            write_texture(device_, *copy.to->registration_, copy.texels, texture.size(), copy.stride,
                          texel_bytes(texture.format()));
        }
        // While OpenGL has commands waiting, the card interrupts CUDA every two milliseconds to try them, and each
        // such switch costs 0.3 ms. So OpenGL gets its commands only when CUDA has nearly finished.
        computed_.wait();
        unmap_from_cuda(device_, mapped_);
    }
    mapped_.clear();
}

void GlTransfer::send_through_pinned_memory() {
    for (const Copy& copy : sending_) {
        const Size size = copy.to->texture_.size();
        const std::size_t texel = texel_bytes(copy.to->texture_.format());
        copy.to->pinned_.reserve(device_.staging_memory(), size.area() * texel);
        device_.copy_rows(copy.to->pinned_.data(), size.width * texel, copy.texels, copy.stride * texel,
                          size.width * texel, size.height);
    }
    device_.synchronize();
    for (const Copy& copy : sending_) {
        copy.to->texture_.upload(copy.to->pinned_.data(), copy.to->texture_.size().width);
    }
}

}  // namespace midview::gl
