/* NVML is read from another process than the traced one, so only the environment controls it. */
#include "tests/standin/nvml.h"

#include "tests/standin/standin.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct nvml_device { char unused; } devices[STANDIN_DEVICES];
static _Atomic int users;

static unsigned long long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 0) : 0;
}

static int check(const void *argument, const void *answer) {
    if (users <= 0)
        return NVML_ERROR_UNINITIALIZED;
    return argument && answer ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

#define ANSWER(device, answer, value) (check(device, answer) ?: (*(answer) = (value), NVML_SUCCESS))

static int answer_text(char *answer, unsigned bytes, const char *text) {
    int status = check(text, answer);
    if (status == NVML_SUCCESS && (unsigned)snprintf(answer, bytes, "%s", text) >= bytes)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    return status;
}

int nvmlInit_v2(void) {
    int status = (int)number_in("STANDIN_NVML_STATUS");
    users += status == NVML_SUCCESS;
    return status;
}

int nvmlShutdown(void) {
    if (users <= 0)
        return NVML_ERROR_UNINITIALIZED;
    users--;
    return NVML_SUCCESS;
}

const char *nvmlErrorString(int status) {
    return status == NVML_SUCCESS ? "Success" : "Stand-in Error";
}

int nvmlSystemGetDriverVersion(char *version, unsigned bytes) {
    return answer_text(version, bytes, "580.00.00");
}

int nvmlSystemGetProcessName(unsigned pid, char *name, unsigned bytes) {
    return answer_text(name, bytes, "rival");
}

int nvmlDeviceGetHandleByUUID(const char *uuid, struct nvml_device **device) {
    int status = check(uuid, device);
    for (int i = 0; status == NVML_SUCCESS && i < STANDIN_DEVICES; i++) {
        char known[64];
        snprintf(known, sizeof known, STANDIN_UUID_PREFIX "%d", i);
        if (strcmp(uuid, known) == 0)
            return ANSWER(uuid, device, &devices[i]);
    }
    return status ?: NVML_ERROR_NOT_FOUND;
}

int nvmlDeviceGetMaxClockInfo(struct nvml_device *device, int clock, unsigned *mhz) {
    return ANSWER(device, mhz, clock == NVML_CLOCK_MEM ? 3201 : 1980);
}

int nvmlDeviceGetClockInfo(struct nvml_device *device, int clock, unsigned *mhz) {
    int status = nvmlDeviceGetMaxClockInfo(device, clock, mhz);
    if (status == NVML_SUCCESS && clock != NVML_CLOCK_MEM && number_in("STANDIN_NVML_THROTTLE"))
        *mhz /= 2;
    return status;
}

int nvmlDeviceGetTemperature(struct nvml_device *device, int sensor, unsigned *celsius) {
    const char *path = getenv("STANDIN_NVML_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%d\n", (int)(device - devices));
        fclose(log);
    }
    return ANSWER(device, celsius, 45);
}

int nvmlDeviceGetPowerUsage(struct nvml_device *device, unsigned *milliwatts) {
    return ANSWER(device, milliwatts, 120000);
}

int nvmlDeviceGetCurrentClocksEventReasons(struct nvml_device *device, unsigned long long *mask) {
    return ANSWER(device, mask, number_in("STANDIN_NVML_THROTTLE"));
}

int nvmlDeviceGetCurrentClocksThrottleReasons(struct nvml_device *device,
                                              unsigned long long *mask) {
    return nvmlDeviceGetCurrentClocksEventReasons(device, mask);
}

int nvmlDeviceGetDisplayActive(struct nvml_device *device, unsigned *active) {
    return ANSWER(device, active, number_in("STANDIN_NVML_DISPLAY") != 0);
}

int nvmlDeviceGetDisplayMode(struct nvml_device *device, unsigned *attached) {
    return nvmlDeviceGetDisplayActive(device, attached);
}

/* `count` brings the room in `processes`, and takes back the number there are. */
static int list(const char *pids, unsigned *count, struct nvml_process *processes) {
    unsigned room = processes ? *count : 0;
    *count = 0;
    for (char *end = NULL; pids; pids = end + strspn(end, ",")) {
        unsigned pid = (unsigned)strtoul(pids, &end, 10);
        if (end == pids)
            break;
        if (*count < room)
            processes[*count] = (struct nvml_process){pid, 1 << 20, UINT_MAX, UINT_MAX};
        ++*count;
    }
    return *count > room ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v3(struct nvml_device *device, unsigned *count,
                                            struct nvml_process *processes) {
    char pids[4096] = "";
    const char *path = getenv("STANDIN_NVML_PID_FILE");
    FILE *file = path ? fopen(path, "r") : NULL;
    size_t bytes = file ? fread(pids, 1, sizeof pids / 2, file) : 0;
    if (file)
        fclose(file);
    snprintf(pids + bytes, sizeof pids - bytes, "%s", getenv("STANDIN_NVML_COMPUTE_PIDS") ?: "");
    return check(device, count) ?: list(pids, count, processes);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(struct nvml_device *device, unsigned *count,
                                             struct nvml_process *processes) {
    return check(device, count) ?: list(getenv("STANDIN_NVML_GRAPHICS_PIDS"), count, processes);
}
