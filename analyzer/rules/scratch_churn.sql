-- A site that allocates again and again while transforms run, in a process that frees as often.
CREATE TEMP TABLE blame AS
WITH step AS (
    SELECT k.*, t.process_id FROM event_kind k CROSS JOIN thread t ON t.id = k.thread_id
    WHERE within IS NULL AND status = 0
), running AS (
    SELECT process_id, total(count) AS execs, min(first_ns) AS first_exec_ns,
           max(last_ns) AS last_exec_ns
    FROM step WHERE role = 'exec' GROUP BY process_id
), freeing AS (
    -- Memory from cuMemCreate lasts until it is unmapped, even if its handle is released at once.
    SELECT process_id, iif(name = 'cuMemFree', 'cuMemAlloc', 'cuMemCreate') AS allocator,
           total((name IN ('cuMemFree', 'cuMemUnmap')) * count) AS frees,
           total((name <> 'cuMemCreate') * total_ns) AS rest_ns,
           total((name IN ('cuMemFree', 'cuMemSetAccess')) * count) AS blocks,
           min(CASE WHEN name IN ('cuMemFree', 'cuMemUnmap') AND count > 1 THEN first_ns END)
               AS first_free_ns
    FROM step
    WHERE name IN ('cuMemFree', 'cuMemCreate', 'cuMemAddressReserve', 'cuMemMap', 'cuMemSetAccess',
                   'cuMemUnmap', 'cuMemRelease', 'cuMemAddressFree')
    GROUP BY 1, 2
), paging AS (
    -- One block may be made of many pages, and is then given its access in one call. A site that
    -- creates pages goes with the next site on its thread to give access.
    SELECT id, max(1, total((name = 'cuMemCreate') * count) OVER mapping
                      / max(1, total((name = 'cuMemSetAccess') * count) OVER mapping)) AS pages
    FROM (SELECT *, total(name = 'cuMemSetAccess')
                        OVER (PARTITION BY thread_id ORDER BY first_ns DESC) AS mapper
          FROM step WHERE name IN ('cuMemCreate', 'cuMemSetAccess'))
    WINDOW mapping AS (PARTITION BY thread_id, mapper)
), churn AS (
    SELECT c.*, frees, rest_ns / blocks AS rest_each_ns, first_free_ns,
           round(count / coalesce(pages, 1)) AS rounds,
           total_ns - first_duration_ns - (coalesce(pages, 1) - 1) * total_ns / count AS again_ns
    FROM priced_call c JOIN freeing f ON (f.process_id, allocator) = (c.process_id, c.name)
    LEFT JOIN paging USING (id)
)
SELECT coalesce(site_group.id, -s.site_id, 0) AS key, process_id, stack_id, shape_id,
       CAST(rounds AS INTEGER) AS count, gain * again_ns AS cost_ns,
       certain * gain * again_ns AS certain_ns, first_ns AS start_ns, last_ns AS end_ns,
       total_ns + rounds * rest_each_ns AS time_ns
FROM churn c JOIN running USING (process_id)
LEFT JOIN stack s ON s.id = c.stack_id LEFT JOIN site_group USING (site_id)
WHERE rounds >= 16 AND 2 * frees >= rounds AND 4 * execs >= rounds
  AND first_free_ns < last_ns AND first_exec_ns < last_ns AND last_exec_ns > first_ns;
