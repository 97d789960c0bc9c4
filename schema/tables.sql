-- The private tables of a trace, format 2. views.sql holds the public face. A change here makes a
-- new format, which needs a migration: see migrations/migrate.h.
--
-- Two layers hold what happened. The *kind* tables (event_kind, work_kind, series) and `plan` carry
-- exact counts and totals, and are all that a rule needs. The *row* tables (call,
-- driver_event, phase, work) hold single occurrences in as few bytes as possible, and are thinned
-- when a trace nears its size limit.
--
-- Times are nanoseconds since the start of the recording (meta.origin_unix_ns). A comment
-- "-> table" marks a reference. The one row of a small dictionary is shared by all processes.

-- Keys: fftscope_version, origin_unix_ns, state ('recording' or 'complete'), duration_ns (so far),
-- command (quoted for a shell), exit_code or exit_signal, max_bytes, thinned_from_ns (absent while
-- every row is kept), deadline_ns, merged_traces, rows_left_out (1 after a merge of totals alone),
-- left_running (1 if processes that the command had started outlived the recording),
-- window (in words, if only that part of the run was recorded),
-- suppress (as given to --suppress), redacted (1 once paths, host names and arguments have been taken out).
-- A temporary copy that schema/slice/ has narrowed also has slice_from_ns, slice_to_ns, slice_phase
-- and slice_gaps_ns (the time between its processes' stretches).
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE process (
    id INTEGER PRIMARY KEY,
    pid INTEGER NOT NULL,
    parent_pid INTEGER,
    host TEXT NOT NULL,
    rank INTEGER, -- from the launcher (MPI, Slurm, torchrun)
    name TEXT NOT NULL,
    command TEXT NOT NULL,
    start_ns INTEGER NOT NULL, -- its first CUDA or cuFFT call
    end_ns INTEGER NOT NULL, -- its exit, or the last moment seen
    -- 'running', 'exited', 'died' (by a signal, or exec) or 'outlived' (the recording)
    ending TEXT NOT NULL,
    -- 'cupti', 'events', 'nsys', 'handed over' (CUPTI, until gpu_until_ns) or 'none'
    gpu_source TEXT NOT NULL,
    gpu_note TEXT, -- why GPU times are missing or cut short, with the remedy
    gpu_until_ns INTEGER,
    -- The most that its live plans held at once in work areas that cuFFT allocated, and when.
    peak_work_bytes INTEGER NOT NULL,
    peak_work_ns INTEGER,
    -- 1 if only some of its GPU work was timed, as under --light. Its work_kind rows then add up to
    -- that sample. A plan's gpu_ns stands for all of its executions, or is 0 if none was timed.
    sampled INTEGER NOT NULL,
    -- From the cost model: how much longer fftscope made it; what CUPTI added to the time of its
    -- executions on the host; the time without fftscope from its
    -- first execution to the end of its last GPU work; and how much of that the GPU's work adds.
    -- The last two are NULL unless all of that work was timed as it was recorded.
    tool_ns INTEGER NOT NULL,
    exec_tool_ns INTEGER NOT NULL,
    working_ns INTEGER,
    gpu_bound_ns INTEGER
);

-- Keys: driver_version (of CUDA, as 13000), cufft_version (as 12000), cufft_path, cufft_static ('1':
-- cuFFT's kernels ran and no call was wrapped), cupti_version, cupti_path, python_version,
-- jit_cache_path, jit_cache_state ('on', 'disabled' or 'unwritable'), jit_records ('on' under
-- --jit), nvidia_driver, nvml ('on', or why not), preemption, os, and env.NAME for each CUDA_* and CUFFT_* setting that affects loading.
-- With `sanitize`: sanitize ('on'), and from the process's end sanitize_executions and
-- sanitize_unchecked.REASON.
-- With the plan cache: plan_cache ('on' or 'no-wait') and, from the process's exit, plan_cache_hits,
-- plan_cache_misses, plan_cache_evictions, plan_cache_saved_ns (absent if only a bound is known),
-- plan_cache_uncached.REASON, plan_cache_shared_loads and plan_cache_unshared.REASON.
-- A key can have several values, as when a process loads two versions of cuFFT.
CREATE TABLE setting (
    process_id INTEGER NOT NULL, -- -> process
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (process_id, key, value)
) WITHOUT ROWID;

-- A GPU as one process numbers it. What is not known is NULL.
CREATE TABLE device (
    process_id INTEGER NOT NULL, -- -> process
    ordinal INTEGER NOT NULL,
    uuid TEXT,
    name TEXT,
    compute_capability INTEGER, -- as 90
    memory_bytes INTEGER,
    bandwidth_bytes_per_s INTEGER, -- the memory's peak, from its clock and bus width
    l2_bytes INTEGER,
    integrated INTEGER,
    display INTEGER, -- 1 if a display is attached
    power_mode TEXT,
    PRIMARY KEY (process_id, ordinal)
) WITHOUT ROWID;

CREATE TABLE thread (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL, -- -> process
    tid INTEGER NOT NULL,
    name TEXT
);

-- What makes two plans on one device interchangeable, normalised.
CREATE TABLE shape (
    id INTEGER PRIMARY KEY,
    label TEXT NOT NULL UNIQUE, -- 'C2C 1024x1024, batch 1'; it names every other column
    rank INTEGER NOT NULL,
    nx INTEGER NOT NULL, -- the outermost size, as in cufftPlan3d
    ny INTEGER,
    nz INTEGER,
    batch INTEGER NOT NULL,
    type TEXT NOT NULL, -- C2C, R2C, C2R, Z2Z, D2Z, Z2D; or C2C-FP16, R2C-BF16 and so on
    transform TEXT NOT NULL, -- C2C, R2C or C2R, whatever the precision
    precision TEXT NOT NULL, -- FP16, BF16, FP32 or FP64
    layout TEXT, -- the rest in words, for people to read; NULL if packed
    -- As given to cufftPlanMany. All are 0 if it is packed, and so is what cuFFT ignores.
    in_embed_y INTEGER NOT NULL,
    in_embed_z INTEGER NOT NULL,
    in_stride INTEGER NOT NULL,
    in_distance INTEGER NOT NULL,
    out_embed_y INTEGER NOT NULL,
    out_embed_z INTEGER NOT NULL,
    out_stride INTEGER NOT NULL,
    out_distance INTEGER NOT NULL
);

-- One line of source, or module+offset where there is no symbol.
CREATE TABLE site (
    id INTEGER PRIMARY KEY,
    function TEXT NOT NULL,
    file TEXT,
    line INTEGER,
    -- The path of the binary; 'python'; or 'autograd' for an operation of PyTorch's backward pass,
    -- which `function` names, and whose file and line are those of the forward pass.
    module TEXT NOT NULL
);

CREATE TABLE stack (
    id INTEGER PRIMARY KEY,
    site_id INTEGER, -- -> site: the innermost frame in the user's own code
    -- What stands between the user and CUDA: 'c' (nothing), 'pytorch', 'cupy', 'jax', 'tensorflow',
    -- 'julia', 'arrayfire', 'cufftw' or 'python' (some other Python package).
    framework TEXT NOT NULL
);

CREATE TABLE stack_frame (
    stack_id INTEGER NOT NULL, -- -> stack
    depth INTEGER NOT NULL, -- 0 is innermost; Python frames follow the native ones
    site_id INTEGER NOT NULL, -- -> site
    PRIMARY KEY (stack_id, depth)
) WITHOUT ROWID;

-- One lifetime of a cuFFT handle. Once a trace is short of room, destroyed plans that agree in
-- process, device, shape, stack and repeat are added into one row with folded = 1. A sum over this
-- table is therefore always exact. In a folded row [sum], [min] and [max] say how a column is
-- combined; the others come from the first plan.
CREATE TABLE plan (
    id INTEGER PRIMARY KEY,
    folded INTEGER NOT NULL,
    count INTEGER NOT NULL, -- [sum] 0 for a plan that was made before the window or the slice
    process_id INTEGER NOT NULL, -- -> process
    thread_id INTEGER NOT NULL, -- -> thread
    device INTEGER,
    shape_id INTEGER, -- -> shape; NULL if never planned, or planned by an undeclared function
    stack_id INTEGER, -- -> stack of the planning call, or of cufftCreate until there is one
    planned INTEGER NOT NULL, -- 0 for a handle that no planning call succeeded on
    work_bytes INTEGER,
    owns_work INTEGER NOT NULL, -- 1 if cuFFT allocated the work area and the program kept it
    created_ns INTEGER NOT NULL, -- [min]
    destroyed_ns INTEGER, -- [max]
    -- 0: needed. 1: an equal plan had been destroyed, and no earlier repeat took its place.
    -- 2: an equal plan of this thread and stream was alive, had run, and never ran again.
    repeat INTEGER NOT NULL,
    first_in_process INTEGER NOT NULL, -- 1 for the plan that paid for cuFFT's start on its device
    live_plans INTEGER NOT NULL, -- [max] the process's other live plans when it was planned
    -- [max] For a shape used before: the entries that an LRU cache needed to still hold it, and
    -- their work areas. Otherwise 0.
    lru_entries INTEGER NOT NULL,
    lru_bytes INTEGER NOT NULL,
    -- [sum] Time in cufftCreate and the planning call. The next six are parts of it. module_ns and
    -- alloc_ns are disjoint; jit_ns lies mostly within module_ns; the last two overlap any.
    plan_ns INTEGER NOT NULL,
    module_ns INTEGER NOT NULL,
    alloc_ns INTEGER NOT NULL,
    jit_ns INTEGER NOT NULL, -- compiling, and reading and writing the JIT cache
    tool_ns INTEGER NOT NULL, -- fftscope's start-up and CUPTI's part in loads: not cuFFT's time
    plan_busy_ns INTEGER NOT NULL, -- the GPU was running work that other calls had launched
    contended_ns INTEGER NOT NULL, -- the share lost to other threads planning at once: (n-1)/n
    destroy_ns INTEGER NOT NULL, -- [sum] time in cufftDestroy; the next two are parts of it
    unload_ns INTEGER NOT NULL,
    destroy_busy_ns INTEGER NOT NULL,
    module_loads INTEGER NOT NULL, -- [sum]
    module_reloads INTEGER NOT NULL, -- [sum] loads of an image that this context had loaded before
    reload_ns INTEGER NOT NULL, -- [sum] their part of module_ns
    jit_compiles INTEGER NOT NULL, -- [sum]
    exec_count INTEGER NOT NULL, -- [sum] successful executions
    exec_ns INTEGER NOT NULL, -- [sum] their time on the host
    gpu_ns INTEGER NOT NULL, -- [sum] their time on the GPU; an estimate under --light
    last_exec_ns INTEGER, -- [max]
    -- [sum] Executions in runs of three or more whose pointers advance by a constant step, on one
    -- stream, with nothing else launched or waited for between them; and the number of such runs.
    strided_execs INTEGER NOT NULL,
    strided_runs INTEGER NOT NULL,
    in_step_bytes INTEGER NOT NULL,
    out_step_bytes INTEGER NOT NULL,
    -- [sum] Executions that overlapped another on the GPU, on two streams with one work area.
    overlaps INTEGER NOT NULL,
    -- [sum] Executions that a graph captured, and how often graphs then ran them.
    captured_execs INTEGER NOT NULL,
    replayed_execs INTEGER NOT NULL,
    in_place_execs INTEGER NOT NULL, -- [sum]
    -- [max] The device memory that planning allocated and the plan kept: tables, and a work area of
    -- its own. 0 in a trace of format 1.
    allocated_bytes INTEGER NOT NULL,
    -- [max] The executions in the longest strided run. A trace of format 1 has their mean.
    longest_run INTEGER NOT NULL
);

-- Host events that agree in all but their times, plan and pointers; with their exact totals.
CREATE TABLE event_kind (
    id INTEGER PRIMARY KEY,
    thread_id INTEGER NOT NULL, -- -> thread
    name TEXT NOT NULL, -- the function, or for a span what it was
    -- cuFFT calls: 'create', 'plan', 'exec', 'destroy', 'setting', 'query'.
    -- Driver calls: 'init', 'load', 'unload', 'alloc', 'free', 'map', 'sync', 'event', 'order',
    -- 'context'.
    -- Spans: 'jit' (named 'compile', 'cache load' or 'cache store'), 'lazy-load', 'migration', and
    -- 'tool' for the work of fftscope and CUPTI.
    -- The program's NVTX ranges: 'phase', named as the range is. 'in-phase' has no rows: it counts
    -- again the calls of one stack and shape that were made with that range innermost.
    role TEXT NOT NULL,
    is_cufft INTEGER NOT NULL,
    within TEXT, -- the role of the cuFFT call around it; stack and shape are then that call's
    status INTEGER, -- NULL for calls that never returned, which count until their process ended
    -- For a failed cuFFT call given a handle: 'live', 'unplanned', 'destroyed' or 'unknown'.
    handle TEXT,
    stack_id INTEGER, -- -> stack
    shape_id INTEGER, -- -> shape; for a failed planning call, the one asked for
    stream INTEGER, -- the handle's value
    direction INTEGER,
    image_hash TEXT, -- 16 hex digits
    image_bytes INTEGER,
    reload INTEGER NOT NULL, -- 1 for a load of an image that its context had loaded before
    -- At the first of them: the process's live plans, and the work areas that cuFFT held for them.
    live_plans INTEGER NOT NULL,
    held_bytes INTEGER NOT NULL,
    -- The values of the first of them. Rows hold only how far theirs lie from these.
    input_base INTEGER NOT NULL,
    output_base INTEGER NOT NULL,
    object_base INTEGER NOT NULL,
    count INTEGER NOT NULL,
    total_ns INTEGER NOT NULL,
    max_ns INTEGER NOT NULL,
    first_ns INTEGER NOT NULL, -- the start of the first
    first_duration_ns INTEGER NOT NULL,
    last_ns INTEGER NOT NULL -- the end of the last
);

-- The next three tables share one series of ids, in order of time, and id >> 8 -> event_block. Rows
-- count time from a base that 256 neighbours share, which halves the bytes of a time.
CREATE TABLE event_block (id INTEGER PRIMARY KEY, base_ns INTEGER NOT NULL);

CREATE TABLE call (
    id INTEGER PRIMARY KEY,
    kind_id INTEGER NOT NULL, -- -> event_kind
    offset_ns INTEGER NOT NULL,
    duration_ns INTEGER, -- NULL if it never returned
    plan_id INTEGER, -- -> plan
    input INTEGER NOT NULL, -- added to input_base: an execution's pointer
    output INTEGER NOT NULL, -- added to output_base
    object INTEGER NOT NULL -- added to object_base: the stream, work area or number that it sets
);

-- Driver calls and spans.
CREATE TABLE driver_event (
    id INTEGER PRIMARY KEY,
    kind_id INTEGER NOT NULL, -- -> event_kind
    offset_ns INTEGER NOT NULL,
    duration_ns INTEGER,
    call_id INTEGER, -- -> call: the cuFFT call around it
    object INTEGER NOT NULL, -- added to object_base: an address, or a CUDA event
    bytes INTEGER, -- of an allocation
    frame_lead_ns INTEGER -- for a synchronise that ends a frame: how long before it that began
);

CREATE TABLE phase (
    id INTEGER PRIMARY KEY,
    kind_id INTEGER NOT NULL, -- -> event_kind
    offset_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL, -- until its end, or until it was last seen
    number INTEGER, -- that its name has lost
    pushed INTEGER NOT NULL, -- 0 if it was started
    ended INTEGER NOT NULL
);

-- GPU work that agrees in all but its times, and in size to within an eighth; with exact totals.
CREATE TABLE work_kind (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL, -- -> process
    kind TEXT NOT NULL, -- 'kernel', 'memcpy' or 'memset'
    name TEXT NOT NULL, -- demangled; for a copy 'HtoD', 'DtoH', 'DtoD', 'HtoH' or 'PtoP'
    pageable INTEGER NOT NULL, -- 1 for a copy from or to host memory that is not pinned
    in_graph INTEGER NOT NULL,
    device INTEGER NOT NULL,
    stream INTEGER NOT NULL, -- as CUPTI and Nsight Systems number it
    within TEXT, -- the role of the cuFFT call that launched it
    stack_id INTEGER, -- -> stack of that call
    shape_id INTEGER, -- -> shape
    size_base INTEGER NOT NULL, -- bytes, or a kernel's threads
    count INTEGER NOT NULL,
    total_ns INTEGER NOT NULL,
    total_size INTEGER NOT NULL,
    first_ns INTEGER NOT NULL,
    last_ns INTEGER NOT NULL
);

-- The part of a work_kind that only moved data, and ran next to the executions of one stack and
-- shape: on their thread and stream, with no other kind of work between.
CREATE TABLE glue (
    id INTEGER PRIMARY KEY,
    work_kind_id INTEGER NOT NULL, -- -> work_kind
    stack_id INTEGER, -- -> stack of the execution
    shape_id INTEGER, -- -> shape
    -- 'copy', 'cast', 'transpose', 'shift', 'pad', 'scale' or 'mirror'; or 'window' for a product of
    -- two arrays and any padding before it, which is glue only inside an stft.
    kind TEXT NOT NULL,
    is_before INTEGER NOT NULL, -- 0 if it followed the execution
    count INTEGER NOT NULL,
    total_ns INTEGER NOT NULL
);

CREATE TABLE work_block (
    id INTEGER PRIMARY KEY,
    base_ns INTEGER NOT NULL,
    base_event_id INTEGER NOT NULL
);

CREATE TABLE work (
    id INTEGER PRIMARY KEY, -- id >> 8 -> work_block
    kind_id INTEGER NOT NULL, -- -> work_kind
    offset_ns INTEGER NOT NULL, -- of its start on the GPU
    duration_ns INTEGER NOT NULL,
    gap_ns INTEGER, -- NULL, like the next two, if the launch was not seen
    queued_ns INTEGER, -- gap less stall; NULL also behind a host function
    launch_duration_ns INTEGER,
    event_offset INTEGER, -- added to base_event_id -> call: the cuFFT call that launched it
    size INTEGER NOT NULL -- added to the kind's size_base
);

-- The distribution of one measure over things of one kind (schema/store/histogram.h).
--   'gap', 'stall', 'launch' (the call's duration), 'duration' (on the GPU): for a work_kind.
--   'frame': from a thread's first launch or execution to the end of the synchronise after it, for
--   frames that end in the same place and hold the same number of launches and the same shapes.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL, -- -> process
    metric TEXT NOT NULL,
    work_kind_id INTEGER, -- -> work_kind
    stack_id INTEGER, -- -> stack: a frame's synchronise
    shape_id INTEGER, -- -> shape: a frame's last execution
    mixed INTEGER NOT NULL, -- 1 for the frames left over when a process has too many kinds
    count INTEGER NOT NULL,
    total_ns INTEGER NOT NULL,
    min_ns INTEGER NOT NULL,
    max_ns INTEGER NOT NULL,
    first_value_ns INTEGER NOT NULL,
    over_deadline INTEGER NOT NULL, -- frames longer than meta.deadline_ns
    histogram BLOB NOT NULL
);

-- All of a process's frames, or stalls, in one stretch of time. Stretches double as a run grows.
CREATE TABLE series_window (
    process_id INTEGER NOT NULL, -- -> process
    metric TEXT NOT NULL,
    start_ns INTEGER NOT NULL,
    length_ns INTEGER NOT NULL,
    max_ns INTEGER NOT NULL,
    histogram BLOB NOT NULL,
    UNIQUE (process_id, metric, start_ns)
);

-- Candidates for spikes: the 'stall', 'duration' and 'frame' values that were above 1.5 times their
-- series' median so far plus 20 us, with what went on at the time. Past a limit the ones with the
-- least excess give way; the histograms still count them.
CREATE TABLE outlier (
    id INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL, -- -> series
    thread_id INTEGER, -- -> thread that launched it, or ran the frame
    ordinal INTEGER NOT NULL, -- how many of its series came before it
    start_ns INTEGER NOT NULL,
    value_ns INTEGER NOT NULL,
    -- The part of it spent on the host: inside the launch call for a stall, before the synchronise
    -- for a frame.
    host_ns INTEGER NOT NULL,
    own_work_ns INTEGER NOT NULL, -- the part in which the process's other work ran on the GPU
    -- The host event of the process, on any thread, that covers most of it, and by how much. Only
    -- roles that can hold others up count: create, plan, destroy, init, load, unload, alloc, free,
    -- context, jit, lazy-load, migration and tool.
    blocker_kind_id INTEGER, -- -> event_kind
    blocker_ns INTEGER NOT NULL,
    -- How long the thread was runnable and off the processor, by the kernel's account, in the
    -- samples that overlap it. NULL where the kernel does not say.
    descheduled_ns INTEGER
);

-- NVML's view of a GPU that the process uses, from start_ns to end_ns. A row lasts while nothing
-- but clocks, heat and power change.
CREATE TABLE gpu_sample (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL, -- -> process
    device INTEGER NOT NULL,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    min_sm_mhz INTEGER,
    max_sm_mhz INTEGER,
    max_celsius INTEGER,
    max_milliwatts INTEGER,
    throttle TEXT, -- 'power', 'thermal' or 'hardware'; NULL if none
    -- Processes on the GPU besides this one, traced or not. NULL where NVML cannot see them.
    other_processes INTEGER,
    other_names TEXT -- 'name (pid)', comma-separated, where they are known
);

-- From the cost model: how much sooner the process would end, without fftscope, if one piece of its
-- time were removed. Each piece's saving is shared out among stacks and shapes.
CREATE TABLE saving (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL, -- -> process
    -- On the host: 'first plan', other 'planning' (and destroying), 'size query', 'reload',
    -- 'allocation', and 'loop' for executions whose pointers advance by a constant step. On the GPU:
    -- 'fft', 'transfer', 'glue' for all work that only moves data on the device, next to a transform
    -- or not, and 'GPU work' for those and the rest together.
    piece TEXT NOT NULL,
    stack_id INTEGER, -- -> stack of the call; for planning, loops and FFTs that of the planning call
    shape_id INTEGER, -- -> shape; NULL also for all that there was no room to tell apart
    time_ns INTEGER NOT NULL, -- that the piece took, less the next
    -- That its calls waited for the GPU. For FFTs, the host's time in the launches that Bluestein's
    -- algorithm adds.
    wait_ns INTEGER NOT NULL,
    -- The part of time_ns in calls whose thread had launched nothing since its last wait. Without
    -- GPU times the rest may be waiting.
    certain_ns INTEGER NOT NULL,
    -- The savings may come out a little below 0. Without the piece; with half of the time of FFTs, glue
    -- or GPU work; and for planning, with only its waits left, and with only those gone. For FFTs the
    -- last is what is gained beyond the first, without the launches of wait_ns.
    saved_ns INTEGER NOT NULL,
    half_saved_ns INTEGER NOT NULL,
    work_saved_ns INTEGER NOT NULL,
    wait_saved_ns INTEGER NOT NULL
);

-- A misuse of cuFFT, with the numbers of the first time that it happened at this stack.
--
--   cause              detail                     other                 amount, other_amount
--   out-of-bounds      overrun, length-is-total,  the allocation        bytes needed, and there
--                      sizes-reversed, half-spectrum, element-size,
--                      overrun-inside (of a pointer into the allocation)
--                      freed, host                the freeing
--   unpadded-in-place  allocation, embeds         the allocation        bytes padded, and dense
--                      filled-dense, read-dense   the copy              the same
--   type-mismatch
--   stale-handle       destroyed, reused          cufftDestroy
--   overlap            itself, or none            the other buffer      bytes between their starts
--   race               unordered, stream-not-set, the other work        the two streams
--                      work-area
--                      stream-destroyed           its destruction
--   input-destroyed                               the C2R
--   not-hermitian                                                       billionths of the energy
--   overflow                                                            values not finite, and all
CREATE TABLE mistake (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL, -- -> process
    cause TEXT NOT NULL,
    detail TEXT,
    name TEXT NOT NULL, -- the function that was called
    stack_id INTEGER, -- -> stack
    shape_id INTEGER, -- -> shape
    plan_stack_id INTEGER, -- -> stack of the planning call
    buffer TEXT, -- 'input', 'output' or 'work area'
    other TEXT, -- the other function, or the other buffer
    other_stack_id INTEGER, -- -> stack
    amount INTEGER,
    other_amount INTEGER,
    count INTEGER NOT NULL,
    first_ns INTEGER NOT NULL,
    last_ns INTEGER NOT NULL
);

-- How things stood at the first cuFFT call of a kind that failed.
CREATE TABLE failure (
    id INTEGER PRIMARY KEY,
    event_kind_id INTEGER NOT NULL, -- -> event_kind
    plan_stack_id INTEGER, -- -> stack of the planning call
    context TEXT, -- if the thread's was not the plan's: 'none', 'other' or 'other device'
    -- 2 if the driver refused a call inside this one for lack of memory. Otherwise the CUresult
    -- with which it then refused a harmless call.
    driver_status INTEGER,
    asked_bytes INTEGER, -- of an allocation that failed inside it
    free_bytes INTEGER,
    program_bytes INTEGER NOT NULL -- that the program had allocated on its devices
);

-- The executions of one stack and shape whose whole input `sanitize` has read. It stops reading once
-- nothing is left to prove, so a count only says something if it is of all of them. A slice keeps
-- these as they are.
CREATE TABLE survey (
    id INTEGER PRIMARY KEY,
    process_id INTEGER NOT NULL, -- -> process
    stack_id INTEGER, -- -> stack
    shape_id INTEGER, -- -> shape
    count INTEGER NOT NULL,
    repeats INTEGER NOT NULL, -- inputs that equal the one read before, bit for bit
    -- Of a complex transform: those whose imaginary parts are no more than rounding.
    real_inputs INTEGER NOT NULL,
    real_outputs INTEGER NOT NULL
);

-- What could not be recorded. docs/trace.md lists the kinds.
CREATE TABLE loss (
    process_id INTEGER NOT NULL, -- -> process; 0 for the recording as a whole
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (process_id, kind)
) WITHOUT ROWID;
