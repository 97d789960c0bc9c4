#include "cuda/driver.h"

#include "platform/libraries.h"

enum attribute { /* of CUdevice_attribute */
                 INTEGRATED = 18,
                 MEMORY_KHZ = 36,
                 MEMORY_BUS_BITS = 37,
                 L2_BYTES = 38,
                 CAPABILITY_MAJOR = 75,
                 CAPABILITY_MINOR = 76,
};

static bool is_driver(const struct library *library, void *context) {
    *(struct library *)context = *library;
    return library_export(library, "cuDeviceGetUuid") &&
           library_export(library, "cuDeviceGetAttribute");
}

bool driver_bind(struct driver *driver, const void *function) {
    struct library library;
    struct library holder;
    if (!(library_containing(function, &holder) && is_driver(&holder, &library)) &&
        !libraries_each(is_driver, &library))
        return false;
    library_keep(&library);
#define BIND(name) (driver->name = library_export(&library, #name))
    BIND(cuCtxGetId);
    return BIND(cuInit) && BIND(cuDriverGetVersion) && BIND(cuCtxGetCurrent) &&
           BIND(cuCtxGetDevice) && BIND(cuStreamSynchronize) && BIND(cuDeviceGetCount) &&
           BIND(cuDeviceGetName) && BIND(cuDeviceGetUuid) && BIND(cuDeviceGetAttribute) &&
           BIND(cuDeviceTotalMem_v2);
}

int driver_version(const struct driver *driver) {
    int version = 0;
    return driver->cuDriverGetVersion(&version) == 0 ? version : 0;
}

static int attribute(const struct driver *driver, int ordinal, enum attribute which) {
    int value = 0;
    return driver->cuDeviceGetAttribute(&value, (int)which, ordinal) == 0 ? value : 0;
}

bool driver_read_uuid(const struct driver *driver, int ordinal, uint8_t uuid[16]) {
    return driver->cuDeviceGetUuid(uuid, ordinal) == 0;
}

void driver_describe(const struct driver *driver, int ordinal, struct device_facts *facts) {
    size_t memory_bytes = 0;
    driver->cuDeviceTotalMem_v2(&memory_bytes, ordinal);
    /* The memory moves a word on both edges of its clock. An integrated GPU, as a Jetson's, gives
     * its own clock for the memory's, which comes to a fraction of the true speed. */
    int integrated = attribute(driver, ordinal, INTEGRATED);
    int64_t transfers_per_s =
        integrated ? 0 : INT64_C(2000) * attribute(driver, ordinal, MEMORY_KHZ);
    *facts = (struct device_facts){
        .memory_bytes = (int64_t)memory_bytes,
        .bandwidth_bytes_per_s = transfers_per_s * attribute(driver, ordinal, MEMORY_BUS_BITS) / 8,
        .l2_bytes = attribute(driver, ordinal, L2_BYTES),
        .compute_capability = attribute(driver, ordinal, CAPABILITY_MAJOR) * 10 +
                              attribute(driver, ordinal, CAPABILITY_MINOR),
        .integrated = integrated};
    driver->cuDeviceGetName(facts->name, sizeof facts->name - 1, ordinal);
    driver_read_uuid(driver, ordinal, facts->uuid);
}
