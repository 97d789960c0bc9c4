-- Makes each total that of the slice, and deletes what lies outside it. functions.h has kept().

CREATE TEMP TABLE whole_kind AS
SELECT k.id, t.process_id, role, k.name, within, reload, stack_id, shape_id, count, total_ns
FROM event_kind k CROSS JOIN thread t ON t.id = k.thread_id;

CREATE TEMP TABLE kind_part (id INTEGER PRIMARY KEY, count_in, count_out, ns_in, ns_out, max_ns,
                             first_ns, last_ns);
INSERT INTO kind_part
SELECT kind_id, total(inside), total(NOT inside), total(inside * duration_ns),
       total((NOT inside) * duration_ns), max(inside * duration_ns),
       min(CASE WHEN inside THEN start_ns END), max(inside * (start_ns + duration_ns))
FROM (SELECT kind_id, start_ns, duration_ns, inside FROM host_row
      UNION ALL
      SELECT kind_id, start_ns, duration_ns, inside FROM phase_row)
GROUP BY kind_id;

UPDATE event_kind AS k
SET (count, total_ns, max_ns, first_duration_ns, first_ns, last_ns) = (
    SELECT kept(k.count, count_in, count_out), kept(k.total_ns, ns_in, ns_out),
           CASE WHEN count_in THEN p.max_ns ELSE k.max_ns END,
           CASE WHEN p.first_ns > k.first_ns THEN CAST(ns_in / count_in AS INTEGER)
                ELSE k.first_duration_ns END,
           coalesce(p.first_ns, max(k.first_ns, from_ns)), kept(k.last_ns, p.last_ns, 0)
    FROM slice LEFT JOIN kind_part p ON p.id = k.id)
WHERE role <> 'phase';

CREATE TEMP TABLE whole_work AS SELECT id, count FROM work_kind WHERE within = 'exec';

CREATE TEMP TABLE work_part (id INTEGER PRIMARY KEY, count_in, count_out, ns_in, ns_out, size_in,
                             size_out, first_ns, last_ns);
INSERT INTO work_part
SELECT kind_id, total(inside), total(NOT inside), total(inside * duration_ns),
       total((NOT inside) * duration_ns), total(inside * whole_size),
       total((NOT inside) * whole_size), min(CASE WHEN inside THEN start_ns END),
       max(inside * (start_ns + duration_ns))
FROM work_row GROUP BY kind_id;

UPDATE work_kind AS k
SET (count, total_ns, total_size, first_ns, last_ns) = (
    SELECT kept(k.count, count_in, count_out), kept(k.total_ns, ns_in, ns_out),
           kept(k.total_size, size_in, size_out), coalesce(p.first_ns, max(k.first_ns, from_ns)),
           kept(k.last_ns, p.last_ns, 0)
    FROM slice LEFT JOIN work_part p ON p.id = k.id);

-- No row says whose glue it is. A line keeps the share of its glue that it keeps of its transforms'
-- kernels, which a graph runs with no call.
UPDATE glue
SET count = min(k.count, CAST(round(share * glue.count) AS INTEGER)),
    total_ns = min(k.total_ns, CAST(round(share * glue.total_ns) AS INTEGER))
FROM (SELECT process_id, stack_id, shape_id, coalesce(total(e.count) / total(w.count), 0) AS share
      FROM whole_work w CROSS JOIN work_kind e ON e.id = w.id GROUP BY 1, 2, 3) line, work_kind k
WHERE k.id = glue.work_kind_id AND line.process_id = k.process_id
  AND line.stack_id IS glue.stack_id AND line.shape_id IS glue.shape_id;

CREATE TEMP TABLE series_part (id INTEGER PRIMARY KEY, count_in, count_out, ns_in, ns_out, late_in,
                               late_out, max_in, max_out, values_in, values_out);
INSERT INTO series_part
SELECT series_id, total(inside), total(NOT inside), total(inside * value_ns),
       total((NOT inside) * value_ns), total(inside AND value_ns > deadline_ns),
       total(NOT inside AND value_ns > deadline_ns), max(inside * value_ns),
       max((NOT inside) * value_ns), histogram_of(CASE WHEN inside THEN value_ns END),
       histogram_of(CASE WHEN NOT inside THEN value_ns END)
FROM series_value LEFT JOIN (SELECT value AS deadline_ns FROM meta WHERE key = 'deadline_ns')
WHERE series_id IS NOT NULL GROUP BY series_id;

UPDATE series AS s
SET (count, total_ns, over_deadline, histogram, max_ns) = (
    SELECT kept(s.count, count_in, count_out), kept(s.total_ns, ns_in, ns_out),
           (s.metric = 'frame') * kept(s.over_deadline, late_in, late_out),
           kept_histogram(s.histogram, values_in, values_out),
           CASE WHEN NOT subtracts THEN coalesce(max_in, 0)
                WHEN max_out >= s.max_ns
                THEN min(s.max_ns, histogram_top(kept_histogram(s.histogram, values_in, values_out)))
                ELSE s.max_ns END
    FROM slice LEFT JOIN series_part p ON p.id = s.id);

-- An outlier goes where its value went. One with no row lies in the part that was thinned.
CREATE TEMP TABLE outlier_row AS
SELECT o.id, inside FROM series_value v JOIN outlier o USING (start_ns, value_ns);
DELETE FROM outlier WHERE id IN (SELECT id FROM outlier_row WHERE NOT inside)
    OR NOT (SELECT subtracts FROM slice) AND id NOT IN (SELECT id FROM outlier_row);

