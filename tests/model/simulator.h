/* A program on a machine with one GPU and no noise, whose records go straight to the recorder. The
 * same machine times a program's fixed form, so a predicted saving has an exact one to meet. */
#pragma once

#include "analyzer/analysis.h"

/* All times are in microseconds. Calls are made by the thread last chosen, at first 0. */
void on_thread(int thread);
void join_thread(int thread);
void compute(int64_t time_us);
void sleep_for(int64_t time_us);

/* Planning and destroying wait for the GPU, and then take their time. */
uint32_t plan(int length, int64_t time_us);
void destroy(uint32_t key, int64_t time_us);

/* As for a window of a run, which is told only the plan's shape. */
uint32_t plan_before_recording(int length);

/* It compiles before it waits, and takes 100 us besides. */
uint32_t plan_and_compile(int length, int64_t compile_us);

/* A launch waits for room once a thousand kernels are queued. Between the parts of an execution
 * lies a quarter of the time of a launch. */
void execute(uint32_t key, uint64_t input, int64_t gpu_us);
void execute_in_parts(uint32_t key, int kernels, int64_t each_us);
void launch_kernel(int64_t gpu_us);
void launch_named(const char *name, int64_t gpu_us);
void synchronise(void);

/* It waits until it is done. */
void copy_to_host(int64_t gpu_us);

/* Work goes to the stream last chosen, at first 0. Streams do not slow each other. */
void on_stream(int stream);

/* A block of virtual memory, in steps that take 20 us each and do not wait for the GPU. */
void map_block(void);
void unmap_block(void);

/* From now on. Until then they take almost no time. */
void launches_take(int64_t time_us);

/* Asks for a host function after the work so far. If it `waits`, it sleeps until that has run. */
void call_back(bool waits);

/* Sleeps until fewer than `limit` kernels are queued or running, and takes `waking_us` to wake. */
void keep_within(uint32_t limit, int64_t waking_us);

/* Unless this is set, the process has made its first plan before the program begins. */
extern bool starts_cold;

/* How long fftscope takes to read the stack before each cuFFT call, while it records. */
extern int64_t stack_walk_us;

/* Runs `program(fixed)`, and returns its nanoseconds. */
int64_t time_program(void (*program)(bool fixed), bool fixed);

/* The analysis of its faulty form, which lasts until the next. */
const struct analysis *record_program(void (*program)(bool fixed), bool with_gpu_times,
                                      int64_t max_bytes);
