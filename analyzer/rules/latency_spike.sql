-- A frame's site is the call that runs its FFT, if it has one, or else its synchronise.
CREATE TEMP TABLE exec_stack (process_id INTEGER, shape_id INTEGER, stack_id, count,
                              PRIMARY KEY (process_id, shape_id));
INSERT INTO exec_stack
SELECT t.process_id, k.shape_id, k.stack_id, max(k.count)
FROM event_kind k CROSS JOIN thread t ON t.id = k.thread_id
WHERE k.role = 'exec' AND k.stack_id IS NOT NULL
GROUP BY t.process_id, k.shape_id;

-- One row for each cause, process and series. The three worst spikes of a
-- cause in a process are left out of steady_ns, so that a few strays decide nothing.
CREATE TEMP TABLE blame AS
WITH ranked AS (
    SELECT *, row_number() OVER (PARTITION BY cause, process_id ORDER BY excess_ns DESC) AS position
    FROM spike WHERE process_id NOT IN sanitized -- whose checks stop the program now and then
), totals AS (
    SELECT cause, process_id, o.series_id, total(thousandths) / 1000 AS count,
           total(cost_ns) AS cost_ns, total((position > 3) * cost_ns) AS steady_ns,
           min(k.start_ns) AS start_ns, max(end_ns) AS end_ns, max(excess_ns) AS worst_ns,
           max(period_ns) AS period_ns, max(inferred) AS inferred,
           max(k.blocker_kind_id) AS blocker_kind_id, max(sample_id) AS sample_id,
           count(*) AS listed
    FROM ranked k CROSS JOIN outlier o ON o.id = k.outlier_id
    GROUP BY cause, process_id, o.series_id
)
SELECT cause AS key, t.process_id, coalesce(x.stack_id, s.stack_id, w.stack_id) AS stack_id,
       coalesce(s.shape_id, w.shape_id) AS shape_id, t.count, cost_ns, t.start_ns, t.end_ns,
       steady_ns, worst_ns, period_ns, inferred, listed,
       s.metric, s.count AS series_count, w.kind, b.usual_ns, b.second_peak_ns,
       k.name AS blocker, k.stack_id AS blocker_stack_id,
       g.other_processes, g.other_names, g.throttle, g.min_sm_mhz, g.max_sm_mhz, g.max_celsius,
       (SELECT max(display) FROM device d WHERE d.process_id = t.process_id) AS display
FROM totals t
CROSS JOIN series s ON s.id = t.series_id
CROSS JOIN baseline b ON b.series_id = t.series_id
LEFT JOIN exec_stack x ON x.process_id = t.process_id AND x.shape_id = s.shape_id
LEFT JOIN work_kind w ON w.id = s.work_kind_id
LEFT JOIN event_kind k ON k.id = t.blocker_kind_id
LEFT JOIN gpu_sample g ON g.id = t.sample_id;
