-- The trace's plans, added up in groups and with their time split into disjoint parts. The summary
-- and every rule about plans read them, so that they agree. Nothing changes them after this script.
-- Sums use total(), which cannot overflow.

-- Planning calls within 20 lines of one another in one function are one group of sites, as when
-- a library plans R2C and then C2R.
CREATE TEMP TABLE site_group (site_id INTEGER PRIMARY KEY, id);
INSERT INTO site_group
SELECT id, sum(opens) OVER (ORDER BY module, file, function, line, id)
FROM (SELECT *, coalesce(line - lag(line) OVER (PARTITION BY module, file, function
                                                ORDER BY line, id) > 20, 1) AS opens
      FROM site
      WHERE id IN (SELECT site_id FROM stack WHERE id IN (SELECT stack_id FROM plan)));

-- The processes whose JIT cache cannot work.
CREATE TEMP TABLE broken_cache (process_id INTEGER PRIMARY KEY, state);
INSERT INTO broken_cache
SELECT p.id, min(s.value) FROM process p JOIN setting s ON s.process_id = p.id
WHERE s.key = 'jit_cache_state' AND s.value <> 'on'
GROUP BY p.id;

-- What one execution must read and write, and how much slower its sizes are than good ones.
CREATE TEMP TABLE shape_size (id INTEGER PRIMARY KEY, rank, real_bytes, points, complex_points, bytes,
                              worst_factor);
INSERT INTO shape_size
SELECT id, max(1, min(rank, 3)), real_bytes, points, points / last * (last / 2 + 1),
       batch * real_bytes * CASE transform WHEN 'C2C' THEN 4 * points
                            ELSE points + 2 * points / last * (last / 2 + 1) END,
       max(largest_factor(nx), largest_factor(ny), largest_factor(nz))
FROM (SELECT *, 1.0 * nx * coalesce(ny, 1) * coalesce(nz, 1) AS points,
             coalesce(nz, ny, nx) AS last,
             CASE precision WHEN 'FP64' THEN 8 WHEN 'FP32' THEN 4 ELSE 2 END AS real_bytes
      FROM shape);

-- An OFFSET keeps SQLite from pasting a step's expressions into every use of them.
CREATE TEMP TABLE plan_group AS
WITH traced AS (
    -- Where CUPTI records a load from the JIT cache, nearly all of its time is that recording.
    SELECT n.*, b.state IS NOT NULL AS cache_broken,
           (p.gpu_source = 'cupti' AND b.state IS NULL AND jit_compiles = 0) * jit_ns AS tracing_ns,
           gpu_ns > 0 AND (p.sampled OR p.gpu_until_ns IS NULL OR last_exec_ns <= p.gpu_until_ns)
               AS timed,
           exec_count - captured_execs + replayed_execs AS runs
    FROM summed_plan n
    CROSS JOIN process p ON p.id = n.process_id
    LEFT JOIN broken_cache b ON b.process_id = n.process_id
    LIMIT -1 OFFSET 0
), own AS (
    SELECT *, max(0, plan_ns - tool_ns - tracing_ns) AS own_ns,
           max(0, module_ns - tracing_ns) AS own_module_ns,
           -- Without GPU times a compile shows only as a module load that takes far too long.
           CASE WHEN cache_broken AND jit_ns = 0 AND module_ns > 1e7 * module_loads
                THEN module_ns ELSE jit_ns - tracing_ns END AS seen_jit_ns
    FROM traced LIMIT -1 OFFSET 0
), compiled AS (
    SELECT *, max(0, min(seen_jit_ns, own_ns)) AS own_jit_ns FROM own LIMIT -1 OFFSET 0
), waited AS (
    SELECT *, max(0, min(plan_busy_ns, own_ns - own_jit_ns)) AS own_wait_ns,
           max(0, min(destroy_busy_ns, destroy_ns)) AS own_destroy_wait_ns,
           -- Threads that plan at once share the wall clock; this is each one's part of it.
           1 - coalesce(max(0, min(1, 1.0 * contended_ns / plan_ns)), 0) AS wall
    FROM compiled LIMIT -1 OFFSET 0
)
SELECT process_id, thread_id, device, stack_id, shape_id, planned,
       first_in_process <> 0 AS is_first,
       CASE WHEN first_in_process THEN 0 ELSE repeat END AS repeat,
       destroyed_ns IS NULL AS alive, exec_count > 0 AS ran,
       coalesce(c.id, 0) AS site_group, coalesce(k.framework, 'c') AS framework,
       total(count) AS count, min(created_ns) AS start_ns,
       max(last_created_ns) AS last_created_ns,
       max(destroyed_ns) AS destroyed_ns, max(last_exec_ns) AS last_exec_ns,
       max(max(coalesce(destroyed_ns, 0), coalesce(last_exec_ns, 0), made_ns)) AS end_ns,
       max(work_bytes) AS work_bytes, max(owns_work <> 0) AS owns_work,
       -- CuPy allocates a plan's work area itself, and keeps it as long as the plan.
       total(CASE WHEN owns_work OR k.framework = 'cupy' THEN count * work_bytes END) AS held_bytes,
       min(live_plans) AS live_plans, max(lru_entries) AS lru_entries, max(lru_bytes) AS lru_bytes,
       -- plan_ns is time on threads. The next three are wall-clock time, and with the time lost to
       -- other threads they add up to it.
       total(own_ns) AS plan_ns,
       total(wall * own_jit_ns) AS jit_ns,
       total(wall * own_wait_ns) AS wait_ns,
       total(wall * (own_ns - own_jit_ns - own_wait_ns)) AS build_ns,
       -- The shares of build_ns. A wait can lie in any part, so it is taken from all alike.
       coalesce(total(max(0, own_module_ns - own_jit_ns))
                / total(max(own_ns - own_jit_ns, max(0, own_module_ns - own_jit_ns) + alloc_ns)), 0)
           AS module_share,
       coalesce(total(alloc_ns)
                / total(max(own_ns - own_jit_ns, max(0, own_module_ns - own_jit_ns) + alloc_ns)), 0)
           AS alloc_share,
       -- The part of jit_ns that a working JIT cache would have spared.
       total(CASE WHEN cache_broken OR (repeat AND jit_compiles) THEN wall * own_jit_ns END)
           AS recompile_ns,
       total(wall * (destroy_ns - own_destroy_wait_ns)) AS teardown_ns,
       -- Waiting in cufftDestroy for more than the plan's own work.
       total(wall * max(0, own_destroy_wait_ns - gpu_ns)) AS destroy_wait_ns,
       total(CASE WHEN own_wait_ns + own_destroy_wait_ns > 0 THEN count END) AS waits,
       total(module_loads) AS loads, total(module_reloads) AS reloads,
       total(max(0, reload_ns - tracing_ns)) AS reload_ns, total(jit_compiles) AS compiles,
       total(wall * tracing_ns) AS tracing_ns, total(in_place_execs) AS in_place_execs,
       -- A captured execution counts each time that its graph runs it.
       total(runs) AS execs, total(exec_ns) AS exec_ns, total(gpu_ns) AS gpu_ns,
       total(timed * runs) AS timed_execs, total(timed * gpu_ns) AS timed_ns,
       total(strided_execs) AS strided_execs, total(strided_runs) AS strided_runs,
       max(in_step_bytes) AS in_step_bytes, max(out_step_bytes) AS out_step_bytes,
       max(longest_run) AS longest_run, total(overlaps) AS overlaps,
       (SELECT bandwidth_bytes_per_s / 1e9 FROM device d
        WHERE d.process_id = n.process_id AND d.ordinal = n.device) AS bytes_per_ns
