-- Format 2 gives columns to the facts that format 1 packed into text, and into `a` and `b`.

-- Format 1 told of a sample only in the first word of a note, which a hand-over of CUPTI replaced.
-- The sample still shows then: the plans' estimates come to more than the work that was seen.
CREATE TEMP TABLE process (
    id INTEGER PRIMARY KEY, pid INTEGER, parent_pid INTEGER, host TEXT, rank INTEGER, name TEXT,
    command TEXT, start_ns INTEGER, end_ns INTEGER, ending TEXT, gpu_source TEXT, gpu_note TEXT,
    gpu_until_ns INTEGER, peak_work_bytes INTEGER, peak_work_ns INTEGER, sampled INTEGER,
    tool_ns INTEGER, exec_tool_ns INTEGER, working_ns INTEGER, gpu_bound_ns INTEGER);
INSERT INTO temp.process
SELECT *, coalesce(gpu_source <> 'none' AND gpu_note GLOB '--light*', 0)
          OR gpu_source = 'handed over' AND id IN (
              SELECT process_id
              FROM (SELECT process_id, gpu_ns AS excess_ns FROM plan
                    UNION ALL SELECT process_id, -1.0 * total_ns FROM work_kind WHERE within = 'exec')
              GROUP BY process_id HAVING total(excess_ns) > 0),
       0, 0, NULL, NULL
FROM main.process;

-- Format 1 knew nothing of graphs, and had no cost model.
CREATE TEMP TABLE plan (
    id INTEGER PRIMARY KEY, folded INTEGER, count INTEGER, process_id INTEGER, thread_id INTEGER,
    device INTEGER, shape_id INTEGER, stack_id INTEGER, planned INTEGER, work_bytes INTEGER,
    owns_work INTEGER, created_ns INTEGER, destroyed_ns INTEGER, repeat INTEGER,
    first_in_process INTEGER, live_plans INTEGER, lru_entries INTEGER, lru_bytes INTEGER,
    plan_ns INTEGER, module_ns INTEGER, alloc_ns INTEGER, jit_ns INTEGER, tool_ns INTEGER,
    plan_busy_ns INTEGER, contended_ns INTEGER, destroy_ns INTEGER, unload_ns INTEGER,
    destroy_busy_ns INTEGER, module_loads INTEGER, module_reloads INTEGER, reload_ns INTEGER,
    jit_compiles INTEGER, exec_count INTEGER, exec_ns INTEGER, gpu_ns INTEGER, last_exec_ns INTEGER,
    strided_execs INTEGER, strided_runs INTEGER, in_step_bytes INTEGER, out_step_bytes INTEGER,
    overlaps INTEGER, captured_execs INTEGER, replayed_execs INTEGER, in_place_execs INTEGER,
    allocated_bytes INTEGER, longest_run INTEGER);
INSERT INTO temp.plan SELECT *, 0, 0, 0, 0, strided_execs / max(1, strided_runs) FROM main.plan;

CREATE TEMP TABLE saving (
    id INTEGER PRIMARY KEY, process_id INTEGER, piece TEXT, stack_id INTEGER, shape_id INTEGER,
    time_ns INTEGER, wait_ns INTEGER, certain_ns INTEGER, saved_ns INTEGER, half_saved_ns INTEGER,
    work_saved_ns INTEGER, wait_saved_ns INTEGER);

CREATE TEMP TABLE glue (
    id INTEGER PRIMARY KEY, work_kind_id INTEGER, stack_id INTEGER, shape_id INTEGER, kind TEXT,
    is_before INTEGER, count INTEGER, total_ns INTEGER);

CREATE TEMP TABLE mistake (
    id INTEGER PRIMARY KEY, process_id INTEGER, cause TEXT, detail TEXT, name TEXT, stack_id INTEGER,
    shape_id INTEGER, plan_stack_id INTEGER, buffer TEXT, other TEXT, other_stack_id INTEGER,
    amount INTEGER, other_amount INTEGER, count INTEGER, first_ns INTEGER, last_ns INTEGER);

CREATE TEMP TABLE survey (
    id INTEGER PRIMARY KEY, process_id INTEGER, stack_id INTEGER, shape_id INTEGER, count INTEGER,
    repeats INTEGER, real_inputs INTEGER, real_outputs INTEGER);

CREATE TEMP TABLE failure (
    id INTEGER PRIMARY KEY, event_kind_id INTEGER, plan_stack_id INTEGER, context TEXT,
    driver_status INTEGER, asked_bytes INTEGER, free_bytes INTEGER, program_bytes INTEGER);

