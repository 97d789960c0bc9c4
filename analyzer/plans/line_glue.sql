-- The glue of each line_run, by kind and side. `name` is that of the work that took longest.
--
-- CuPy's kernels name the types that they read and write, and PyTorch's casts the type that they
-- write. So some casts show that they make an input double, or may make it complex. XLA's name no
-- type, and may do that too.
CREATE TEMP TABLE line_glue AS
WITH in_stft AS (
    SELECT stack_id FROM stack_frame
    WHERE site_id IN (SELECT id FROM site WHERE function = 'at::native::stft')
), sized AS (
    SELECT r.*, g.kind, g.is_before <> 0 AS is_before, g.count, g.total_ns, w.name, h.transform,
           h.precision, w.size_base AS size,
           -- A kernel's threads, or a copy's elements, as a share of the transform's on that side.
           w.size_base / CASE WHEN w.kind = 'kernel' THEN 1.0
                              WHEN h.transform = iif(is_before, 'R2C', 'C2R') THEN z.real_bytes
                              ELSE 2.0 * z.real_bytes END
               / h.batch / iif(h.transform = iif(is_before, 'C2R', 'R2C'), complex_points, points)
               AS extent
    FROM glue g CROSS JOIN work_kind w ON w.id = g.work_kind_id
    CROSS JOIN line_run r ON (r.process_id, r.stack_id, r.shape_id)
                             = (w.process_id, coalesce(g.stack_id, 0), g.shape_id)
    CROSS JOIN shape h ON h.id = g.shape_id CROSS JOIN shape_size z ON z.id = h.id
    -- Work on a far larger array is about something else. Small kernels have idle threads.
    WHERE g.count > 0 AND (extent <= 4 OR size <= 1024)
      AND (g.kind <> 'window' OR g.stack_id IN in_stft)
), parted AS (
    -- CuPy shifts an array by copying its halves, quarters or eighths.
    SELECT *, framework = 'cupy' AND kind = 'copy' AND extent BETWEEN 0.1 AND 0.6 AS is_part
    FROM sized
), named AS (
    SELECT *, iif(is_part AND total(is_part * count) OVER side >= 1.5 * execs
                          AND total(is_part * count * extent) OVER side >= 0.75 * execs,
                  'shift', kind) AS glue_kind,
           kind = 'cast' AND is_before AND transform = 'C2C'
               AND (name GLOB 'cupy_copy__*_complex*' AND name NOT GLOB 'cupy_copy__complex*'
                    OR name GLOB '*lambda(c10::complex<float>)*' OR name GLOB 'wrapped_convert*')
               AS makes_complex,
           kind = 'cast' AND is_before AND precision = 'FP64'
               AND (name GLOB 'cupy_copy__float32_*' OR name GLOB 'cupy_copy__complex64_*'
                    OR name GLOB '*lambda(double)*' OR name GLOB '*lambda(c10::complex<double>)*')
               AS makes_double
    FROM parted WINDOW side AS (PARTITION BY process_id, stack_id, shape_id, is_before)
)
SELECT process_id, stack_id, shape_id, glue_kind AS kind, is_before, makes_complex, makes_double,
       total(count) AS count, total(total_ns) AS gpu_ns, name, max(total_ns) AS name_ns,
       count AS name_count
FROM named GROUP BY 1, 2, 3, 4, 5, 6, 7;

CREATE INDEX temp.line_glue_by_line ON line_glue (process_id, stack_id, shape_id);
