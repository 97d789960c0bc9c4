# A sanitized library cannot be loaded into a Python that is not.
set(FFTSCOPE_SANITIZE "")

file(GLOB reader CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/interposer/stacks/python_*.c")
add_library(python_stack_reader OBJECT ${reader})
add_library(python_stack_probe MODULE probe.c)
add_executable(python_stack_embedder embedder.c)
fftscope_source(python_stack_reader)
foreach(target python_stack_probe python_stack_embedder)
  fftscope_source(${target})
  target_link_libraries(${target} PRIVATE python_stack_reader Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

set(pyenv_root "$ENV{PYENV_ROOT}")
if(NOT pyenv_root)
  execute_process(COMMAND pyenv root OUTPUT_VARIABLE pyenv_root OUTPUT_STRIP_TRAILING_WHITESPACE
    ERROR_QUIET)
endif()
file(GLOB folders "${pyenv_root}/versions/*/bin" "${PROJECT_SOURCE_DIR}/.deps/python*/bin")
file(TO_CMAKE_PATH "$ENV{PATH}" path)
list(APPEND folders ${path})
list(TRANSFORM folders APPEND "/python3.*")
file(GLOB interpreters ${folders})
list(FILTER interpreters INCLUDE REGEX "/python3\\.([89]|[1-9][0-9])t?$")
list(FILTER interpreters EXCLUDE REGEX "/shims/") # they stand for the ones under versions/

# One test for each release that runs, as python_stack_3.12.1.
set(releases "")
foreach(python ${interpreters} "${Python3_EXECUTABLE}")
  execute_process(OUTPUT_VARIABLE release RESULT_VARIABLE failed ERROR_QUIET COMMAND "${python}" -c
    "import asyncio, ctypes, sys; print(sys.version.split()[0] + sys.abiflags, end='')")
  if(failed OR release IN_LIST releases)
    continue()
  endif()
  list(APPEND releases ${release})
  add_test(NAME python_stack_${release} COMMAND "${CMAKE_COMMAND}" -E env
    "PROBE=$<TARGET_FILE:python_stack_probe>" "EMBEDDER=$<TARGET_FILE:python_stack_embedder>"
    "CC=${CMAKE_C_COMPILER}"
    "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_python_stack.py")
  set_tests_properties(python_stack_${release} PROPERTIES TIMEOUT 120)
endforeach()
