/* Pairs that lose time in their transforms and copies. */
#include "pairs.h"

struct loop {
    int height, width, batch, rounds;
    int host_us;
    bool in_graph;
};

static void run_loop(struct loop loop) {
    cufftHandle plan = 0;
    cudaGraphExec_t graph = NULL;
    PLAN_C2C(&plan, loop.height, loop.width, loop.batch);
    if (loop.in_graph) {
        begin_capture();
        transform(plan);
        graph = end_capture();
    }
    for (int round = 0; round < loop.rounds; round++) {
        if (graph)
            CUDA(cudaGraphLaunch(graph, stream));
        else
            transform(plan);
        compute_on_host(loop.host_us);
    }
    wait_for_stream();
    if (graph)
        CUDA(cudaGraphExecDestroy(graph));
    CUFFT(cufftDestroy(plan));
}

static void long_prime(bool fixed) {
    run_loop((struct loop){0, fixed ? 10080 : 10007, 1024, .rounds = 200});
}

/* More launches than the driver queues. */
static void short_prime(bool fixed) {
    run_loop((struct loop){0, fixed ? 1024 : 1021, 4096, .rounds = 2500});
}

static void prime_image(bool fixed) {
    run_loop((struct loop){fixed ? 1024 : 1021, fixed ? 2048 : 2039, 4, .rounds = 400});
}

static void prime_in_a_graph(bool fixed) {
    run_loop((struct loop){0, fixed ? 10080 : 10007, 1024, 200, .in_graph = true});
}

static void prime_behind_the_host(bool fixed) {
    run_loop((struct loop){0, fixed ? 1024 : 1021, 4096, 600, .host_us = 300});
}

static void prime_half_behind_the_host(bool fixed) {
    run_loop((struct loop){0, fixed ? 10080 : 10007, 1024, 200, .host_us = 400});
}

/* One transform at a time, so that launching takes as long as the kernels do. */
static void prime_launches_behind_the_host(bool fixed) {
    run_loop((struct loop){0, fixed ? 10080 : 10007, 1, 5000, .host_us = 15});
}

static void loop_of_rows(bool fixed) {
    enum { LENGTH = 256, ROWS = 4096 };
    cufftHandle plan = 0;
    PLAN_C2C(&plan, 0, LENGTH, fixed ? ROWS : 1);
    for (int round = 0; round < 10; round++) {
        for (size_t row = 0; row < (fixed ? 1 : ROWS); row++)
            CUFFT(cufftExecC2C(plan, in + row * LENGTH, out + row * LENGTH, CUFFT_FORWARD));
        wait_for_stream();
    }
    CUFFT(cufftDestroy(plan));
}

static void loop_of_real_tiles(bool fixed) {
    enum { EDGE = 64, TILES = 2048, SPECTRUM = EDGE * (EDGE / 2 + 1) };
    cufftHandle plan = 0;
    CUFFT(cufftPlanMany(&plan, 2, (int[]){EDGE, EDGE}, NULL, 1, 0, NULL, 1, 0, CUFFT_R2C,
                        fixed ? TILES : 1));
    for (int round = 0; round < 8; round++)
        for (size_t tile = 0; tile < (fixed ? 1 : TILES); tile++)
            CUFFT(cufftExecR2C(plan, (float *)(out + tile * SPECTRUM), out + tile * SPECTRUM));
    CUFFT(cufftDestroy(plan));
}

/* No plan can do this loop, so the fix is a graph. */
static void loop_over_a_middle_axis(bool fixed) {
    enum { SLABS = 512, LENGTH = 64, WIDTH = 32, ROUNDS = 60 };
    int length = LENGTH;
    cufftHandle plan = 0;
    CUFFT(cufftPlanMany(&plan, 1, &length, &length, WIDTH, 1, &length, WIDTH, 1, CUFFT_C2C, WIDTH));
    CUFFT(cufftSetStream(plan, stream));
    if (fixed)
        begin_capture();
    for (int round = 0; round < (fixed ? 1 : ROUNDS); round++)
        for (size_t at = 0; at < (size_t)SLABS * LENGTH * WIDTH; at += (size_t)LENGTH * WIDTH)
            CUFFT(cufftExecC2C(plan, in + at, out + at, CUFFT_FORWARD));
    cudaGraphExec_t graph = fixed ? end_capture() : NULL;
    for (int round = 0; graph && round < ROUNDS; round++)
        CUDA(cudaGraphLaunch(graph, stream));
    wait_for_stream();
    if (graph)
        CUDA(cudaGraphExecDestroy(graph));
    CUFFT(cufftDestroy(plan));
}

static void round_trips(bool fixed) {
    enum { EDGE = 1024, ROUNDS = 100 };
    static cufftComplex host[EDGE * EDGE];
    cufftHandle plan = 0;
    PLAN_C2C(&plan, EDGE, EDGE, 1);
    for (int round = 0; round < ROUNDS; round++) {
        if (!round || !fixed)
            CUDA(cudaMemcpyAsync(in, host, sizeof host, cudaMemcpyHostToDevice, stream));
        transform(plan);
        if (!fixed || round == ROUNDS - 1)
            CUDA(cudaMemcpyAsync(host, out, sizeof host, cudaMemcpyDeviceToHost, stream));
        wait_for_stream();
    }
    CUFFT(cufftDestroy(plan));
}

static void wide_strides(bool fixed) {
    int length = 4096;
    int stride = fixed ? 1 : 8;
    cufftHandle plan = 0;
    CUFFT(cufftPlanMany(&plan, 1, &length, &length, stride, stride * length, &length, stride,
                        stride * length, CUFFT_C2C, 2048));
    for (int round = 0; round < 300; round++)
        transform(plan);
    CUFFT(cufftDestroy(plan));
}

const struct pair execution_pairs[] = {PAIR(long_prime, "slow-size"),
                                       PAIR(short_prime, "slow-size"),
                                       PAIR(prime_image, "slow-size"),
                                       PAIR(prime_in_a_graph, "slow-size"),
                                       PAIR(prime_behind_the_host, "slow-size"),
                                       PAIR(prime_half_behind_the_host, "slow-size"),
                                       PAIR(prime_launches_behind_the_host, "slow-size"),
                                       PAIR(loop_of_rows, "unbatched"),
                                       PAIR(loop_of_real_tiles, "unbatched"),
                                       PAIR(loop_over_a_middle_axis, "unbatched"),
                                       PAIR(round_trips, "transfer-bound"),
                                       PAIR(wide_strides, "low-throughput"),
                                       {0}};
