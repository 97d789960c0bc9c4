/* latency-spike: frames, stalls and kernels that took far longer than their own kind, one finding
 * for each cause. analyzer/spikes/ finds and explains them; this judges whether they matter.
 *
 * Every machine has strays, so spikes warn only when there are many and they take a steady share of
 * the run. A beat is no accident, so periodic spikes need a smaller share. */
#include "analyzer/findings/rule.h"

#include "analyzer/spikes/incident.h"

extern const char latency_spike_sql[];

enum {
    MIN_SPIKES = 10,
    MIN_STEADY_NS = 10000000,
    MIN_PERIODIC_SPIKE_NS = 100000, /* above a timer tick */
    MAX_LISTED_SPIKES = 5000,
};
static const double periodic_share = 0.005;

static const struct {
    double warning_share; /* 0: never warns */
    const char *evidence;
    const char *fix;
} causes[CAUSE_COUNT] = {
    [CAUSE_UNKNOWN] = {0.10, "Nothing that was recorded explains them.",
                       "Check for other users of the GPU and the processor, and compare with a run "
                       "on an idle machine."},
    [CAUSE_OTHER_PROCESS] = {0.02, "Another process had the GPU.",
                             "Give the program a GPU or a MIG instance of its own, or share "
                             "through MPS; stream priorities "
                             "do not reach across processes."},
    [CAUSE_SLOW_LAUNCH] = {0.10, "The time went inside the launch call, on the host.",
                           "Launch from one thread, pin the host memory of copies, or replay the "
                           "frame as a CUDA graph."},
    [CAUSE_DESCHEDULED] = {0.05, "The thread was ready to run, and the kernel ran something else.",
                           "Give the thread a core of its own (taskset, isolcpus) or a real-time "
                           "priority (chrt), and "
                           "check the container's CPU quota."},
    [CAUSE_HOST_DELAY] =
        {0.10, "The time went on the host between launches, outside any recorded call.",
         "Look for I/O, locks, page faults or garbage collection between the frame's launches."},
    [CAUSE_MODULE_LOAD] =
        {0.02, "A module was being loaded or unloaded.",
         "Load modules, and run each kernel once, before the loop. For kernels that are "
         "built into the program or its libraries, CUDA_MODULE_LOADING=EAGER does that, but "
         "the start takes longer."},
    [CAUSE_JIT] =
        {0.02, "The driver was compiling a kernel.",
         "Run each kernel once before the loop, or build it for this GPU's architecture."},
    [CAUSE_PLANNING] = {0.02, "A plan was being made or destroyed.",
                        "Make every plan before the loop, and keep it."},
    [CAUSE_ALLOCATION] = {0.02, "Memory was being allocated or freed.",
                          "Allocate before the loop, or from a pool with cudaMallocAsync."},
    [CAUSE_CLOCKS] = {0.02, "The GPU's clocks had dropped.",
                      "Check the cooling and the power limit, and lock the clocks (nvidia-smi "
                      "-lgc, or jetson_clocks)."},
    [CAUSE_PAGE_MIGRATION] = {0.02, "Managed memory was migrating.",
                              "Prefetch with cudaMemPrefetchAsync, or use device memory."},
    [CAUSE_FIRST_USE] = {0, "This was the first use, which loads code and touches memory.",
                         "Run one frame at start-up, and leave it out of timings."},
    [CAUSE_PROFILER] = {0, "fftscope or CUPTI was at work.",
                        "None is needed: these do not occur without the recording."},
    [CAUSE_OWN_WORK] = {0, "The program's other work had the GPU.",
                        "If this work is the urgent one, give its stream a higher priority."},
    [CAUSE_TWO_PEAKS] =
        {0, "The times have two peaks, so this may be two kinds of work rather than a fault.",
         "Look for what differs between the two: the data, a branch, or whether the cache holds "
         "it."},
};

static enum severity judge(const struct blame *blame, enum cause cause) {
    const struct finding *finding = &blame->finding;
    double needed_share = causes[cause].warning_share;
    if (needed_share == 0 || finding->count < MIN_SPIKES * finding->process_count)
        return SEVERITY_INFO;
    if (finding->period_ns && blame_each(blame, "cost_ns") >= MIN_PERIODIC_SPIKE_NS)
        needed_share = periodic_share;
    double steady_ns = (double)finding->cost_ns *
                       ratio(blame_sum(blame, "steady_ns"), blame_sum(blame, "cost_ns"));
    if (steady_ns < MIN_STEADY_NS ||
        RATIO(steady_ns, blame->context->analysis->summary.run_ns) < needed_share)
        return SEVERITY_INFO;
    return severity_of_cost(blame->context, steady_ns) == SEVERITY_CRITICAL ? SEVERITY_CRITICAL
                                                                            : SEVERITY_WARNING;
}

