/* Starting the driver, and its two devices, which have an H200's figures but for their memory. */
#include "tests/standin/cuda/driver.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_bool initialised;

static void inject(const char *path) {
    void *tool = path ? system_load(path) : NULL;
    int (*start)(void) = tool ? (int (*)(void))system_find(tool, "InitializeInjection") : NULL;
    if (start)
        start();
}

static void show_to_nvml(void) {
    char pid[16];
    snprintf(pid, sizeof pid, "%d,", getpid());
    system_append("STANDIN_NVML_PID_FILE", pid);
}

static CUresult initialise(unsigned flags) {
    CUresult status = flags ? CUDA_ERROR_INVALID_VALUE : (CUresult)standin_get(STANDIN_INIT_STATUS);
    if (status == CUDA_SUCCESS && !atomic_exchange(&initialised, true)) {
        show_to_nvml();
        inject(getenv("CUDA_INJECTION64_PATH"));
    }
    return status;
}

CUresult device_check(CUdevice device) {
    if (!initialised)
        return CUDA_ERROR_NOT_INITIALIZED;
    return device >= 0 && device < STANDIN_DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

static int attribute_value(CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return 9;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return 132;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
        return 1980000;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
        return 3201000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
        return 6016;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
        return 60 << 20;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
        return (int)standin_get(STANDIN_REACHES_HOST);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_PREEMPTION_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
        return 1;
    default:
        return 0;
    }
}

/* The memory's figures are what the board's driver gives, and not its true ones. */
static int orin_attribute_value(CUdevice_attribute attribute) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return 8;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return 7;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
        return 918000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
        return 64;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
        return 1;
    default:
        return attribute_value(attribute);
    }
}

static CUresult give_name(char *name, int bytes, CUdevice device) {
    if (!name || bytes <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    snprintf(name, (size_t)bytes, "Stand-in GPU %d", device);
    return CUDA_SUCCESS;
}

static CUuuid uuid_of(CUdevice device) {
    CUuuid uuid;
    memset(uuid.bytes, STANDIN_UUID_BYTE, sizeof uuid.bytes);
    uuid.bytes[sizeof uuid.bytes - 1] = (char)device;
    return uuid;
}

/* clang-format off */
ENTRY_POINT(cuInit, (unsigned flags), initialise(flags))
ENTRY_POINT(cuDriverGetVersion, (int *version), GIVE(version, (int)standin_get(STANDIN_DRIVER_CUDA) ?: DRIVER_VERSION))
ENTRY_POINT(cuDeviceGetCount, (int *count), device_check(0) ?: GIVE(count, STANDIN_DEVICES))
ENTRY_POINT(cuDeviceGet, (CUdevice *device, int ordinal),
            device_check(ordinal) ?: GIVE(device, ordinal))
ENTRY_POINT(cuDeviceGetName, (char *name, int bytes, CUdevice device),
            device_check(device) ?: give_name(name, bytes, device))
ENTRY_POINT(cuDeviceGetUuid, (CUuuid *uuid, CUdevice device),
            device_check(device) ?: GIVE(uuid, uuid_of(device)))
ENTRY_POINT(cuDeviceGetUuid_v2, (CUuuid *uuid, CUdevice device),
            device_check(device) ?: GIVE(uuid, uuid_of(device)))
ENTRY_POINT(cuDeviceGetAttribute, (int *value, CUdevice_attribute attribute, CUdevice device),
            device_check(device) ?:
            GIVE(value, (STANDIN_JETPACK_5 ? orin_attribute_value : attribute_value)(attribute)))
ENTRY_POINT(cuDeviceTotalMem_v2, (size_t *bytes, CUdevice device),
            device_check(device) ?: GIVE(bytes, (size_t)standin_get(STANDIN_MEMORY_BYTES)))
