-- A good size takes what padded_ns estimates. On a GPU that is slower than that assumes, it is still
-- at most 8 times as fast as one for which Bluestein's algorithm needs a work area, 4 times as fast
-- as a shorter one, and twice as fast as one with a factor from 37 to 127.
CREATE TEMP TABLE blame AS
WITH slow AS (
    SELECT n.*, worst_factor,
           max(0, timed_ns - max(timed_ns / CASE WHEN worst_factor <= 127 THEN 2
                                                 WHEN work_bytes > 0 THEN 8 ELSE 4 END,
                                 timed_execs * padded_ns(h.type, nx, ny, nz, z.bytes / bytes_per_ns)))
               AS spared_gpu_ns
    FROM priced_group n JOIN shape_size z ON z.id = shape_id JOIN shape h ON h.id = z.id
    WHERE worst_factor >= 37 AND ran
      -- The fix for those rules pads to good sizes already.
      AND group_id NOT IN (SELECT group_id FROM planning_claim
                           WHERE rule IN ('plan-bound', 'workspace-pressure'))
), priced AS (
    SELECT *, gpu_saving(spared_gpu_ns, timed_ns, fft_gain, half_fft_gain) AS gpu_cost_ns FROM slow
)
SELECT site_group AS key, process_id, stack_id, shape_id, execs AS count, cost_ns,
       (fft_gain IS NOT NULL) * cost_ns AS certain_ns, spared_gpu_ns, start_ns, end_ns, group_id,
       worst_factor
-- A good size makes fewer launches too. The run gains no more than the host or the GPU is spared.
FROM (SELECT *, max(gpu_cost_ns, min(gpu_cost_ns + launch_gain * timed_ns,
                                     max(spared_gpu_ns, launch_share * timed_ns))) AS cost_ns
      FROM priced);
