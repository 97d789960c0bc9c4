-- What the cost model found, as the time that the run gains for each nanosecond removed. A gain is
-- near 0 for time that something else hides, and above 1 where the removal also ends a wait.

CREATE TEMP TABLE gain (process_id INTEGER, piece TEXT, stack_id INTEGER, shape_id INTEGER,
                        whole, half, work, wait, launch, launching, certain, time_ns,
                        PRIMARY KEY (process_id, piece, stack_id, shape_id));
INSERT OR IGNORE INTO gain
SELECT process_id, piece, coalesce(stack_id, 0), coalesce(shape_id, 0),
       max(0, saved_ns) / (time_ns + 1.0), max(0, half_saved_ns) / (time_ns + 1.0),
       max(0, work_saved_ns) / (time_ns + 1.0), max(0, wait_saved_ns) / nullif(1.0 * wait_ns, 0),
       -- For FFTs: what Bluestein's further launches cost the run, and the host, by the GPU's time.
       max(0, wait_saved_ns) / (time_ns + 1.0), wait_ns / (time_ns + 1.0),
       -- The share that is saved whatever the GPU was doing.
       CASE WHEN p.gpu_source IN ('cupti', 'nsys') AND NOT p.sampled THEN 1
            ELSE min(1, (certain_ns + 1.0) / (time_ns + 1.0)) END,
       time_ns
FROM saving s CROSS JOIN process p ON p.id = s.process_id;

-- For each plan_group. Without the model, host time counts in full and GPU time may not count at
-- all. The first three multiply wall-clock time, and the model's gains are for time on threads.
CREATE TEMP TABLE group_gain (group_id INTEGER PRIMARY KEY, planning_gain, work_gain, wait_gain,
                              certain, fft_gain, half_fft_gain, launch_gain, launch_share,
                              loop_gain, loop_ns, is_modelled);
WITH found AS (
    SELECT n.rowid AS group_id, piece,
           (SELECT rowid FROM gain g
            WHERE g.process_id = n.process_id AND g.piece = p.piece
              AND g.stack_id IN (n.stack_id, 0) AND g.shape_id IN (n.shape_id, 0)
            ORDER BY g.stack_id DESC, g.shape_id DESC LIMIT 1) AS gain_id,
           coalesce(plan_ns / (jit_ns + wait_ns + build_ns), 1) AS threads
    FROM plan_group n, (SELECT 'planning' AS piece UNION SELECT 'fft' UNION SELECT 'loop') p
)
INSERT INTO group_gain
SELECT group_id, coalesce(max(CASE f.piece WHEN 'planning' THEN threads * whole END), 1),
       coalesce(max(CASE f.piece WHEN 'planning' THEN threads * work END), 1),
       coalesce(max(CASE f.piece WHEN 'planning' THEN threads * wait END), 1),
       coalesce(max(CASE f.piece WHEN 'planning' THEN certain END), 1),
       max(CASE f.piece WHEN 'fft' THEN whole END), max(CASE f.piece WHEN 'fft' THEN half END),
       coalesce(max(CASE f.piece WHEN 'fft' THEN launch END), 0),
       coalesce(max(CASE f.piece WHEN 'fft' THEN launching END), 0),
       max(CASE f.piece WHEN 'loop' THEN whole END), max(CASE f.piece WHEN 'loop' THEN time_ns END),
       max(f.piece = 'planning' AND gain_id IS NOT NULL)
FROM found f LEFT JOIN gain g ON g.rowid = gain_id
GROUP BY group_id;

CREATE TEMP VIEW priced_group AS
SELECT n.*, g.* FROM plan_group n CROSS JOIN group_gain g ON g.group_id = n.rowid;

-- The successful calls that are a piece of their own, with their gains.
CREATE TEMP VIEW priced_call AS
SELECT c.*, coalesce(g.whole * g.time_ns / total(total_ns) OVER (PARTITION BY g.rowid), 1) AS gain,
       coalesce(g.certain, 1) AS certain
FROM (SELECT k.*, t.process_id,
             CASE WHEN role = 'load' THEN 'reload' WHEN role = 'alloc' THEN 'allocation'
                  ELSE 'size query' END AS piece
      FROM event_kind k CROSS JOIN thread t ON t.id = k.thread_id
      WHERE status = 0 AND count > 0 AND within IS NULL
        AND (role = 'load' AND reload OR k.name IN ('cuMemAlloc', 'cuMemCreate')
             OR k.name GLOB 'cufft*Estimate*' OR k.name GLOB 'cufft*GetSize?*')) c
LEFT JOIN gain g ON (g.process_id, g.piece, g.stack_id, g.shape_id)
                    = (c.process_id, c.piece, coalesce(c.stack_id, 0), coalesce(c.shape_id, 0));
