# They stand for the user's programs. Most are those of the Linux tests.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(common "${PROJECT_SOURCE_DIR}/tests/end_to_end/programs")

# windows_program(NAME "SOURCES" [LIBRARY...]). Wine's DbgHelp reads no DWARF 5, and misplaces
# the lines of optimised code and of functions in sections of their own.
function(windows_program name sources)
  add_executable(${name} ${sources})
  fftscope_source(${name})
  target_compile_options(${name} PRIVATE -gdwarf-4 -O0 -fno-function-sections)
  target_link_options(${name} PRIVATE -static)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

set(actor "${common}/actor.c" "${common}/actor_cuda.c" "${common}/actor_flow.c" actor_system.c
  ../../standin/windows/system.c)
windows_program(actor "${actor}" standin_cufft12 standin_cuda winpthread)
windows_program(every_call "${common}/every_call.c" standin_cufft12 standin_cuda)
windows_program(resolve resolve.c fftscope_symbols)
windows_program(two_callers "${common}/two_callers.c" standin_cufft12 standin_cuda)
windows_program(deep_callers "${common}/deep_callers.c" standin_cufft12 standin_cuda)
windows_program(ranges "../../export/ranges.c;../../standin/windows/system.c" standin_cufft12
  winpthread)
set_target_properties(ranges PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/export")
