"""The sites of PyTorch's backward pass and of JAX's jitted functions, with the real frameworks."""

import sys

import harness

PRELUDE = f"""\
import sys
sys.path.insert(0, {str(harness.SOURCE / "tests" / "workloads" / "python")!r})
"""

SPECTRAL_LOSS = PRELUDE + """\
from torch_fft import require_gpu, torch
require_gpu()
weights = torch.ones(64, 1024, device="cuda", requires_grad=True)
wanted = torch.ones(64, 1024, device="cuda")
for _ in range(10):
    torch.cuda.nvtx.range_push("encoder")
    first = torch.fft.rfft(weights)  # first
    torch.cuda.nvtx.range_pop()
    target = torch.fft.rfft(wanted)  # target
    second = torch.fft.rfft(2 * weights)  # second
    error = torch.fft.irfft(first + second - target)  # third
    error.square().sum().backward()
torch.cuda.synchronize()
"""

SOLVER = PRELUDE + """\
from jax_fft import jax, require_gpu
require_gpu()
fft = jax.numpy.fft

def smooth(field):
    return fft.ifft(0.5 * field)  # helper

@jax.jit
def step(field, other):
    spectrum = fft.fft(field)  # first
    spectrum += fft.fft(other)  # same shape
    return jax.lax.fori_loop(0, 2, lambda _, each: smooth(each), spectrum)

field = jax.numpy.ones((64, 1024), "complex64")
for _ in range(10):
    step(field, 2 * field).block_until_ready()
    fft.fft(field).block_until_ready()  # eager
    fft.fft(field).block_until_ready()  # eager again
"""

EXECUTIONS = ("SELECT s.line, iif(s.module = 'autograd', s.function, ''), count(*) FROM calls "
              "JOIN sites s ON s.id = site_id WHERE name GLOB 'cufft*Exec*' GROUP BY 1, 2")


def seen(trace):
    """The report's table of lines, and the stack of each site that executes."""
    stacks = trace.rows("SELECT id, function, file, line FROM stacks WHERE id IN "
                        "(SELECT min(stack_id) FROM event_kind JOIN stack k ON k.id = stack_id "
                        " WHERE role = 'exec' GROUP BY k.site_id) ORDER BY id, depth")
    return "\n".join(["", trace.text(), *(str(frame)[:160] for frame in stacks)])


class FrameworkSites(harness.GpuCase):
    def check_script(self, source, *expected):
        """Each of `expected` is a line's mark, any backward operation, and a count."""
        (self.folder / "script.py").write_text(source)
        trace = self.record(sys.executable, "script.py")
        lines = {line.partition("  # ")[2]: number
                 for number, line in enumerate(source.splitlines(), 1)}
        self.assertCountEqual(trace.rows(EXECUTIONS),
                              [(lines[mark], *rest) for mark, *rest in expected], seen(trace))
        return trace

    def check_pipeline(self, name, *expected):
        """Each of `expected` is some text of a line, and any backward operation."""
        trace = self.record(*harness.program(name), 3)
        wanted = {(line, operation) for text, operation in expected
                  for line in harness.marked_lines(f"tests/workloads/python/{name}", text)}
        self.assertEqual({row[:2] for row in trace.rows(EXECUTIONS)}, wanted, seen(trace))

    def test_a_spectral_loss_in_pytorch(self):
        trace = self.check_script(
            SPECTRAL_LOSS, *((mark, "", 10) for mark in ("first", "target", "second", "third")),
            ("first", "FftR2CBackward0", 10), ("second", "FftR2CBackward0", 10),
            ("third", "FftC2RBackward0", 10))
        self.assertEqual(
            trace.rows("SELECT DISTINCT e.name, s.function FROM event_kind e "
                       "JOIN stack k ON k.id = e.stack_id JOIN site s ON s.id = k.site_id "
                       "WHERE e.role = 'in-phase' AND s.module = 'autograd'"),
            [("encoder", "FftR2CBackward0")], seen(trace))

    def test_a_fourier_neural_operator(self):
        self.check_pipeline("torch_fno.py", ("fft.rfft2(", ""), ("fft.rfft2(", "FftR2CBackward0"),
                            ("fft.irfft2(", ""), ("fft.irfft2(", "FftC2RBackward0"))

    def test_lines_inside_and_outside_jit(self):
        self.check_script(SOLVER, ("helper", "", 20),
                          *((mark, "", 10)
                            for mark in ("first", "same shape", "eager", "eager again")))

    def test_a_split_inverse_in_jax(self):
        self.check_pipeline("jax_split_inverse.py", ("fft.rfftn(", ""), ("fft.irfft(", ""))


if __name__ == "__main__":
    harness.main()
