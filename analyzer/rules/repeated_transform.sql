-- Lines whose input was the same whenever it was read. All but one of their executions could go, and
-- the glue with them. A shift is left out, since it may as well finish the transform before.
CREATE TEMP TABLE blame AS
WITH repeated AS (
    SELECT r.*, (1 - 1 / execs) * (r.gpu_ns + (
               SELECT total(g.gpu_ns) FROM line_glue g
               WHERE (g.process_id, g.stack_id, g.shape_id) = (r.process_id, r.stack_id, r.shape_id)
                 AND kind <> 'shift'))
               AS spared_gpu_ns
    FROM surveyed_run r WHERE is_repeated AND execs > 1
), priced AS (
    SELECT *, gpu_saving(spared_gpu_ns, spared_gpu_ns, fft_gain, half_fft_gain) AS cost_ns
    FROM repeated
)
SELECT k.site_id AS key, process_id, stack_id, shape_id, execs - 1 AS count, cost_ns,
       (fft_gain IS NOT NULL) * cost_ns AS certain_ns, spared_gpu_ns, start_ns, end_ns, execs, reads
FROM priced CROSS JOIN stack k ON k.id = stack_id;
