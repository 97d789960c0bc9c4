/* What a trace shows, before any judgement. docs/report.md explains each figure.
 * Times are sums over threads and processes unless a comment says otherwise. */
#pragma once

#include "analyzer/finding.h"

#include <stdbool.h>

/* The parts are disjoint, and add up to total_ns. */
struct planning_time {
    int64_t total_ns;
    int64_t module_ns;
    int64_t jit_ns;
    int64_t alloc_ns;
    int64_t wait_ns;       /* for the GPU */
    int64_t serialised_ns; /* behind other threads that were planning */
    int64_t rest_ns;
};

struct time_split {
    struct planning_time planning;
    int64_t startup_ns; /* the driver and its contexts */
    int64_t destroy_ns;
    int64_t exec_ns;
    int64_t sync_ns;
    int64_t tool_ns;
    int64_t gpu_fft_ns;
    int64_t gpu_copy_ns;
    int64_t gpu_other_ns;
};

struct totals {
    int64_t cufft_calls;
    int64_t failed_calls;
    int64_t plans;
    int64_t repeats;
    int64_t destroys;
    int64_t executions;
    int64_t synchronises;
    int64_t module_loads;
    int64_t module_reloads;
    int64_t kernels;
    int64_t copies;
};

enum { MAX_RANK = 3 };

struct shape_summary {
    int64_t id;
    const char *label;
    const char *type;
    const char *transform;
    const char *precision;
    const char *layout; /* NULL if packed */
    int rank;
    int64_t sizes[MAX_RANK];
    int64_t batch;
    int64_t plans;
    int64_t repeats;
    int64_t executions;
    int64_t plan_ns;
    int64_t gpu_ns;
    int64_t work_bytes;
    /* Zero or NULL without GPU times. */
    int64_t gpu_each_ns;
    double gflops;
    double gigabytes_per_s;
    double bandwidth_share; /* also zero if the device's bandwidth is not known */
    const char *bound;      /* "launches", "copies" or "memory" */
};

enum { MAX_PRECISIONS = 4 };

/* Shapes that differ in precision alone, the widest first. */
struct precision_set {
    const char *label;
    const struct shape_summary *shapes[MAX_PRECISIONS];
    size_t shape_count;
};

enum { MAX_LINES = 200, MAX_LINE_SHAPES = 3, MAX_GLUE_KINDS = 8 };

/* Work of one kind that only moved data next to a line's transforms. */
struct glue_time {
    const char *kind;
    int64_t gpu_ns;
};

/* A line of the user's code that planned or executed transforms. */
struct line_summary {
    struct call_site site;
    int64_t calls; /* to cuFFT, of every kind */
    int64_t plans;
    int64_t executions;
    const char *shapes[MAX_LINE_SHAPES]; /* the labels of those that took longest */
    size_t named_shapes;
    int64_t shape_count;
    int64_t planning_ns;
    int64_t gpu_ns; /* of its transforms */
    int64_t glue_ns;
    double share;                          /* those three times, of process_ns */
    struct glue_time glue[MAX_GLUE_KINDS]; /* the parts of glue_ns, the longest first */
    size_t glue_kinds;
};

struct memory_owner {
    struct call_site site;
    const char *shape; /* the largest; NULL if not known */
    int64_t shape_count;
    int64_t plans;
    int64_t bytes;
};

enum { MAX_MEMORY_OWNERS = 5 };

/* The work areas that cuFFT allocated, in the process that held the most. */
struct work_memory {
    int64_t peak_bytes;
    int64_t peak_ns;
    int64_t device_bytes;
    struct memory_owner owners[MAX_MEMORY_OWNERS];
    size_t owner_count;
};

struct distribution {
    int64_t count;
    int64_t p50_ns;
    int64_t p99_ns;
    int64_t p999_ns;
    int64_t max_ns;
};

struct slow_frame {
    int64_t pid;
    int64_t start_ns;
    int64_t duration_ns;
    struct call_site site;
    const char *cause; /* NULL if it was no spike */
};

enum { MAX_WORST_FRAMES = 5 };

struct latency {
    struct distribution frames;
    struct distribution gaps;
    struct distribution stalls;
    struct slow_frame worst_frames[MAX_WORST_FRAMES];
    size_t worst_frame_count;
    int64_t deadline_ns; /* 0 if there is none */
    int64_t deadline_misses;
    bool misses_exact;
};

/* One value of one setting, and how many processes had it. */
struct setting {
    const char *key;
    const char *value;
    int64_t process_count;
};

struct loss {
    const char *kind;
    int64_t count;
};

/* Something that the trace lacks, or that a reader must know to trust it. */
struct note {
    const char *kind;
    const char *text;
};

struct summary {
    const char *command; /* NULL if not known */
    bool complete;
    int64_t exit_code;   /* -1 if not known */
    int64_t exit_signal; /* 0 if none */
    int64_t duration_ns; /* of the recording */
    int64_t recorded_ns; /* wall-clock time from the first CUDA call to the exit */
    int64_t run_ns;      /* the same without fftscope */
    int64_t process_ns;  /* that, summed over processes */
    /* "host", "GPU" or "copies"; NULL, and the next two 0, without all the GPU's times. Then the
     * time from the first execution to the last GPU work, and how much of it that work adds. */
    const char *bound;
    int64_t working_ns;
    int64_t gpu_bound_ns;
    int64_t process_count;
    bool has_gpu_times;
    struct totals totals;
    struct time_split time;
    struct shape_summary *shapes; /* those that took longest first */
    size_t shape_count;
    struct line_summary *lines; /* likewise; the first MAX_LINES of all_lines */
    size_t line_count;
    int64_t all_lines;
    struct precision_set *precision_sets;
    size_t precision_set_count;
    struct work_memory memory;
    struct latency latency;
    struct setting *environment;
    size_t setting_count;
    struct loss *losses;
    size_t loss_count;
    struct note *notes;
    size_t note_count;
};
