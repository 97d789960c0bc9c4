#!/usr/bin/env python3
"""The pairs of accuracy.py in PyTorch, CuPy and JAX.

With no argument it lists them. With NAME and FORMS, as for the C pairs, it prints the nanoseconds
of each form. A fixed form runs the code that its finding printed, from standard input.
"""

from __future__ import annotations

import contextlib
import importlib
import sys
import time
from typing import Any, Callable

Pair = Callable[[Any, bool, str], None]
PAIRS: dict[str, tuple[str, Pair]] = {}


def pair(rule: str) -> Callable[[Pair], Pair]:
    def add(function: Pair) -> Pair:
        PAIRS[function.__name__] = rule, function
        return function
    return add


def go_round(fft: Callable[[Any], Any], signals: Any, shapes: int, rounds: int) -> None:
    for use in range(shapes * rounds):
        fft(signals[:100 + use % shapes])


@pair("cache-thrash")
def torch_small_cache(torch: Any, fixed: bool, fix: str) -> None:
    torch.backends.cuda.cufft_plan_cache[0].max_size = 8
    if fixed:
        exec(fix, {"torch": torch, "device": 0})
    go_round(torch.fft.fft, torch.zeros(128, 2048, dtype=torch.complex64, device="cuda"), 12, 25)


@pair("plan-churn")
def torch_no_cache(torch: Any, fixed: bool, fix: str) -> None:
    torch.backends.cuda.cufft_plan_cache[0].max_size = 0
    if fixed:
        exec(fix, {"torch": torch, "device": 0})
    images = torch.zeros(8, 512, 512, device="cuda")
    for _ in range(100):
        torch.fft.irfft2(torch.fft.rfft2(images) * 2)


