"""Short scripts in PyTorch, CuPy and JAX, recorded before and after the fix of a finding."""

import sys
import textwrap

import harness

# Each script runs `fix()` where the advice says, and ends with `done(array)`.
COMMON = """
import contextlib, sys, time, numpy
def fix():
    exec(sys.argv[1], globals())
def noise(*shape, dtype="complex64"):
    return numpy.random.default_rng(1).uniform(-1, 1, shape).astype(dtype)
def done(array):
    weights = numpy.linspace(1, 2, array.size).reshape(array.shape)
    print(f"result={abs(array * weights).mean()} held_bytes={held_bytes()}")
def go_on(step):
    end = time.monotonic() + 15
    while time.monotonic() < end:
        step()
        time.sleep(0.01)
    return step()
def fill_memory():
    blocks = []
    for power in range(37, 20, -1):
        with contextlib.suppress(MemoryError, RuntimeError):
            while True:
                blocks.append(allocate(1 << power))
    return blocks
"""
PRELUDES = {
    "torch": """
import torch
device, cache = 0, torch.backends.cuda.cufft_plan_cache[0]
def on_gpu(array):
    return torch.from_numpy(array).cuda()
def allocate(size):
    return torch.empty(size, dtype=torch.uint8, device="cuda")
Stream, on_stream = torch.cuda.Stream, torch.cuda.stream
def held_bytes():
    free, total = torch.cuda.mem_get_info()
    return total - free
""",
    "cupy": """
import cupy, cupyx.scipy.fft
cache, on_gpu = cupy.fft.config.get_plan_cache(), cupy.asarray
held_bytes, allocate = cupy.get_default_memory_pool().used_bytes, cupy.cuda.alloc
def Stream():
    return cupy.cuda.Stream(non_blocking=True)
def on_stream(stream):
    return stream
""",
    "jax": """
import jax
on_gpu = jax.numpy.asarray
def held_bytes():
    return 0
"""}


def freed_bytes(faulty, fixed):
    return (harness.figure("held_bytes", faulty.run.stdout)
            - harness.figure("held_bytes", fixed.run.stdout))


class FixCase(harness.GpuCase):
    variables = {"XLA_PYTHON_CLIENT_PREALLOCATE": "0"}

    def write_script(self, framework, script):
        path = self.folder / "script.py"
        path.write_text(COMMON + PRELUDES[framework] + textwrap.dedent(script))
        return path

    def apply(self, framework, rule, script, cause=None, options=()):
        """Returns the recordings before and after the fix, and its code."""
        path = self.write_script(framework, script)
        faulty = self.record(sys.executable, path, "", options=options)
        found = faulty.findings(rule, cause=cause)
        self.assertTrue(found, faulty.text())
        code = found[0]["fix"].partition("\n")[2]
        self.assertTrue(code, faulty.text())
        fixed = self.record(sys.executable, path, code, options=options)
        self.assertEqual(fixed.findings(rule, cause=cause), [], fixed.text())
        return faulty, fixed, code
