-- In single precision, work that is bound by memory moves half the bytes, and is taken to need half
-- the time. That goes for the FP64 transforms, their glue, and the process's other FP64 kernels. A
-- large transform far below the memory's speed is bound by FP64 arithmetic, and is taken to reach
-- half of that speed.
CREATE TEMP TABLE blame AS
WITH claimed AS (
    SELECT DISTINCT process_id, shape_id, 1 AS is_claimed
    FROM execution_claim c CROSS JOIN plan_group n ON n.rowid = c.group_id
    WHERE rule <> 'low-throughput'
), line AS (
    SELECT r.*, h.layout IS NULL AND z.bytes >= 16 << 20 AS is_large,
           execs * z.bytes * z.rank / (SELECT max(bandwidth_bytes_per_s) / 1e9 FROM device d
                                       WHERE d.process_id = r.process_id) AS ideal_ns
    FROM line_run r CROSS JOIN shape h ON h.id = r.shape_id CROSS JOIN shape_size z ON z.id = h.id
    LEFT JOIN claimed USING (process_id, shape_id)
    WHERE precision = 'FP64' AND gpu_ns > 0 AND is_claimed IS NULL
), all_double AS (
    -- XLA's kernels do not name their types. They are taken to be as double as all the transforms.
    SELECT process_id FROM line_run r CROSS JOIN shape h ON h.id = r.shape_id
    GROUP BY process_id HAVING min(precision = 'FP64' AND framework = 'jax')
), glued AS (
    SELECT work_kind_id AS id, total(total_ns) AS glue_ns
    FROM glue g CROSS JOIN shape h ON h.id = g.shape_id
    WHERE precision = 'FP64' AND kind <> 'window' GROUP BY 1
), wide AS (
    -- A kernel with a thread for each element is soon bound by their number: even a large GPU gets
    -- through only 200 threads in a nanosecond.
    SELECT process_id, iif(kind = 'kernel', count * size_base / 200.0 / total_ns, 0) AS least_share,
           iif(name GLOB 'cupy_*float64*' OR name GLOB 'cupy_*complex128*'
               OR name GLOB '*at::native::*<double*' OR name GLOB '*at::native::*lambda(double)*'
               OR process_id IN all_double AND (name GLOB '*_fusion*' OR name GLOB 'wrapped_*'),
               total_ns, glue_ns) AS wide_ns
    FROM work_kind LEFT JOIN glued USING (id)
    WHERE within IS NULL AND process_id IN (SELECT process_id FROM line)
), other AS (
    SELECT process_id, total(wide_ns) AS other_ns,
           total(wide_ns * max(0, min(0.5, 1 - least_share))) AS other_spared_ns
    FROM wide GROUP BY process_id
), promotion AS (
    -- CuPy's kernels name the types of their inputs, and last that of their output.
    SELECT process_id, name AS promoter, count AS promotions, max(total_ns)
    FROM work_kind
    WHERE within IS NULL AND size_base > 1024
      AND (name GLOB 'cupy_*_float32_*' OR name GLOB 'cupy_*_complex64_*')
      AND (name GLOB '*_float64' OR name GLOB '*_complex128')
    GROUP BY process_id
), shared AS (
    SELECT *, gpu_ns / total(gpu_ns) OVER (PARTITION BY process_id) AS part
    FROM line LEFT JOIN other USING (process_id) LEFT JOIN promotion USING (process_id)
), spared AS (
    SELECT *, part * coalesce(other_ns, 0) AS near_ns,
           iif(is_large AND gpu_ns > 4 * ideal_ns, gpu_ns - ideal_ns, gpu_ns / 2)
               + part * coalesce(other_spared_ns, 0) AS spared_gpu_ns
    FROM shared
), priced AS (
    -- The run gains at the rate of the transforms, until the GPU no longer bounds it.
    SELECT s.*, min(spared_gpu_ns * min(1, coalesce(2 * half_fft_gain, 1)),
                    coalesce(iif(half_fft_gain IS NULL, NULL, part * gpu_bound_ns), spared_gpu_ns))
                    AS cost_ns
    FROM spared s CROSS JOIN process p ON p.id = s.process_id
)
SELECT framework AS key, process_id, stack_id, shape_id, execs AS count, cost_ns,
       (half_fft_gain IS NOT NULL) * cost_ns AS certain_ns, spared_gpu_ns, start_ns, end_ns,
       gpu_ns AS fft_ns, near_ns, process_id IN all_double AS is_assumed, promoter, promotions,
       (SELECT total(count) FROM line_glue g
        WHERE (g.process_id, g.stack_id, g.shape_id) = (r.process_id, r.stack_id, r.shape_id)
          AND makes_double) AS casts,
       1 AS lists_sites
FROM priced r;
