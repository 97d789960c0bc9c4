/* A stand-in for JAX's CUDA plug-in, which annotates its work as XLA does. */
#include <cufft.h>
#include <nvtx3/nvToolsExt.h>
#include <stdbool.h>

void GetPjrtApi(void) {
}

static nvtxDomainHandle_t domain(void) {
    static nvtxDomainHandle_t made;
    return made ? made : (made = nvtxDomainCreateA("TSL"));
}

void push(const char *title, const char *frames) {
    if (!domain())
        return;
    nvtxStringHandle_t registered = nvtxDomainRegisterStringA(domain(), title);
    /* A module's payload begins with uninitialised words, and has its title. */
    bool is_module = *title == 'X';
    const void *fields[] = {
        is_module ? nvtxDomainRegisterStringA(domain(), "\n/a/stale.py:1:1[f]\n") : NULL,
        is_module ? registered : nvtxDomainRegisterStringA(domain(), "fft.1 = c64[64]{0} fft()"),
        frames ? nvtxDomainRegisterStringA(domain(), frames) : NULL,
        nvtxDomainRegisterStringA(domain(), "\nfused (p: c64[64]) {\n}")};
    const struct {
        uint64_t schema;
        size_t bytes;
        const void *start;
    } payload = {0, sizeof fields, fields};
    nvtxDomainRangePushEx(domain(),
                          &(nvtxEventAttributes_t){.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                                   .payloadType = (int32_t)0xdfbd0009,
                                                   .reserved0 = 1,
                                                   .payload.ullValue = (uintptr_t)&payload,
                                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                                   .message.registered = registered});
}

void push_text(const char *text) {
    if (domain())
        nvtxDomainRangePushEx(domain(),
                              &(nvtxEventAttributes_t){.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                                       .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                                       .message.ascii = text});
}

void pop(void) {
    if (domain())
        nvtxDomainRangePop(domain());
}

/* Ranges of the program's own, for either stand-in. */
void push_phase(const char *name) {
    nvtxRangePushA(name);
}

void pop_phase(void) {
    nvtxRangePop();
}

int transform(void) {
    static cufftHandle plan;
    static cufftComplex data[1];
    if (!plan)
        cufftPlan1d(&plan, 64, CUFFT_C2C, 1);
    return (int)cufftExecC2C(plan, data, data, CUFFT_FORWARD);
}
