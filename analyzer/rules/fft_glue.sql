-- The glue that the user can do without, by its kind, at the lines where that takes at least a tenth
-- as long as their transforms.
CREATE TEMP TABLE blame AS
WITH inside AS (
    -- These run their own glue, which is no part of the user's line.
    SELECT stack_id FROM stack_frame WHERE site_id IN (
        SELECT id FROM site WHERE function GLOB 'at::*stft*' OR file GLOB '*/cupyx/scipy/signal/*')
), avoidable AS (
    SELECT r.*, g.kind, g.name, g.gpu_ns AS glue_ns, g.count,
           -- A C2R overwrites its input, so it is given a copy.
           iif(g.kind = 'copy' AND is_before AND h.transform = 'C2R',
               max(0, 1 - execs * name_ns / name_count / g.gpu_ns), 1) AS part
    FROM line_glue g CROSS JOIN line_run r USING (process_id, stack_id, shape_id)
    CROSS JOIN shape h ON h.id = r.shape_id
    WHERE r.stack_id NOT IN inside
      -- The fixes of double-precision and real-as-complex remove these casts.
      AND NOT makes_double AND NOT makes_complex
      -- These two scale every inverse transform, whatever they are asked for.
      AND NOT (g.kind = 'scale' AND framework IN ('jax', 'tensorflow'))
), by_kind AS (
    SELECT process_id, stack_id, shape_id, framework, kind, start_ns, end_ns, gpu_ns AS fft_ns, execs,
           total(part * count) AS count, total(part * glue_ns) AS own_ns, name, max(part * glue_ns),
           stack_id IN backward_stack AS is_backward
    FROM avoidable GROUP BY process_id, stack_id, shape_id, kind
    HAVING own_ns > 0 AND 10 * own_ns >= fft_ns
), mirrored AS (
    -- A backward pass undoes the glue of its forward line, and the same fix spares it that much. The
    -- rest of its glue is PyTorch's own.
    SELECT b.*, iif(is_backward, min(own_ns, execs * total(iif(is_backward, 0, own_ns)) OVER place
                                                 / total(iif(is_backward, 0, execs)) OVER place),
                    own_ns) AS spared_gpu_ns
    FROM by_kind b LEFT JOIN stack k ON k.id = stack_id LEFT JOIN site s ON s.id = k.site_id
    WINDOW place AS (PARTITION BY b.process_id, kind, s.file, s.line)
), line AS (
    SELECT * FROM mirrored WHERE spared_gpu_ns > 0
), priced AS (
    -- The lines of one finding share what the run would gain with no glue at all.
    SELECT l.*, whole IS NOT NULL AS is_modelled,
           gpu_saving(spared_gpu_ns,
                      g.time_ns * spared_gpu_ns
                          / total(spared_gpu_ns) OVER (PARTITION BY l.process_id, framework, kind),
                      whole, half) AS cost_ns
    FROM line l
    LEFT JOIN gain g ON g.process_id = l.process_id AND piece = 'glue' AND l.process_id NOT IN sanitized
)
SELECT framework || ' ' || kind AS key, process_id, stack_id, shape_id, count, cost_ns,
       is_modelled * cost_ns AS certain_ns, spared_gpu_ns, start_ns, end_ns, fft_ns, kind, name,
       1 AS lists_sites
FROM priced;