FROM waited n
LEFT JOIN stack k ON k.id = n.stack_id
LEFT JOIN site_group c ON c.site_id = k.site_id
GROUP BY process_id, thread_id, device, stack_id, shape_id, planned, is_first, n.repeat, alive, ran;

-- A plan that a sample has missed is taken to run like the others of its shape, or else, for its
-- total alone, like those made at the same sites.
CREATE TEMP TABLE sampled_mean (process_id INTEGER, shape_id INTEGER, site_group INTEGER, each_ns,
                                PRIMARY KEY (process_id, shape_id, site_group));
WITH seen AS (SELECT * FROM plan_group WHERE timed_execs > 0 AND process_id IN (SELECT id FROM process WHERE sampled))
INSERT OR IGNORE INTO sampled_mean
SELECT process_id, shape_id, -1, total(timed_ns) / total(timed_execs) FROM seen GROUP BY 1, 2
UNION ALL
SELECT process_id, -1, site_group, total(timed_ns) / total(timed_execs) FROM seen GROUP BY 1, 3;

UPDATE plan_group
SET (timed_execs, timed_ns, gpu_ns) = (
    SELECT execs * count(own.each_ns), execs * total(own.each_ns),
           execs * total(coalesce(own.each_ns, near.each_ns))
    FROM sampled_mean near
    LEFT JOIN sampled_mean own
        ON (own.process_id, own.shape_id, own.site_group) = (plan_group.process_id, plan_group.shape_id, -1)
    WHERE (near.process_id, near.shape_id, near.site_group) = (plan_group.process_id, -1, plan_group.site_group))
WHERE timed_execs < execs AND process_id IN (SELECT id FROM process WHERE sampled);

-- The sites that go on planning new shapes, as opposed to planning them at start-up: most of their
-- plans had run for the last time before the last one was made, in the later half of the FFT work.
CREATE TEMP TABLE open_ended (process_id INTEGER, site_group INTEGER, shapes, last_created_ns,
                              PRIMARY KEY (process_id, site_group));
INSERT INTO open_ended
SELECT process_id, site_group, count(DISTINCT shape_id), site_group_last_ns
FROM (SELECT *, max(last_created_ns) OVER (PARTITION BY process_id, site_group) AS site_group_last_ns,
             min(start_ns) OVER (PARTITION BY process_id) AS work_start_ns,
             max(last_exec_ns) OVER (PARTITION BY process_id) AS work_end_ns
      FROM plan_group WHERE planned AND count > 0)
GROUP BY process_id, site_group
HAVING 2 * total(last_exec_ns < site_group_last_ns) >= count(*)
   AND 2 * site_group_last_ns >= work_start_ns + work_end_ns;

-- Each process's time on the GPU. A few copies around very many executions are set-up, and no part
-- of the work. Of a sample, the FFTs are the plans' estimate and the copies only those that were
-- seen, so that copies are never overstated.
CREATE TEMP TABLE gpu_time (process_id INTEGER PRIMARY KEY, fft_ns, transfer_ns);
INSERT INTO gpu_time
SELECT p.id, max(total(CASE WHEN within = 'exec' THEN total_ns END), coalesce(estimate_ns, 0)),
       total(CASE WHEN kind = 'memcpy' AND w.name IN ('HtoD', 'DtoH') AND within IS NULL
                  THEN total_ns END)
       * (100 * total((kind = 'memcpy' AND within IS NULL) * count)
          >= max(total((within IS 'exec') * count), coalesce(execs, 0)))
FROM process p LEFT JOIN work_kind w ON p.id = w.process_id
LEFT JOIN (SELECT process_id, total(gpu_ns) AS estimate_ns, total(execs) AS execs FROM plan_group
           WHERE process_id IN (SELECT id FROM process WHERE sampled) GROUP BY process_id) e
    ON e.process_id = p.id
GROUP BY p.id;
