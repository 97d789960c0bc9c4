/* The few questions that fftscope asks the CUDA driver, which it finds at run time. The types are
 * plain, so that the commands that read traces build without CUDA. Each function returns a
 * CUresult. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct driver {
    int (*cuInit)(unsigned flags);
    int (*cuDriverGetVersion)(int *version);
    int (*cuCtxGetCurrent)(void **context);
    int (*cuCtxGetDevice)(int *ordinal);
    int (*cuCtxGetId)(void *context, unsigned long long *id); /* NULL before CUDA 12 */
    int (*cuStreamSynchronize)(void *stream);
    int (*cuDeviceGetCount)(int *count);
    int (*cuDeviceGetName)(char *name, int room, int ordinal);
    int (*cuDeviceGetUuid)(void *uuid, int ordinal);
    int (*cuDeviceGetAttribute)(int *value, int attribute, int ordinal);
    int (*cuDeviceTotalMem_v2)(size_t *bytes, int ordinal);
};

/* What is not known is 0. */
struct device_facts {
    char name[96];
    uint8_t uuid[16];
    int64_t memory_bytes;
    int64_t bandwidth_bytes_per_s;
    int64_t l2_bytes;
    int32_t compute_capability;
    int32_t integrated;
};

/* Binds to the loaded driver, and keeps it loaded. It prefers the library that holds `function`. */
bool driver_bind(struct driver *driver, const void *function);

/* The CUDA version it supports, as 13000; or 0. */
int driver_version(const struct driver *driver);

void driver_describe(const struct driver *driver, int ordinal, struct device_facts *facts);

bool driver_read_uuid(const struct driver *driver, int ordinal, uint8_t uuid[16]);