-- A layout read 'in 16x40 stride 2 dist 1280, out 16x40 stride 1 dist 640'. CAST takes the number
-- with which a text begins.
CREATE TEMP TABLE shape (
    id INTEGER PRIMARY KEY, label TEXT, rank INTEGER, nx INTEGER, ny INTEGER, nz INTEGER,
    batch INTEGER, type TEXT, transform TEXT, precision TEXT, layout TEXT, in_embed_y INTEGER,
    in_embed_z INTEGER, in_stride INTEGER, in_distance INTEGER, out_embed_y INTEGER,
    out_embed_z INTEGER, out_stride INTEGER, out_distance INTEGER);
WITH side AS (
    SELECT id, 'in' AS name, substr(layout, 1, instr(layout, ',')) AS words FROM main.shape
    UNION ALL
    SELECT id, 'out', substr(layout, instr(layout, ',')) FROM main.shape
), sized AS (
    SELECT *, substr(words, instr(words || 'x', 'x') + 1) AS from_y FROM side
), parsed AS (
    SELECT id, name, coalesce(CAST(from_y AS INTEGER), 0) AS y,
           coalesce(CAST(substr(from_y, instr(from_y || 'x', 'x') + 1) AS INTEGER), 0) AS z,
           coalesce(CAST(substr(words, instr(words || 'stride', 'stride') + 6) AS INTEGER), 0)
               AS stride,
           coalesce(CAST(substr(words, instr(words || 'dist', 'dist') + 4) AS INTEGER), 0) AS dist
    FROM sized
)
INSERT INTO temp.shape
SELECT h.*, i.y, i.z, i.stride, i.dist, o.y, o.z, o.stride, o.dist
FROM parsed i CROSS JOIN main.shape h ON h.id = i.id CROSS JOIN parsed o ON o.id = i.id
WHERE i.name = 'in' AND o.name = 'out';

CREATE TEMP TABLE event_kind (
    id INTEGER PRIMARY KEY, thread_id INTEGER, name TEXT, role TEXT, is_cufft INTEGER, within TEXT,
    status INTEGER, handle TEXT, stack_id INTEGER, shape_id INTEGER, stream INTEGER,
    direction INTEGER, image_hash TEXT, image_bytes INTEGER, reload INTEGER, live_plans INTEGER,
    held_bytes INTEGER, input_base INTEGER, output_base INTEGER, object_base INTEGER, count INTEGER,
    total_ns INTEGER, max_ns INTEGER, first_ns INTEGER, first_duration_ns INTEGER, last_ns INTEGER);
INSERT INTO temp.event_kind
SELECT id, thread_id, name, role, is_cufft, within, status, handle, stack_id, shape_id, stream,
       direction, image_hash, image_bytes, reload, live_plans, held_bytes,
       CASE role WHEN 'exec' THEN a_base ELSE 0 END, CASE role WHEN 'exec' THEN b_base ELSE 0 END,
       CASE role WHEN 'exec' THEN 0 ELSE a_base END,
       count, total_ns, max_ns, first_ns, first_duration_ns, last_ns
FROM main.event_kind;

CREATE TEMP TABLE call (
    id INTEGER PRIMARY KEY, kind_id INTEGER, offset_ns INTEGER, duration_ns INTEGER,
    plan_id INTEGER, input INTEGER, output INTEGER, object INTEGER);
INSERT INTO temp.call
SELECT e.id, kind_id, offset_ns, duration_ns, owner_id, CASE role WHEN 'exec' THEN a ELSE 0 END,
       CASE role WHEN 'exec' THEN b ELSE 0 END, CASE role WHEN 'exec' THEN 0 ELSE a END
FROM main.event e CROSS JOIN main.event_kind k ON k.id = kind_id WHERE is_cufft;

CREATE TEMP TABLE driver_event (
    id INTEGER PRIMARY KEY, kind_id INTEGER, offset_ns INTEGER, duration_ns INTEGER,
    call_id INTEGER, object INTEGER, bytes INTEGER, frame_lead_ns INTEGER);
INSERT INTO temp.driver_event
SELECT e.id, kind_id, offset_ns, duration_ns, owner_id, a,
       CASE role WHEN 'alloc' THEN b_base + b END,
       CASE role WHEN 'sync' THEN nullif(b_base + b, 0) END
FROM main.event e CROSS JOIN main.event_kind k ON k.id = kind_id
WHERE NOT is_cufft AND role <> 'phase';

CREATE TEMP TABLE phase (
    id INTEGER PRIMARY KEY, kind_id INTEGER, offset_ns INTEGER, duration_ns INTEGER, number INTEGER,
    pushed INTEGER, ended INTEGER);
INSERT INTO temp.phase
SELECT id, kind_id, offset_ns, duration_ns, nullif(a, 0) - 1, NOT b & 1, NOT b & 2
FROM main.event WHERE kind_id IN (SELECT id FROM main.event_kind WHERE role = 'phase');
