/* Asks NVML about the GPUs in use, on a thread of its own, since an answer can take seconds. */
#pragma once

#include "cuda/nvml.h"

struct gpu_status {
    const char *nvml; /* "on", why not, or NULL while that is not known */
    const char *driver_version;
    int64_t time_ns; /* of the reading; 0 until there is one */
    struct nvml_facts facts;
    struct nvml_reading reading;
};

/* NULL if the thread cannot be started. */
struct gpu_monitor *gpu_monitor_start(void);

/* Takes one reading now. A GPU's first holds up every process's allocations for
 * milliseconds, so it is best over before the program's work begins. NULL is ignored. */
void gpu_monitor_expect(struct gpu_monitor *monitor, const uint8_t uuid[16]);

/* The latest on a GPU, which is watched for as long as someone keeps asking. The strings last until
 * the monitor is stopped. With `patience_ns`, it waits that long for a first reading. */
struct gpu_status gpu_monitor_status(struct gpu_monitor *monitor, const uint8_t uuid[16],
                                     int64_t patience_ns);

/* It does not wait for an NVML that is slow to answer. NULL is ignored. */
void gpu_monitor_stop(struct gpu_monitor *monitor);
