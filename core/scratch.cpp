#include "core/scratch.hpp"

#include <map>
#include <mutex>

namespace midview {
namespace {

/// The buffer keeps its device, so that no other stream can get the same address while it is listed.
std::shared_ptr<Buffer> buffer_of_stream(const Device& device) {
    static std::mutex mutex;
    static std::map<CUstream_st*, std::weak_ptr<Buffer>> buffers;
    const std::lock_guard lock(mutex);
    std::erase_if(buffers, [](const auto& entry) { return entry.second.expired(); });
    if (std::shared_ptr<Buffer> existing = buffers[device.stream()].lock()) return existing;
    const auto owner = std::make_shared<std::pair<Device, Buffer>>(device, Buffer());
    std::shared_ptr<Buffer> buffer(owner, &owner->second);
    buffers[device.stream()] = buffer;
    return buffer;
}

}  // namespace

Scratch::Scratch(const Device& device)
    : memory_(device.memory()), buffer_(device.is_cuda() ? buffer_of_stream(device) : std::make_shared<Buffer>()) {}

}  // namespace midview
