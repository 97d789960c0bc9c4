-- Long runs of transforms too small to fill the GPU. Batched, a run costs a launch or two and the
-- time to move its data at half the device's bandwidth, or at 100 GB/s if that is not known.
--
-- One plan has one distance between transforms. It can do the loop if each call is one transform,
-- if each call's batch ends where the next begins, or if the calls fill the room between the
-- transforms of a batch. Otherwise a graph can save the launches, but the kernels stay.
CREATE TEMP TABLE blame AS
WITH own AS (
    -- The share of the executions' host time that is not CUPTI's.
    SELECT process_id, coalesce(max(0, 1 - exec_tool_ns / total(exec_ns)), 1) AS own_share
    FROM plan_group g CROSS JOIN process p ON p.id = g.process_id GROUP BY process_id
), loops AS (
    SELECT n.*, h.batch, z.bytes, h.in_embed_y, h.in_embed_z, h.in_stride, h.out_embed_y,
           h.out_embed_z, h.out_stride, 2 * in_place_execs > execs AS is_in_place,
           own_share * exec_ns AS own_exec_ns,
           1.0 * in_step_bytes / z.real_bytes / (1 + (transform <> 'R2C')) AS in_step,
           1.0 * out_step_bytes / z.real_bytes / (1 + (transform <> 'C2R')) AS out_step,
           h.in_distance, h.out_distance, transform, z.points, z.complex_points
    FROM priced_group n JOIN shape_size z ON z.id = shape_id JOIN shape h ON h.id = shape_id
    JOIN own USING (process_id)
    WHERE strided_execs >= 100 AND strided_execs >= 8 * strided_runs AND z.bytes <= 1 << 20
      AND in_step_bytes > 0 AND out_step_bytes > 0
), spaced AS (
    -- Without embeds, the real side of a transform in place is padded to the complex side's bytes.
    SELECT *, CASE WHEN in_stride THEN in_distance WHEN transform = 'C2R' THEN complex_points
                   WHEN transform = 'R2C' AND is_in_place THEN 2 * complex_points
                   ELSE points END AS in_apart,
           CASE WHEN out_stride THEN out_distance WHEN transform = 'R2C' THEN complex_points
                WHEN transform = 'C2R' AND is_in_place THEN 2 * complex_points
                ELSE points END AS out_apart
    FROM loops
), judged AS (
    SELECT *, in_step = batch * in_apart AND out_step = batch * out_apart AS follows_on,
           in_step = round(in_step) AND out_step = round(out_step)
           AND (batch = 1 OR in_apart = longest_run * in_step AND out_apart = longest_run * out_step)
               AS interleaves,
           coalesce(loop_gain * loop_ns * strided_execs
                    / total(strided_execs) OVER (PARTITION BY process_id, stack_id, shape_id),
                    max(own_exec_ns, gpu_ns) / execs * (strided_execs - strided_runs)) AS all_ns
    FROM spaced
)
SELECT site_group AS key, process_id, stack_id, shape_id, strided_execs AS count,
       max(0, all_ns - CASE WHEN follows_on OR interleaves OR framework <> 'c'
                            THEN strided_execs * bytes / coalesce(bytes_per_ns / 2, 100)
                            ELSE max(gpu_ns / execs, 2000) * strided_execs END) AS cost_ns,
       start_ns, end_ns, group_id, strided_runs, longest_run, in_step_bytes, follows_on,
       interleaves, is_in_place,
       CASE WHEN follows_on THEN in_apart ELSE in_step END AS in_distance,
       CASE WHEN follows_on THEN out_apart ELSE out_step END AS out_distance,
       in_embed_y, in_embed_z, in_stride, out_embed_y, out_embed_z, out_stride,
       max(own_exec_ns, gpu_ns) / execs AS each_ns
FROM judged;
