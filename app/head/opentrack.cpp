// opentrack's "UDP over network" output.
#include <linux/sockios.h>
#include <netdb.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "app/head/pose_source.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/parameters.hpp"
#include "media/read/descriptor.hpp"

namespace midview {
namespace {

/// Little-endian doubles: the centimetres to the left, upwards and backwards, and then yaw, pitch and roll in degrees.
using Packet = std::array<double, 6>;

class Opentrack : public PoseSource {
public:
    Opentrack(const std::string& host, int port) {
        addrinfo wanted{};
        wanted.ai_socktype = SOCK_DGRAM;
        addrinfo* found = nullptr;
        if (const int failure = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found)) {
            throw UsageError("--head: cannot listen on {}: {}", host, gai_strerror(failure));
        }
        const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> address(found, freeaddrinfo);
        socket_ = FileDescriptor(socket(address->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
        if (socket_.get() < 0 || bind(socket_.get(), address->ai_addr, address->ai_addrlen) != 0) {
            throw Error("--head: cannot listen on {} port {}: {}", host, port, std::strerror(errno));
        }
        notice("waiting for opentrack on {} port {}", host, port);
    }

    std::optional<HeadPose> poll() override {
        constexpr int kMostPacketsAtOnce = 4096;
        std::optional<Camera> newest;
        std::array<char, 2 * sizeof(Packet)> bytes{};
        for (int count = 0; count < kMostPacketsAtOnce; ++count) {
            const ssize_t length = recv(socket_.get(), bytes.data(), bytes.size(), 0);
            if (length < 0) break;
            if (const auto place = parse_opentrack_packet({bytes.data(), std::size_t(length)})) newest = place;
        }
        return newest ? std::optional(HeadPose{*newest, std::chrono::steady_clock::now() - age_of_last_packet()})
                      : std::nullopt;
    }

private:
    std::chrono::nanoseconds age_of_last_packet() const {
        using namespace std::chrono;
        timespec arrival{};
        if (ioctl(socket_.get(), SIOCGSTAMPNS, &arrival) != 0) return {};
        return std::max(system_clock::now().time_since_epoch() - seconds(arrival.tv_sec) - nanoseconds(arrival.tv_nsec),
                        nanoseconds(0));
    }

    FileDescriptor socket_;
};

}  // namespace

std::optional<Camera> parse_opentrack_packet(std::string_view bytes) {
    constexpr double kFarthest = 1e4;
    Packet numbers{};
    if (bytes.size() != sizeof numbers) return std::nullopt;
    std::memcpy(numbers.data(), bytes.data(), sizeof numbers);
    if (!std::ranges::all_of(numbers, [](double number) { return std::abs(number) < kFarthest; })) return std::nullopt;
    return Camera{float(-numbers[0]), float(-numbers[1]), float(-numbers[2])};
}

std::unique_ptr<PoseSource> open_opentrack(std::string_view endpoint) {
    constexpr int kUsualPort = 4242;
    const std::size_t colon = endpoint.rfind(':');
    const bool has_address = colon != std::string_view::npos;
    int port = kUsualPort;
    try {
        if (!endpoint.empty()) port = parse_integer(endpoint.substr(has_address ? colon + 1 : 0), {1, 65535});
    } catch (const UsageError& cause) {
        throw UsageError("--head opentrack:[ADDRESS:]PORT: {} for the port", cause.what());
    }
    return std::make_unique<Opentrack>(std::string(has_address ? trim(endpoint.substr(0, colon), "[]") : "127.0.0.1"),
                                       port);
}

}  // namespace midview
