#include "media/read/video_decoder.hpp"

#include <cuda.h>
extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
}

#include "core/cuda.hpp"
#include "core/error.hpp"

namespace midview {
namespace {

/// Returns the stream's driver context. The function is looked up through the runtime, because linking the driver's
/// library would stop the program from starting on machines without it.
CUcontext context_of(cudaStream_t stream) {
    constexpr unsigned kApiVersion = 12000;
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    MIDVIEW_CUDA_CHECK(cudaGetDriverEntryPointByVersion("cuStreamGetCtx", &function, kApiVersion, cudaEnableDefault));
#else
    static_assert(CUDART_VERSION >= kApiVersion);
    MIDVIEW_CUDA_CHECK(cudaGetDriverEntryPoint("cuStreamGetCtx", &function, cudaEnableDefault));
#endif
    CUcontext context = nullptr;
    const auto get_context = reinterpret_cast<CUresult (*)(CUstream, CUcontext*)>(function);
    if (!get_context || get_context(stream, &context) != CUDA_SUCCESS) throw Error("cuStreamGetCtx failed");
    return context;
}

}  // namespace

ffmpeg::Owned<AVBufferRef> open_nvdec(const Device& device) {
    ffmpeg::Owned<AVBufferRef> handle(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA));
    if (!handle) return nullptr;
    auto& cuda = *static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(handle->data)->hwctx);
    cuda.cuda_ctx = context_of(device.stream());
    cuda.stream = device.stream();
    if (av_hwdevice_ctx_init(handle.get()) < 0) return nullptr;
    return handle;
}

}  // namespace midview