-- The cost model ran on the whole recording. A piece keeps the gain that it had for each nanosecond.
CREATE TEMP TABLE piece_share AS
SELECT process_id,
       CASE WHEN w.role = 'exec' THEN 'exec' WHEN w.role = 'load' THEN 'reload'
            WHEN w.role = 'alloc' THEN 'allocation' ELSE 'size query' END AS piece,
       w.stack_id, w.shape_id, total(k.total_ns) AS part_ns, total(w.total_ns) AS whole_ns
FROM whole_kind w CROSS JOIN event_kind k ON k.id = w.id
WHERE w.within IS NULL AND (w.role IN ('exec', 'alloc', 'query') OR w.role = 'load' AND w.reload)
GROUP BY 1, 2, 3, 4;
CREATE INDEX temp.piece_share_by_shape ON piece_share (process_id, piece, shape_id);

UPDATE saving AS g
SET (time_ns, certain_ns, saved_ns) = (
    SELECT CAST(share * time_ns AS INTEGER), CAST(share * certain_ns AS INTEGER),
           CAST(share * saved_ns AS INTEGER)
    FROM (SELECT coalesce(total(part_ns) / total(whole_ns), 1) AS share FROM piece_share p
          WHERE p.process_id = g.process_id AND p.piece = replace(g.piece, 'loop', 'exec')
            AND p.shape_id IS g.shape_id AND (g.piece = 'loop' OR p.stack_id IS g.stack_id)))
WHERE piece IN ('size query', 'reload', 'allocation', 'loop');

-- What fftscope added is its own spans, and a rest that goes with the number of events.
UPDATE process AS p
SET tool_ns = CAST(min(p.tool_ns, part_ns) + max(0, p.tool_ns - whole_ns) * share AS INTEGER),
    exec_tool_ns = CAST(p.exec_tool_ns * exec_share AS INTEGER)
FROM (SELECT w.process_id, total((w.role = 'tool') * k.total_ns) AS part_ns,
             total((w.role = 'tool') * w.total_ns) AS whole_ns,
             coalesce(total(k.count) / total(w.count), 0) AS share,
             coalesce(total((w.role = 'exec') * k.count) / total((w.role = 'exec') * w.count), 0)
                 AS exec_share
      FROM whole_kind w CROSS JOIN event_kind k ON k.id = w.id
      WHERE w.role NOT IN ('phase', 'in-phase') GROUP BY 1) part
WHERE part.process_id = p.id;

-- The working time goes with the transforms' kernels. What bounds a slice is not known.
UPDATE process AS p SET working_ns = CAST(working_ns * share AS INTEGER)
FROM (SELECT process_id, coalesce(total(k.count) / total(w.count), 0) AS share
      FROM whole_work w CROSS JOIN work_kind k ON k.id = w.id GROUP BY 1) part
WHERE part.process_id = p.id;

UPDATE process AS p
SET gpu_bound_ns = NULL,
    (start_ns, end_ns) = (
        SELECT coalesce(max(p.start_ns, min(start_ns)), p.start_ns),
               coalesce(min(p.end_ns, max(end_ns)), p.start_ns)
        FROM stretch WHERE process_id = p.id);

INSERT OR REPLACE INTO meta
SELECT 'slice_from_ns', from_ns FROM slice
UNION ALL SELECT 'slice_to_ns', to_ns FROM slice WHERE to_ns < 9e18
UNION ALL SELECT 'slice_phase', phase FROM slice WHERE phase IS NOT NULL
UNION ALL
SELECT 'slice_gaps_ns', total(gap_ns)
FROM (SELECT start_ns - lag(end_ns) OVER (PARTITION BY process_id ORDER BY start_ns) AS gap_ns
      FROM stretch);
DELETE FROM meta WHERE key = 'thinned_from_ns' AND NOT (SELECT subtracts FROM slice);

DELETE FROM call WHERE id NOT IN (SELECT id FROM host_row WHERE inside);
DELETE FROM driver_event WHERE id NOT IN (SELECT id FROM host_row WHERE inside);
UPDATE driver_event SET frame_lead_ns = NULL WHERE id IN (SELECT id FROM frame_row WHERE NOT inside);
DELETE FROM work WHERE id IN (SELECT id FROM work_row WHERE NOT inside);
DELETE FROM event_kind WHERE count = 0 AND id NOT IN (SELECT coalesce(blocker_kind_id, 0) FROM outlier);
DELETE FROM work_kind WHERE count = 0;
DELETE FROM glue WHERE count = 0 OR work_kind_id NOT IN (SELECT id FROM work_kind);
DELETE FROM series WHERE count = 0;

-- These stay if a stretch overlaps them.
DELETE FROM phase WHERE id IN (
    SELECT id FROM named_range r
    WHERE coalesce((SELECT end_ns FROM stretch s WHERE s.process_id = r.process_id
                    AND s.start_ns < r.end_ns ORDER BY s.start_ns DESC LIMIT 1) <= r.start_ns, 1));
DELETE FROM mistake AS m
WHERE coalesce((SELECT end_ns FROM stretch s WHERE s.process_id = m.process_id
                AND s.start_ns <= last_ns ORDER BY s.start_ns DESC LIMIT 1) <= first_ns, 1);
DELETE FROM series_window AS w
WHERE coalesce((SELECT end_ns FROM stretch s WHERE s.process_id = w.process_id
                AND s.start_ns < w.start_ns + length_ns ORDER BY s.start_ns DESC LIMIT 1) <= w.start_ns, 1);
