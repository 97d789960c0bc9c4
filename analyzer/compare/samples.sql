-- What a profile is made of. A row is `count` values of value_ns, or a stored histogram.
-- An 'execution' row only counts: a shape's kernel time is that of its kernels, for each of those.
CREATE TEMP TABLE sample (metric, shape_id, stack_id, count, value_ns, histogram);

-- The first plan, and the compiles that a cold JIT cache spares the next run, are warm-up. Without
-- CUPTI a compile shows only as a module load that takes far too long.
CREATE TEMP VIEW made AS
SELECT n.*, first_in_process
            OR NOT repeat AND (jit_compiles OR module_ns > 1e7 * module_loads)
               AND n.process_id NOT IN (SELECT process_id FROM setting
                                        WHERE key = 'jit_cache_state' AND value <> 'on') AS is_cold
FROM plan n WHERE planned AND count > 0;

-- Waiting for the GPU is the other work's time, and not the plan's.
INSERT INTO sample
SELECT CASE WHEN is_cold THEN 'warm-up' ELSE 'plan' END, shape_id, stack_id, count,
       (1.0 * plan_ns - tool_ns - plan_busy_ns) / count, NULL
FROM made
UNION ALL
SELECT 'destroy', shape_id, stack_id, count, (1.0 * destroy_ns - destroy_busy_ns) / count, NULL
FROM made WHERE destroyed_ns IS NOT NULL
UNION ALL
SELECT 'module', shape_id, stack_id, module_loads,
       (1.0 * module_ns - min(module_ns, plan_busy_ns)) / module_loads, NULL
FROM made WHERE module_loads > 0 AND NOT is_cold
UNION ALL
SELECT 'module', NULL, stack_id, count, 1.0 * total_ns / count, NULL
FROM event_kind WHERE role = 'load' AND within IS NULL AND status = 0 AND reload AND count > 0;

CREATE TEMP VIEW timed_process AS
SELECT id FROM process WHERE gpu_source <> 'none' AND gpu_until_ns IS NULL;

-- The shapes whose timed executions are not their calls: those of a sample, and those in graphs.
CREATE TEMP VIEW uncounted_shape AS
SELECT process_id, shape_id,
       total(gpu_ns) / total((gpu_ns > 0) * (exec_count - captured_execs + replayed_execs)) AS each_ns
FROM plan GROUP BY process_id, shape_id
HAVING max(captured_execs) > 0 OR process_id IN (SELECT id FROM process WHERE sampled);

INSERT INTO sample
SELECT 'execution', k.shape_id, k.stack_id, k.count, NULL, NULL
FROM event_kind k CROSS JOIN thread t ON t.id = k.thread_id
WHERE k.role = 'exec' AND k.status = 0 AND t.process_id IN timed_process
  AND t.process_id NOT IN (SELECT id FROM process WHERE sampled)
  AND (t.process_id, coalesce(k.shape_id, 0))
      NOT IN (SELECT process_id, coalesce(shape_id, -1) FROM uncounted_shape)
UNION ALL
-- Their executions are their time over the mean of one.
SELECT 'execution', shape_id, stack_id, round(total(total_ns) / each_ns), NULL, NULL
FROM work_kind JOIN uncounted_shape USING (process_id, shape_id)
WHERE within = 'exec' AND each_ns > 0 AND process_id IN timed_process
GROUP BY process_id, shape_id, stack_id
UNION ALL
SELECT CASE s.metric WHEN 'duration' THEN 'kernel' ELSE s.metric END, w.shape_id, w.stack_id,
       s.count, NULL, s.histogram
FROM series s CROSS JOIN work_kind w ON w.id = s.work_kind_id
WHERE w.within = 'exec' AND w.process_id IN timed_process
UNION ALL
SELECT 'frame', shape_id, NULL, count, NULL, histogram FROM series WHERE metric = 'frame';

CREATE TEMP VIEW labelled_sample AS
SELECT m.*, h.label, k.site_id
FROM sample m
LEFT JOIN shape h ON h.id = m.shape_id
LEFT JOIN stack k ON k.id = m.stack_id;
