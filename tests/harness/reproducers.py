"""Writes a trace's reproducer and builds it, with the compiler and the CUDA of the build."""

import pathlib
import re

import harness

STRICT = ["-std=c11", "-g", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow",
          "-Werror"]

STANDIN_LIBRARIES = [harness.BUILD / "tests" / "compare" / "libcompare_cudart.so",
                     harness.STANDINS / "libcufft.so.12"]

# For binaries that were copied to a GPU's machine without the rest of their build folder.
USUAL = {"CMAKE_C_COMPILER": "cc", "CUDA_cufft_h": "/usr/local/cuda/include",
         "CUDA_crt_host_defines_h": "/usr/local/cuda/include",
         "CUDA_cufft_LIBRARY": "/usr/local/cuda/lib64/libcufft.so",
         "CUDA_cudart_LIBRARY": "/usr/local/cuda/lib64/libcudart.so"}


def cached(name):
    cache = harness.BUILD / "CMakeCache.txt"
    if not cache.exists():
        return USUAL[name]
    return re.search(rf"^{name}:\w+=(.*)", cache.read_text(), re.MULTILINE).group(1)


def real_libraries():
    return [cached("CUDA_cufft_LIBRARY"), cached("CUDA_cudart_LIBRARY")]


def compile_c(case, source, libraries, *options):
    """Returns the program, which lies beside its source."""
    program = source.with_suffix("")
    case.execute(cached("CMAKE_C_COMPILER"), *options, source, "-o", program, *libraries,
                 "-isystem", cached("CUDA_cufft_h"), "-isystem", cached("CUDA_crt_host_defines_h"),
                 *(f"-Wl,-rpath,{pathlib.Path(each).parent}" for each in libraries),
                 LD_PRELOAD=None, LD_LIBRARY_PATH=None)
    return program


def build(case, trace, libraries, *options):
    """Returns the program and its source."""
    source = case.folder / f"{trace.stem}_reproducer.c"
    case.fftscope("report", trace, "--reproducer", "-o", source, *options)
    return compile_c(case, source, libraries, *STRICT), source.read_text()


def claims(source, heading):
    """The rules that a reproducer's opening comment lists under `heading`."""
    section = re.search(rf"\* {heading}\n(( \*  .*\n)*)", source)
    return set(re.findall(r"^ \*   [a-z]+ ([a-z-]+)", section.group(1), re.M)) if section else set()
