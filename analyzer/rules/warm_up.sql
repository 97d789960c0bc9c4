-- The first plan's time beyond that of the process's other plans, and JIT that a working cache
-- spares the next run. Neither costs more than the run would gain without those plans' own work.
CREATE TEMP TABLE blame AS
WITH usual AS (
    SELECT *, coalesce(total((NOT is_first) * build_ns) OVER process
                       / total((NOT is_first) * count) OVER process, 0) AS usual_ns,
           CASE WHEN repeat THEN 0 ELSE jit_ns - recompile_ns END AS cold_ns
    FROM plan_group WHERE planned WINDOW process AS (PARTITION BY process_id)
), seen AS (
    SELECT *, is_first * max(0, build_ns - usual_ns * count) + cold_ns AS seen_ns,
           (SELECT CASE WHEN is_first THEN whole ELSE work END * (time_ns + 1) FROM gain g
            WHERE g.process_id = n.process_id AND g.stack_id = coalesce(n.stack_id, 0)
              AND g.piece = CASE WHEN is_first THEN 'first plan' ELSE 'planning' END
              AND g.shape_id = n.shape_id) AS saved_ns
    FROM usual n WHERE is_first OR cold_ns > 0 AND compiles > 0
)
SELECT 0 AS key, process_id, stack_id, shape_id, count,
       min(seen_ns, coalesce(saved_ns, seen_ns)) AS cost_ns, start_ns,
       start_ns + plan_ns AS end_ns,
       is_first * (build_ns + jit_ns) AS first_ns, usual_ns, cold_ns, seen_ns,
       CASE WHEN cold_ns > 0 THEN compiles END AS compiles
FROM seen;
