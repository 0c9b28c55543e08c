// cuFFT is about 250 MB, so it is loaded on first use, and the program can start without it.
#include <cufft.h>
#include <dlfcn.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "tools/deblur/fourier.hpp"

namespace midview {
namespace {

class CufftLibrary {
    /// The handle is never closed, like that of a linked library.
    void* handle_ = open();

    static void* open() {
        const std::string name = fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR);
        void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (!handle) throw Error("cannot load cuFFT ({}): install it, or pass --backend cpu", dlerror());
        return handle;
    }

    template <class Function>
    Function* find(const char* name) const {
        void* address = dlsym(handle_, name);
        if (!address) throw Error("cuFFT lacks {}: reinstall it, or pass --backend cpu", name);
        return reinterpret_cast<Function*>(address);
    }

public:
    decltype(cufftPlan2d)* plan = find<decltype(cufftPlan2d)>("cufftPlan2d");
    decltype(cufftSetStream)* set_stream = find<decltype(cufftSetStream)>("cufftSetStream");
    decltype(cufftExecC2C)* execute = find<decltype(cufftExecC2C)>("cufftExecC2C");
    decltype(cufftDestroy)* destroy = find<decltype(cufftDestroy)>("cufftDestroy");
};

const CufftLibrary& cufft() {
    static const CufftLibrary library;
    return library;
}

void check(cufftResult status, const char* call) {
    if (status == CUFFT_ALLOC_FAILED) throw OutOfMemory("{} ran out of GPU memory: pass --backend cpu", call);
    if (status != CUFFT_SUCCESS) throw Error("{} failed with status {}", call, int(status));
}

class CudaFourier : public Fourier {
public:
    CudaFourier(Device device, Size size) : device_(std::move(device)) {
        check(cufft().plan(&plan_, size.height, size.width, CUFFT_C2C), "cufftPlan2d");
    }
    CudaFourier(const CudaFourier&) = delete;
    CudaFourier& operator=(const CudaFourier&) = delete;
    ~CudaFourier() override {
        if (cufft().destroy(plan_) != CUFFT_SUCCESS) warn("cannot release a cuFFT plan");
    }

    void forward(Image<Complex>& image) override { transform(image, CUFFT_FORWARD); }
    void inverse(Image<Complex>& image) override { transform(image, CUFFT_INVERSE); }

private:
    void transform(Image<Complex>& image, int direction) const {
        auto* values = reinterpret_cast<cufftComplex*>(image.data());
        check(cufft().set_stream(plan_, device_.stream()), "cufftSetStream");
        check(cufft().execute(plan_, values, values, direction), "cufftExecC2C");
    }

    Device device_;
    cufftHandle plan_ = 0;
};

}  // namespace

std::unique_ptr<Fourier> make_cuda_fourier(const Device& device, Size size) {
    return std::make_unique<CudaFourier>(device, size);
}

}  // namespace midview
