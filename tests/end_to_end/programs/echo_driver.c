/* Functions of the driver that the stand-in lacks. Each returns a status made of its arguments. */
#include <stdint.h>

/* cuMemcpyBatchAsync has the most, and passes its last on the stack. */
#define ECHO(name)                                                                                 \
    int name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f,         \
             uintptr_t g, uintptr_t h, uintptr_t i);                                               \
    int name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f,         \
             uintptr_t g, uintptr_t h, uintptr_t i) {                                              \
        return (int)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i);           \
    }

ECHO(cuMemcpy2D_v2)
ECHO(cuMemcpy2DAsync_v2_ptsz)
ECHO(cuMemcpy2DUnaligned_v2)
ECHO(cuMemcpy3D_v2_ptds)
ECHO(cuMemcpy3DAsync_v2)
ECHO(cuMemcpyPeer)
ECHO(cuMemcpyPeerAsync)
ECHO(cuMemcpy3DPeer)
ECHO(cuMemcpy3DPeerAsync)
ECHO(cuMemcpyBatchAsync)
ECHO(cuMemcpyBatchAsync_v2)
ECHO(cuMemcpy3DBatchAsync_v2_ptsz)
ECHO(cuMemsetD16_v2)
ECHO(cuMemsetD32_v2)
ECHO(cuMemsetD32Async)
ECHO(cuMemsetD2D8_v2)
ECHO(cuMemsetD2D8Async)
ECHO(cuMemsetD2D16_v2)
ECHO(cuMemsetD2D16Async)
ECHO(cuMemsetD2D32_v2)
ECHO(cuMemsetD2D32Async)
ECHO(cuStreamWaitValue32_v2)
ECHO(cuStreamWaitValue64_v2)
ECHO(cuStreamWriteValue32_v2)
ECHO(cuStreamWriteValue64_v2_ptsz)
ECHO(cuStreamBatchMemOp_v2)
ECHO(cuStreamAddCallback)
ECHO(cuMemMap)
ECHO(cuMemUnmap)
ECHO(cuMemSetAccess)
ECHO(cuMemAddressReserve)
ECHO(cuMemAddressFree)
