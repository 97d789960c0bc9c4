-- The transforms that go forward clearly more often than back, as in a convolution that transforms
-- its filter each time, with the most GPU time in the surplus. Backward passes have no such balance.
WITH run AS (
    SELECT t.process_id, k.stack_id, k.shape_id, h.nx, h.ny, h.nz,
           total(count * (transform = 'R2C' OR transform = 'C2C' AND direction = -1)) AS forward,
           total(count) AS count
    FROM event_kind k CROSS JOIN thread t ON t.id = k.thread_id
    CROSS JOIN shape h ON h.id = k.shape_id
    WHERE role = 'exec' AND status = 0 AND t.process_id NOT IN sanitized
      AND k.stack_id NOT IN backward_stack
    GROUP BY 1, 2, 3
), by_size AS (
    SELECT nx, ny, nz, total(forward) AS forward, total(count - forward) AS inverse,
           total(gpu_ns * forward / count) AS forward_ns
    FROM run CROSS JOIN line_run USING (process_id, stack_id, shape_id)
    GROUP BY process_id, nx, ny, nz
)
SELECT nx || coalesce('x' || ny, '') || coalesce('x' || nz, '') AS size, forward, inverse,
       forward_ns * (1 - inverse / forward) AS surplus_ns
FROM by_size WHERE inverse >= 3 AND forward >= 1.2 * inverse
ORDER BY surplus_ns DESC LIMIT 1;
