// Finds a face with a Haar cascade, and follows it by template matching, which is far steadier than the detector.
#pragma once

#include <opencv2/objdetect.hpp>

#include <optional>

#include "core/camera.hpp"
#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

class FaceFollower {
public:
    /// Throws an Error that names the package if the cascade is not installed.
    FaceFollower();

    /// Takes the next picture of a camera that faces the user. Returns the head's place as HeadPose has it, or nothing
    /// while no face is seen.
    std::optional<Camera> follow(ImageView<const Rgb> picture);

private:
    /// A square around a face, in the pixels of the shrunk picture.
    struct Face {
        cv::Point2f centre;
        float side = 0;
    };

    std::optional<Face> detect();
    /// Moves the face to where the template fits best, and returns their correlation there.
    float track(Face& face) const;
    /// Returns the square of `pixels` a side around a face, at the template's scale.
    cv::Mat patch(const Face& face, int pixels) const;

    cv::CascadeClassifier cascade_;
    cv::Mat grey_;
    cv::Mat template_;
    std::optional<Face> face_;
    int unconfirmed_frames_ = 0;
};

}  // namespace midview
