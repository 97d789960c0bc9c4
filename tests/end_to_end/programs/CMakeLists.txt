# They stand for the user's programs and libraries, so they have line numbers and no sanitizer.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_target(end_to_end_programs)
add_dependencies(end_to_end_programs fftscope fftscope_library standin_cupti standin_nvml
  standin_nvtx)

function(finish_user_binary target name)
  example_source(${target})
  target_compile_options(${target} PRIVATE -fno-optimize-sibling-calls)
  target_link_libraries(${target} PRIVATE deps::cuda_headers Threads::Threads ${CMAKE_DL_LIBS} ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  add_dependencies(end_to_end_programs ${target})
endfunction()

# user_program(NAME "SOURCES" [LIBRARY...]), and likewise user_library, which makes NAME.so.
function(user_program name sources)
  add_executable(user_${name} ${sources})
  finish_user_binary(user_${name} ${name} standin_cuda ${ARGN})
endfunction()

function(user_library name sources)
  add_library(user_${name} MODULE ${sources})
  finish_user_binary(user_${name} ${name} ${ARGN})
  target_compile_options(user_${name} PRIVATE -fvisibility=default)
endfunction()

set(standins "${PROJECT_SOURCE_DIR}/tests/standin")
file(GLOB cufft_sources "${standins}/cufft/*.c")
add_library(standin_cufft_static STATIC ${cufft_sources} "${standins}/lock.c")
target_include_directories(standin_cufft_static PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(standin_cufft_static PRIVATE STANDIN_CUFFT_VERSION=12000)
target_compile_options(standin_cufft_static PRIVATE -g0 -fno-optimize-sibling-calls)
target_link_libraries(standin_cufft_static PRIVATE deps::cuda_headers ${CMAKE_DL_LIBS})

add_library(actor_parts OBJECT actor.c actor_cuda.c actor_flow.c actor_system.c
  "${standins}/linux/system.c")
example_source(actor_parts)
target_compile_options(actor_parts PRIVATE -fno-optimize-sibling-calls)
target_link_libraries(actor_parts PRIVATE deps::cuda_headers)
user_program(actor $<TARGET_OBJECTS:actor_parts> standin_cufft12)
user_program(actor_static $<TARGET_OBJECTS:actor_parts> standin_cufft_static)

user_program(every_call every_call.c standin_cufft12)
user_program(two_callers two_callers.c standin_cufft12)
user_program(deep_callers deep_callers.c standin_cufft12)
user_program(module_loads "module_loads.c;${standins}/linux/system.c")
user_program(own_profiler own_profiler.c standin_cufft12 standin_cupti)
user_program(second_subscriber "${PROJECT_SOURCE_DIR}/tests/workloads/second_subscriber.c"
  standin_cufft12)

foreach(version 10 11 12 _unversioned)
  user_library(plugin${version} plugin.c standin_cufft${version})
endforeach()
user_library(plugin_real plugin.c deps::cufft)
user_library(other_interposer other_interposer.c)
user_library(echo_driver echo_driver.c)

# These stand for frameworks, which come without line numbers.
user_library(xla_cuda_plugin xla.c standin_cufft12)
target_compile_options(user_xla_cuda_plugin PRIVATE -g0)
foreach(abi shared intrusive other_base)
  user_library(torch_${abi} autograd.c standin_cufft12)
  target_compile_options(user_torch_${abi} PRIVATE -g0)
  set_target_properties(user_torch_${abi} PROPERTIES OUTPUT_NAME libtorch_cuda
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/torch_${abi}")
endforeach()
target_compile_definitions(user_torch_intrusive PRIVATE INTRUSIVE)
target_compile_definitions(user_torch_other_base PRIVATE INTRUSIVE OTHER_BASE)
