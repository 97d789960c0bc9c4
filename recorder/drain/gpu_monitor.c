#include "recorder/drain/gpu_monitor.h"

#include "platform/clock.h"
#include "platform/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Short runs need early readings; long ones are disturbed less by few. */
#define FIRST_PERIOD_NS (100 * MILLISECOND)
#define LAST_PERIOD_NS SECOND
#define FORGOTTEN_AFTER_NS (2 * SECOND)
#define TICK_NS (5 * MILLISECOND)
#define STOP_PATIENCE_NS (20 * MILLISECOND)

enum { MOST_GPUS = 64 };

struct watched {
    uint8_t uuid[16];
    int64_t asked_ns; /* 0 while it is only expected */
    int64_t due_ns;
    int64_t period_ns;
    bool tried;
    struct gpu_status status;
};

struct gpu_monitor {
    struct thread_handle thread;
    struct lock lock;
    bool stopping;
    bool abandoned; /* its thread frees it */
    bool finished;
    char nvml[256];
    char driver_version[96];
    struct watched gpus[MOST_GPUS];
    size_t count;
};

/* Called with the lock, which it lets go of while NVML answers. */
static void read_gpu(struct gpu_monitor *monitor, struct nvml *nvml, struct watched *gpu) {
    struct gpu_status status = gpu->status;
    lock_release(&monitor->lock);
    bool known = (status.time_ns || nvml_describe(nvml, gpu->uuid, &status.facts)) &&
                 nvml_read(nvml, gpu->uuid, &status.reading);
    status.time_ns = clock_now_ns();
    lock_take(&monitor->lock);
    if (known)
        gpu->status = status;
    gpu->tried = true;
    if (!gpu->asked_ns)
        return;
    gpu->due_ns = status.time_ns + gpu->period_ns;
    if (gpu->period_ns < LAST_PERIOD_NS)
        gpu->period_ns += gpu->period_ns / 8;
}

static void *watch(void *argument) {
    struct gpu_monitor *monitor = argument;
    char why_not[sizeof monitor->nvml] = "";
    struct nvml *nvml = nvml_open(why_not, sizeof why_not);
    lock_take(&monitor->lock);
    snprintf(monitor->nvml, sizeof monitor->nvml, "%s", nvml ? "on" : why_not);
    snprintf(monitor->driver_version, sizeof monitor->driver_version, "%s",
             nvml ? nvml_driver_version(nvml) : "");
    while (nvml && !monitor->stopping) {
        int64_t now_ns = clock_now_ns();
        for (struct watched *gpu = monitor->gpus; gpu < monitor->gpus + monitor->count; gpu++)
            if (!gpu->tried || (gpu->asked_ns && now_ns >= gpu->due_ns &&
                                now_ns - gpu->asked_ns < FORGOTTEN_AFTER_NS))
                read_gpu(monitor, nvml, gpu);
        lock_release(&monitor->lock);
        clock_sleep(TICK_NS);
        lock_take(&monitor->lock);
    }
    lock_release(&monitor->lock);
    if (nvml)
        nvml_close(nvml);
    lock_take(&monitor->lock);
    monitor->finished = true;
    bool abandoned = monitor->abandoned;
    lock_release(&monitor->lock);
    if (abandoned)
        free(monitor);
    return NULL;
}

struct gpu_monitor *gpu_monitor_start(void) {
    struct gpu_monitor *monitor = calloc(1, sizeof *monitor);
    if (!monitor)
        return NULL;
    lock_reset(&monitor->lock);
    if (thread_start(&monitor->thread, "fftscope-nvml", watch, monitor))
        return monitor;
    free(monitor);
    return NULL;
}

static struct watched *watched_gpu(struct gpu_monitor *monitor, const uint8_t uuid[16]) {
    for (size_t i = 0; i < monitor->count; i++)
        if (memcmp(monitor->gpus[i].uuid, uuid, sizeof monitor->gpus[i].uuid) == 0)
            return &monitor->gpus[i];
    if (monitor->count == MOST_GPUS)
        return NULL;
    struct watched *gpu = &monitor->gpus[monitor->count++];
    memcpy(gpu->uuid, uuid, sizeof gpu->uuid);
    gpu->period_ns = FIRST_PERIOD_NS;
    return gpu;
}

/* Waits, with the lock, until the flag is set, the thread has finished, or patience runs out. */
static void await(struct gpu_monitor *monitor, const bool *flag, int64_t patience_ns) {
    for (; !*flag && !monitor->finished && patience_ns > 0; patience_ns -= MILLISECOND) {
        lock_release(&monitor->lock);
        clock_sleep(MILLISECOND);
        lock_take(&monitor->lock);
    }
}

void gpu_monitor_expect(struct gpu_monitor *monitor, const uint8_t uuid[16]) {
    if (!monitor)
        return;
    lock_take(&monitor->lock);
    watched_gpu(monitor, uuid);
    lock_release(&monitor->lock);
}

struct gpu_status gpu_monitor_status(struct gpu_monitor *monitor, const uint8_t uuid[16],
                                     int64_t patience_ns) {
    struct gpu_status status = {0};
    lock_take(&monitor->lock);
    struct watched *gpu = watched_gpu(monitor, uuid);
    if (gpu) {
        gpu->asked_ns = clock_now_ns();
        await(monitor, &gpu->tried, patience_ns);
        status = gpu->status;
    }
    status.nvml = monitor->nvml[0] ? monitor->nvml : NULL;
    status.driver_version = monitor->driver_version[0] ? monitor->driver_version : NULL;
    lock_release(&monitor->lock);
    return status;
}

void gpu_monitor_stop(struct gpu_monitor *monitor) {
    if (!monitor)
        return;
    struct thread_handle thread = monitor->thread;
    lock_take(&monitor->lock);
    monitor->stopping = true;
    await(monitor, &monitor->finished, STOP_PATIENCE_NS);
    bool finished = monitor->finished;
    monitor->abandoned = !finished;
    lock_release(&monitor->lock);
    if (finished) {
        thread_join(thread);
        free(monitor);
    } else {
        thread_detach(thread);
    }
}
