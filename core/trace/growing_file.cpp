#include "core/trace/growing_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>

#include "core/error.hpp"

namespace midview {
namespace {

[[noreturn]] void fail(const std::string& path, int cause) {
    throw Error("cannot write {}: {}", path, std::strerror(cause));
}

}  // namespace

GrowingFile::GrowingFile(std::string path, std::string ending) : path_(std::move(path)), ending_(std::move(ending)) {
    static std::atomic<int> serial = 0;
    current_path_ = fmt::format("{}.{}-{}.part", path_, getpid(), ++serial);
    descriptor_ = open(current_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail(path_, errno);
}

GrowingFile::~GrowingFile() {
    close(descriptor_);
    if (!published()) unlink(current_path_.c_str());
}

bool GrowingFile::write_at_end(std::string_view text) {
    const std::string bytes = std::string(text) + ending_;
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t written = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, off_t(length_ + done));
        if (written < 0) return false;
        done += written;
    }
    length_ += text.size();
    return true;
}

void GrowingFile::append(std::string_view text) {
    if (text.empty() || write_at_end(text)) return;
    const int cause = errno;
    if (ftruncate(descriptor_, off_t(length_ + ending_.size())) == 0) write_at_end("");
    fail(path_, cause);
}

void GrowingFile::publish() {
    if (published()) return;
    if (std::rename(current_path_.c_str(), path_.c_str()) != 0) fail(path_, errno);
    current_path_ = path_;
}

}  // namespace midview
