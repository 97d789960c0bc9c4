# Programs for the GPU tests to record. Each says in its first lines what the right verdict is, and
# marks the line that a finding must name with a trailing "planted: RULE" comment.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(workload_support STATIC parts/lengths.c parts/call_counts.c parts/threads.c)
example_source(workload_support)
target_link_libraries(workload_support PUBLIC example_support Threads::Threads)

set(faults image_filter ragged_images batch_cache ragged_clips leaked_plans slow_size unbatched
  hidden_sync shared_plan hung_plan spikes)
set(healthy startup_plans thread_plans locked_plan two_contexts device_reset graph_capture
  many_threads)
foreach(name ${faults} ${healthy})
  example_program(${name} workload_support deps::cufft rt)
endforeach()
target_sources(spikes PRIVATE spike_causes.c)

example_program(fftw_interface workload_support deps::cufftw)
example_program(second_subscriber workload_support deps::cufft)
example_program(dlopen_cufft workload_support)
