/* The little of the CUDA runtime that reproducers and printed fixes call, over the stand-in
 * driver. */
#include <cuda.h>
#include <cuda_runtime_api.h>

static cudaError_t enter(void) {
    static CUcontext context;
    return context ? cudaSuccess
                   : (cudaError_t)(cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
                                   cuCtxSetCurrent(context));
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    return enter() ?: (cudaError_t)cuMemAlloc((CUdeviceptr *)devPtr, size);
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
    return enter() ?: (cudaError_t)cuMemAllocHost(ptr, size);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    (void)kind;
    return (cudaError_t)cuMemcpyAsync((CUdeviceptr)dst, (CUdeviceptr)src, count, stream);
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind) {
    cudaError_t status =
        width > dpitch || width > spitch ? cudaErrorInvalidPitchValue : cudaSuccess;
    for (size_t row = 0; row < height && !status; row++)
        status = cudaMemcpyAsync((char *)dst + row * dpitch, (const char *)src + row * spitch,
                                 width, kind, NULL);
    return status;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return enter() ?: (cudaError_t)cuEventCreate(event, 0);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return (cudaError_t)cuEventRecord(event, stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return (cudaError_t)cuStreamWaitEvent(stream, event, flags);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    return (cudaError_t)cuMemsetD8Async((CUdeviceptr)devPtr, (unsigned char)value, count, stream);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
    return cudaMemsetAsync(devPtr, value, count, NULL);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags) {
    return enter() ?: (cudaError_t)cuStreamCreate(pStream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return (cudaError_t)cuStreamDestroy(stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return (cudaError_t)cuStreamSynchronize(stream);
}

cudaError_t cudaDeviceSynchronize(void) {
    return enter() ?: (cudaError_t)cuCtxSynchronize();
}
