#include "media/write/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <random>
#include <set>

#include "core/error.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

namespace fs = std::filesystem;

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const std::string& path) {
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return FileIdentity(status.st_dev, status.st_ino);
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)), target_(path_) {
    std::signal(SIGXFSZ, SIG_IGN);  // Exceeding the file size limit then fails like a full disk.
    struct stat old = {};
    const bool replaces = stat(path_.c_str(), &old) == 0;
    if (replaces) {
        if (!S_ISREG(old.st_mode)) throw Error("cannot write {}: it is a folder or a device; name a file", path_);
        if (access(path_.c_str(), W_OK) != 0) fail(errno);
        target_ = fs::canonical(path_);
    } else if (errno != ENOENT) {
        fail(errno);
    }
    std::random_device random;
    temporary_ = fs::path(target_).replace_filename(fmt::format(".midview-{:08x}{:08x}", random(), random()));
    descriptor_ = open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? old.st_mode & 0777 : 0666);
    if (descriptor_ < 0 && errno == ENOENT) throw Error("cannot write {}: its folder does not exist", path_);
    if (descriptor_ < 0) fail(errno);
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), position_);
        if (written < 0) fail(errno);
        bytes.remove_prefix(written);
        position_ += written;
        size_ = std::max(size_, position_);
    }
}

std::int64_t OutputFile::read(std::int64_t position, std::span<std::uint8_t> bytes) const {
    return pread(descriptor_, bytes.data(), bytes.size(), position);
}

void OutputFile::reserve(std::int64_t total_bytes) {
    const std::int64_t from = std::max(reserved_, size_);
    if (total_bytes <= from) return;
    reserved_ = total_bytes;
    if (const int error_number = posix_fallocate(descriptor_, from, total_bytes - from)) fail(error_number);
}

void OutputFile::commit() {
    close_as(target_);
}

void OutputFile::close_as(const std::string& name) {
    // Sync before replacing a file, so that a power cut cannot leave an empty file where a good one was.
    if (identity_of(name) && fdatasync(descriptor_) != 0) fail(errno);
    if (reserved_ > size_ && ftruncate(descriptor_, size_) != 0) fail(errno);
    if (close(std::exchange(descriptor_, -1)) != 0 || rename(temporary_.c_str(), name.c_str()) != 0) fail(errno);
    temporary_.clear();
}

void OutputFile::fail(int error_number) const {
    throw Error("cannot write {}: {}", path_, std::strerror(error_number));
}

std::string partial_name(const std::string& path, int number) {
    const std::string extension = fs::path(path).extension();
    return fmt::format("{}{}.partial{}", path.substr(0, path.size() - extension.size()),
                       number > 1 ? fmt::format("-{}", number) : "", extension);
}

std::string unused_partial_name(const std::string& path) {
    int number = 1;
    while (identity_of(partial_name(path, number))) ++number;
    return partial_name(path, number);
}

void write_whole_file(const std::string& path, std::string_view bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

void check_output(const std::string& output, const std::vector<std::string>& input_files) {
    std::set<FileIdentity> inputs;
    for (const std::string& file : input_files) {
        if (const auto identity = identity_of(file)) inputs.insert(*identity);
    }
    const auto require_no_input = [&](const std::string& file) {
        const auto identity = identity_of(file);
        if (identity && inputs.contains(*identity)) throw UsageError("{} is an input; name another output", file);
    };
    const auto numbered = NumberedName::parse(output);
    require_no_input(output);
    if (numbered) {
        for (const std::int64_t number : numbered->existing()) require_no_input(numbered->with(number));
    }
    const OutputFile trial(numbered_or_same(output, 0));
}

}  // namespace midview