static void describe_spikes(struct blame *blame) {
    const struct finding *finding = &blame->finding;
    if (finding->count == 1)
        add_evidence(blame, "%s had 1 spike, %s longer than usual.", blame->site,
                     DURATION(blame_max(blame, "worst_ns")));
    else
        add_evidence(blame, "%s had %s, %s longer than usual on average and %s at worst%s.",
                     blame->site, COUNTED(finding->count, "spike"),
                     DURATION(blame_each(blame, "cost_ns")), DURATION(blame_max(blame, "worst_ns")),
                     finding->period_ns ? arena_text(blame->context->arena, ", one every %s",
                                                     DURATION(finding->period_ns))
                                        : "");
    const char *metric = text_or(blame_text(blame, "metric"), "value");
    if (text_is(metric, "duration"))
        metric = text_or(blame_text(blame, "kind"), "kernel");
    double peak_ns = blame_lead(blame, "second_peak_ns");
    add_evidence(blame, "Such a %s usually takes %s%s; this hit 1 in %s.", metric,
                 DURATION(blame_lead(blame, "usual_ns")),
                 peak_ns > 0 ? arena_text(blame->context->arena, ", with a second peak at %s",
                                          DURATION(peak_ns))
                             : "",
                 NUMBER(ratio(blame_lead(blame, "series_count"), blame_lead(blame, "count"))));
    if (blame_sum(blame, "count") > blame_sum(blame, "listed") + 1)
        add_evidence(blame, "The trace keeps the worst %s; histograms give the count and the cost.",
                     NUMBER(blame_sum(blame, "listed")));
}

static const char *cause_details(struct blame *blame, enum cause cause) {
    struct analysis_context *context = blame->context;
    if (cause == CAUSE_OTHER_PROCESS && blame_lead(blame, "inferred") > 0)
        return " NVML could not see other processes, so this is inferred from timing.";
    if (cause == CAUSE_OTHER_PROCESS)
        return arena_text(context->arena, " NVML saw %s on it.",
                          text_or(blame_text(blame, "other_names"),
                                  COUNTED(blame_lead(blame, "other_processes"), "other process")));
    if (cause == CAUSE_CLOCKS && blame_lead(blame, "max_sm_mhz") == 0)
        return arena_text(context->arena, " NVML saw %s throttling.",
                          text_or(blame_text(blame, "throttle"), "some"));
    if (cause == CAUSE_CLOCKS)
        return arena_text(context->arena, " NVML saw %s to %s MHz and %s C; throttled by: %s.",
                          NUMBER(blame_lead(blame, "min_sm_mhz")),
                          NUMBER(blame_lead(blame, "max_sm_mhz")),
                          NUMBER(blame_lead(blame, "max_celsius")),
                          text_or(blame_text(blame, "throttle"), "nothing"));
    const char *blocker = blame_text(blame, "blocker");
    if (!blocker)
        return "";
    struct call_site site =
        site_of_stack(context->reader, amount_of(blame_lead(blame, "blocker_stack_id")), NULL);
    return arena_text(context->arena, " In progress: %s%s%s.", blocker, site.label ? " at " : "",
                      text_or(site.label, ""));
}

static void list_spikes(struct analysis_context *context, struct finding *finding, double listed) {
    size_t room = listed < MAX_LISTED_SPIKES ? (size_t)listed : MAX_LISTED_SPIKES;
    struct spike *spikes = arena_allocate(context->arena, room, sizeof *spikes);
    sqlite3_stmt *row =
        reader_query(context->reader, "SELECT k.*, p.pid FROM (SELECT * FROM spike WHERE cause = ? "
                                      "                        ORDER BY excess_ns DESC LIMIT ?) k "
                                      "JOIN process p ON p.id = k.process_id ORDER BY k.start_ns");
    sqlite3_bind_text(row, 1, finding->cause, -1, SQLITE_STATIC);
    sqlite3_bind_int64(row, 2, (int64_t)room);
    while (finding->spike_count < room && reader_row(context->reader, row))
        spikes[finding->spike_count++] =
            (struct spike){column_amount(row, "pid"), column_amount(row, "start_ns"),
                           column_amount(row, "end_ns"), column_amount(row, "excess_ns")};
    sqlite3_finalize(row);
    finding->spikes = spikes;
}

static bool describe(struct blame *blame) {
    struct finding *finding = &blame->finding;
    enum cause cause = cause_named(blame_text(blame, "key"));
    finding->cause = cause_name(cause);
    finding->period_ns = amount_of(blame_lead(blame, "period_ns"));
    finding->severity = judge(blame, cause);
    describe_spikes(blame);
    add_evidence(blame, "%s%s", causes[cause].evidence, cause_details(blame, cause));

    bool from_outside = cause == CAUSE_OTHER_PROCESS || cause == CAUSE_UNKNOWN;
    if (from_outside && finding->period_ns && blame_lead(blame, "display") > 0)
        set_fix(blame,
                "A display is attached to this GPU: run headless and compare the two runs. %s",
                causes[cause].fix);
    else
        set_fix(blame, "%s", causes[cause].fix);
    list_spikes(blame->context, finding, blame_sum(blame, "listed"));
    return true;
}

const struct rule latency_spike_rule = {"latency-spike", latency_spike_sql, describe};
