-- A site that allocates again and again while transforms run, in a process that frees as often.
CREATE TEMP TABLE blame AS
WITH step AS (
    SELECT k.*, t.process_id, k.name IN ('cuMemFree', 'cuMemRelease') AS is_free
    FROM event_kind k CROSS JOIN thread t ON t.id = k.thread_id
    WHERE within IS NULL AND status = 0
), freeing AS (
    SELECT process_id, total(is_free * count) AS frees,
           total((is_free OR role = 'map') * total_ns) AS free_ns,
           total((role = 'exec') * count) AS execs,
           min(CASE role WHEN 'exec' THEN first_ns END) AS first_exec_ns,
           max(CASE role WHEN 'exec' THEN last_ns END) AS last_exec_ns,
           min(CASE WHEN is_free AND count > 1 THEN first_ns END) AS first_free_ns
    FROM step GROUP BY process_id
)
SELECT coalesce(site_group.id, -s.site_id, 0) AS key, process_id, stack_id, shape_id, count,
       gain * (total_ns - first_duration_ns) AS cost_ns,
       certain * gain * (total_ns - first_duration_ns) AS certain_ns, first_ns AS start_ns,
       last_ns AS end_ns, total_ns + count * free_ns / frees AS time_ns
FROM priced_call c JOIN freeing USING (process_id)
LEFT JOIN stack s ON s.id = c.stack_id LEFT JOIN site_group USING (site_id)
WHERE piece = 'allocation' AND count >= 16 AND 2 * frees >= count
  -- A pool may create one array's memory in many pages.
  AND iif(c.name = 'cuMemCreate', 64, 4) * execs >= count
  AND first_free_ns < last_ns AND first_exec_ns < last_ns AND last_exec_ns > first_ns;
