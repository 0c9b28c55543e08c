// midview deblur: undoes a known blur.
#include "tools/deblur/deblur.hpp"

#include "app/command.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "media/formats/still.hpp"
#include "media/write/output_file.hpp"
#include "pipeline/backend.hpp"

namespace midview {
namespace {

constexpr std::string_view kGaussian = "gaussian:";
constexpr std::string_view kDisc = "disc:";
constexpr double kLeastWidth = 0.1;

class Deblur : public Command {
public:
    void declare(Parameters& options) override {
        options.group("Deblurring");
        options.custom(
            "psf", "gaussian:SIGMA|disc:RADIUS|FILE", [this] { return psf_; },
            [this](std::string_view text) { assign_psf(text); },
            "The blur: its width in pixels, or a picture of one blurred point");
        options.number("noise", noise_, {0, 100}, "levels",
                       "The picture's noise; more gives a smoother result, and 0 measures it");
        output_.declare(options, "The sharpened picture");
        options.number("quality", quality_, {0, 100}, "", "For lossy formats");
        metadata_.declare(options);
        backend_.declare_without_gl(options);
    }

    void run(const Arguments& arguments) override {
        if (psf_.empty()) throw UsageError("--psf is missing: name the blur, as in --psf gaussian:2");
        require_still_name(output_.path());
        const bool from_file = kernel_.empty();
        check_output(output_.path(), from_file ? Arguments{arguments[0], psf_} : arguments);
        if (from_file) kernel_ = psf_from_picture(read_still(psf_, kMaxPsfSide));

        PhotoReader reader(metadata_, output_.path());
        const Image<Rgb> picture = reader.read(arguments[0]);
        if (noise_ == 0) {
            noise_ = estimate_noise(picture);
            notice("measured noise of {:.1f} levels; a higher --noise gives a smoother result", noise_);
        }
        write_still(output_.path(), deblur(open_device(backend_), picture, kernel_, noise_), quality_,
                    {reader.metadata()});
    }

private:
    void assign_psf(std::string_view text) {
        if (text.starts_with(kGaussian)) {
            kernel_ = gaussian_psf(parse_real(text.substr(kGaussian.size()), {kLeastWidth, kMaxGaussianSigma}));
        } else if (text.starts_with(kDisc)) {
            kernel_ = disc_psf(parse_real(text.substr(kDisc.size()), {kLeastWidth, kMaxDiscRadius}));
        } else if (is_still_name(std::string(text))) {
            kernel_ = {};
        } else {
            throw UsageError("'{}' is not gaussian:SIGMA, disc:RADIUS or the name of a picture", text);
        }
        psf_ = text;
    }

    OutputOption output_;
    std::string psf_;
    PointSpread kernel_;  ///< Empty until run() has read it, if --psf names a file.
    float noise_ = 0;
    int quality_ = kDefaultQuality;
    MetadataSettings metadata_;
    BackendSettings backend_;
};

const bool kRegistered =
    register_command<Deblur>({"deblur", "Sharpen a picture whose blur is known", "IMAGE --psf BLUR -o OUT", 1, 1});

}  // namespace
}  // namespace midview
