-- The plans whose plan_group is the same whether they are added up before or after their time is
-- split: none of that table's limits cuts a part of it, and no other thread shared its clock.
CREATE TEMP VIEW addable_plan AS
SELECT *, coalesce(count = 1 AND contended_ns = 0 AND tool_ns >= 0
                   AND plan_busy_ns BETWEEN 0 AND plan_ns - tool_ns - jit_ns
                   AND destroy_busy_ns BETWEEN 0 AND destroy_ns
                   AND jit_ns BETWEEN 0 AND module_ns
                   AND alloc_ns BETWEEN 0 AND plan_ns - tool_ns - module_ns
                   AND jit_compiles = 0 AND strided_execs = 0 AND strided_runs = 0 AND overlaps = 0
                   AND captured_execs = 0
                   AND in_step_bytes = 0 AND out_step_bytes = 0
                   AND process_id NOT IN (SELECT id FROM process WHERE gpu_until_ns IS NOT NULL
                                          UNION ALL
                                          SELECT process_id FROM setting
                                          WHERE key = 'jit_cache_state' AND value <> 'on'), 0)
              AS is_addable
FROM plan;

-- The columns of plan_sum: 11 that its plans agree in, then 14 sums, then 8 maxima.
CREATE TEMP VIEW plan_term AS
SELECT process_id, thread_id, device, stack_id, shape_id, planned, first_in_process, repeat,
       work_bytes, owns_work,
       (destroyed_ns IS NULL) + 2 * (exec_count > 0) + 4 * (gpu_ns > 0)
           + 8 * (plan_busy_ns + destroy_busy_ns > 0) + 16 * (destroy_busy_ns > gpu_ns) AS traits,
       count, plan_ns - tool_ns AS plan_ns, module_ns, alloc_ns, plan_busy_ns, destroy_ns,
       destroy_busy_ns, module_loads,
       module_reloads, reload_ns, exec_count, exec_ns, gpu_ns, jit_ns,
       -created_ns AS negative_created_ns, created_ns AS last_created_ns,
       created_ns + plan_ns AS made_ns, destroyed_ns, last_exec_ns,
       -live_plans AS negative_live_plans, lru_entries, lru_bytes
FROM addable_plan WHERE is_addable;

CREATE TEMP TABLE plan_sum AS SELECT * FROM plan_term LIMIT 0;

-- All plans, with those that are alike in one row. made_ns is when the last planning call ended.
CREATE TEMP VIEW summed_plan AS
SELECT process_id, thread_id, device, stack_id, shape_id, planned, first_in_process, repeat,
       work_bytes, owns_work, count, plan_ns, module_ns, alloc_ns, plan_busy_ns, destroy_ns,
       destroy_busy_ns, module_loads, module_reloads, reload_ns, exec_count, exec_ns, gpu_ns,
       created_ns, created_ns AS last_created_ns,
       created_ns + coalesce(plan_ns / count, 0) AS made_ns, destroyed_ns, last_exec_ns, live_plans,
       lru_entries, lru_bytes, jit_ns, tool_ns, contended_ns, jit_compiles, strided_execs,
       strided_runs, overlaps, in_step_bytes, out_step_bytes, captured_execs, replayed_execs,
       in_place_execs, longest_run
FROM addable_plan WHERE NOT is_addable
UNION ALL
SELECT process_id, thread_id, device, stack_id, shape_id, planned, first_in_process, repeat,
       work_bytes, owns_work, count, plan_ns, module_ns, alloc_ns, plan_busy_ns, destroy_ns,
       destroy_busy_ns, module_loads, module_reloads, reload_ns, exec_count, exec_ns, gpu_ns,
       -negative_created_ns, last_created_ns, made_ns, destroyed_ns, last_exec_ns,
       -negative_live_plans, lru_entries, lru_bytes, jit_ns, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0
FROM plan_sum;