@pair("plan-bound")
def torch_three_spectrograms(torch: Any, fixed: bool, _: str) -> None:
    """Clips of ever new lengths, and one cause at three lines."""
    windows = {size: torch.hann_window(size, device="cuda") for size in (512, 1024, 2048)}
    audio = torch.zeros(1 << 18, device="cuda")
    for frames in range(300, 450):
        clip = audio[:256 * ((-(-frames // 64) * 64 if fixed else frames) - 1)]
        torch.stft(clip, 512, 256, window=windows[512], return_complex=True)
        torch.stft(clip, 1024, 256, window=windows[1024], return_complex=True)
        torch.stft(clip, 2048, 256, window=windows[2048], return_complex=True).abs().sum().item()


@pair("slow-size")
def torch_prime(torch: Any, fixed: bool, _: str) -> None:
    signals = torch.zeros(1024, 10080 if fixed else 10007, dtype=torch.complex64, device="cuda")
    for _round in range(200):
        torch.fft.fft(signals).abs().sum().item()


@pair("slow-size")
def torch_prime_behind_the_host(torch: Any, fixed: bool, _: str) -> None:
    signals = torch.zeros(2048, 1024 if fixed else 1021, dtype=torch.complex64, device="cuda")
    state = torch.zeros(64, device="cuda")
    for _round in range(1000):
        torch.fft.fft(signals)
        for _layer in range(12):
            state = torch.tanh(state) + 1


@pair("scratch-churn")
def torch_emptied_segments(torch: Any, fixed: bool, _: str) -> None:
    torch.cuda.memory._set_allocator_settings("expandable_segments:True")
    images = torch.zeros(40, 512, 512, dtype=torch.complex64, device="cuda")
    for _round in range(300):
        torch.fft.ifft2(torch.fft.fft2(images))
        if not fixed:
            torch.cuda.empty_cache()


@pair("cache-thrash")
def cupy_many_shapes(cupy: Any, fixed: bool, fix: str) -> None:
    if fixed:
        exec(fix, {"cupy": cupy})
    go_round(cupy.fft.fft, cupy.zeros((128, 2048), "complex64"), 24, 12)


@pair("plan-churn")
def cupy_no_cache(cupy: Any, fixed: bool, fix: str) -> None:
    cupy.fft.config.get_plan_cache().set_size(0)
    names = {"cupyx": sys.modules["cupyx"], "a": cupy.zeros((4, 512, 512), "float32"),
             "plan": contextlib.nullcontext()}
    if fixed:
        exec(fix, names)
    with names["plan"]:
        for _ in range(200):
            cupy.fft.rfft2(names["a"])


@pair("slow-size")
def cupy_prime_on_two_streams(cupy: Any, fixed: bool, _: str) -> None:
    signals = cupy.zeros((1025, 10080 if fixed else 10007), "complex64")
    streams = [cupy.cuda.Stream(non_blocking=True) for _stream in range(2)]
    for step in range(200):
        with streams[step % 2]:
            cupy.fft.fft(signals[step % 2:])


def jax_steps(jax: Any, length: int, waits: bool, rows: int = 1024, steps: int = 200,
              host_ns: int = 0) -> None:
    step = COMPILED.setdefault("step", jax.jit(lambda x: jax.numpy.fft.fft(x) * 0.01))
    signals = jax.numpy.zeros((rows, length), "complex64")
    for _ in range(steps):
        signals = step(signals)
        end_ns = time.monotonic_ns() + host_ns
        while time.monotonic_ns() < end_ns:
            pass
        if waits:
            signals.block_until_ready()
    signals.block_until_ready()


COMPILED: dict[str, Any] = {}


@pair("slow-size")
def jax_prime(jax: Any, fixed: bool, _: str) -> None:
    jax_steps(jax, 10080 if fixed else 10007, waits=False)


@pair("slow-size")
def jax_prime_that_waits(jax: Any, fixed: bool, _: str) -> None:
    jax_steps(jax, 10080 if fixed else 10007, waits=True)


@pair("slow-size")
def jax_prime_in_short_steps(jax: Any, fixed: bool, _: str) -> None:
    jax_steps(jax, 10080 if fixed else 10007, waits=False, rows=384, steps=600)


@pair("slow-size")
def jax_prime_behind_the_host(jax: Any, fixed: bool, _: str) -> None:
    """The host's own work ends soon after the GPU's, as a wait for the GPU would."""
    jax_steps(jax, 10080 if fixed else 10007, waits=False, host_ns=1000000)


@pair("fft-glue")
def jax_without_jit(jax: Any, fixed: bool, _: str) -> None:
    fft = COMPILED.setdefault("fft", jax.jit(jax.numpy.fft.fft)) if fixed else jax.numpy.fft.fft
    signals = jax.numpy.zeros((16384, 4096), "complex64")
    for _round in range(300):
        signals = fft(signals)
    signals.block_until_ready()


def reset(name: str, framework: Any) -> None:
    """Puts the plan cache back as it is at the start, with cuFFT warm and the GPU idle."""
    if name == "torch":
        framework.fft.fft(framework.zeros(16, dtype=framework.complex64, device="cuda"))
        framework.backends.cuda.cufft_plan_cache[0].clear()
        framework.backends.cuda.cufft_plan_cache[0].max_size = 4096
    elif name == "cupy":
        importlib.import_module("cupyx.scipy.fft")
        framework.fft.fft(framework.zeros(16, "complex64"))
        framework.fft.config.get_plan_cache().clear()
        framework.fft.config.get_plan_cache().set_size(16)
    wait(name, framework)


def wait(name: str, framework: Any) -> None:
    if name == "torch":
        framework.cuda.synchronize()
    elif name == "cupy":
        framework.cuda.runtime.deviceSynchronize()


def run(name: str, forms: str) -> None:
    module = name.split("_")[0]
    framework = importlib.import_module(module)
    fix = sys.stdin.read() if "1" in forms else ""
    for form in forms:
        reset(module, framework)
        start_ns = time.monotonic_ns()
        PAIRS[name][1](framework, form == "1", fix)
        wait(module, framework)
        print(time.monotonic_ns() - start_ns)


def main() -> None:
    if len(sys.argv) == 1:
        for name, (rule, _) in PAIRS.items():
            print(name, rule)
    else:
        run(sys.argv[1], sys.argv[2])


if __name__ == "__main__":
    main()
