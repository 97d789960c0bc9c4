CREATE TEMP VIEW sanitized AS SELECT process_id FROM setting WHERE key = 'sanitize';
CREATE TEMP VIEW backward_stack AS
SELECT stack_id FROM stack_frame WHERE site_id IN (
    SELECT id FROM site WHERE module = 'autograd' OR function GLOB 'torch::autograd::*Backward*');

-- What each stack executed of each shape, for the profile by line and the rules about executions.
-- 0 stands for a stack or a shape that is not known. Under `sanitize` the gains are not trusted: the
-- checks empty the GPU's queue, and slow the host's other work too.
CREATE TEMP TABLE line_run (process_id INTEGER, stack_id INTEGER, shape_id INTEGER, framework, execs,
                            gpu_ns, start_ns, end_ns, fft_gain, half_fft_gain,
                            PRIMARY KEY (process_id, stack_id, shape_id));
WITH by_shape AS (
    SELECT process_id, coalesce(shape_id, 0) AS shape_id, total(execs) AS execs,
           total(gpu_ns) AS gpu_ns,
           sum(fft_gain * gpu_ns) / total(gpu_ns) AS fft_gain,
           sum(half_fft_gain * gpu_ns) / total(gpu_ns) AS half_fft_gain
    FROM priced_group GROUP BY 1, 2
), executed AS (
    -- Plans know how often graphs ran them, and what a sample stands for. Lines share both by calls.
    SELECT process_id, stack_id, coalesce(shape_id, 0) AS shape_id, min(first_ns) AS first_ns,
           max(last_ns) AS last_ns,
           total(count) / sum(total(count)) OVER (PARTITION BY process_id, shape_id) AS part
    FROM event_kind k CROSS JOIN thread t ON t.id = k.thread_id
    WHERE role = 'exec' AND status = 0 GROUP BY process_id, stack_id, k.shape_id
), term(process_id, stack_id, shape_id, execs, gpu_ns, first_ns, last_ns, fft_gain, half_fft_gain) AS (
    SELECT e.process_id, e.stack_id, e.shape_id, part * execs, (p.sampled <> 0) * part * gpu_ns,
           first_ns, last_ns, fft_gain, half_fft_gain
    FROM by_shape s JOIN executed e USING (process_id, shape_id)
    CROSS JOIN process p ON p.id = s.process_id
    UNION ALL
    SELECT process_id, stack_id, coalesce(shape_id, 0), 0, total_ns, first_ns, last_ns, NULL, NULL
    FROM work_kind w CROSS JOIN process p ON p.id = w.process_id
    WHERE within = 'exec' AND NOT p.sampled
)
INSERT OR IGNORE INTO line_run
SELECT process_id, coalesce(stack_id, 0), shape_id, coalesce(k.framework, 'c'), total(execs),
       total(gpu_ns), min(first_ns), max(last_ns),
       iif(process_id IN sanitized, NULL, max(fft_gain)),
       iif(process_id IN sanitized, NULL, max(half_fft_gain))
FROM term LEFT JOIN stack k ON k.id = stack_id GROUP BY 1, 2, 3;

-- What `sanitize` found in a line's data. It takes three reads, all alike, to prove anything.
CREATE TEMP VIEW surveyed_run AS
SELECT r.*, s.count AS reads, s.count >= 3 AND repeats = s.count - 1 AS is_repeated,
       s.count >= 3 AND real_inputs = s.count AS has_real_input,
       s.count >= 3 AND real_outputs = s.count AS has_real_output,
       real_inputs < s.count AS had_complex_input
FROM line_run r
LEFT JOIN survey s ON (s.process_id, s.stack_id, s.shape_id) = (r.process_id, r.stack_id, r.shape_id);
