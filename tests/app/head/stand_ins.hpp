// Stand-ins for a head: a sender of opentrack's packets, and a film of a photographed face.
#pragma once

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <opencv2/imgproc.hpp>

#include <array>
#include <filesystem>

#include "core/camera.hpp"
#include "media/formats/still.hpp"
#include "media/read/descriptor.hpp"

#define SKIP_WITHOUT_FACE() \
    if (!std::filesystem::exists(FaceFilm::kPhotograph)) GTEST_SKIP() << "python3-skimage is not installed"

namespace midview {

inline std::string opentrack_packet(double left, double up, double back) {
    const std::array<double, 6> numbers{left, up, back};
    return {reinterpret_cast<const char*>(numbers.data()), sizeof numbers};
}

/// Sends packets to a loopback port that was free when the sender was made.
class PoseSender {
public:
    PoseSender() {
        address_.sin_family = AF_INET;
        address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        socklen_t length = sizeof address_;
        const FileDescriptor probe(socket(AF_INET, SOCK_DGRAM, 0));
        EXPECT_EQ(bind(probe.get(), address(), length), 0);
        EXPECT_EQ(getsockname(probe.get(), address(), &length), 0);
    }

    int port() const { return ntohs(address_.sin_port); }
    void send(const std::string& packet) {
        EXPECT_EQ(sendto(socket_.get(), packet.data(), packet.size(), 0, address(), sizeof address_),
                  std::ssize(packet));
    }

private:
    sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

    sockaddr_in address_{};
    FileDescriptor socket_{socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
};

/// Moves scikit-image's photograph of an astronaut about, with fresh noise in each frame.
class FaceFilm {
public:
    static constexpr const char* kPhotograph = "/usr/lib/python3/dist-packages/skimage/data/astronaut.png";
    static constexpr Size kSize{640, 480};

    /// The face lies `shift` pixels from the frame's centre.
    Image<Rgb> frame(Point shift, float zoom) {
        constexpr Point kFace{224, 118};
        constexpr double kNoiseLevels = 5;
        const cv::Matx23f place(zoom, 0, kSize.width / 2.0f + shift.x - zoom * kFace.x, 0, zoom,
                                kSize.height / 2.0f + shift.y - zoom * kFace.y);
        Image<Rgb> result(kSize);
        cv::Mat pixels(kSize.height, kSize.width, CV_8UC3, result.data()), noise(pixels.size(), CV_16SC3);
        cv::warpAffine(cv::Mat(photograph_.height(), photograph_.width(), CV_8UC3, photograph_.data()), pixels, place,
                       pixels.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
        random_.fill(noise, cv::RNG::NORMAL, 0, kNoiseLevels);
        cv::add(pixels, noise, pixels, cv::noArray(), CV_8U);
        return result;
    }

private:
    Image<Rgb> photograph_ = read_still(kPhotograph);
    cv::RNG random_;
};

}  // namespace midview
