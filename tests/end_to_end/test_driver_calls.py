"""The driver's rarer copies, memsets, stream operations and mappings are seen, and unchanged."""

import re

import harness
from stage import PROGRAMS, Case

SYMBOLS = re.findall(r"^ECHO\((\w+)\)",
                     (harness.SOURCE / "tests/end_to_end/programs/echo_driver.c").read_text(), re.M)
LAUNCHES = [symbol for symbol in SYMBOLS if re.match("cuMem(cpy|set)", symbol)]

# Each function succeeds once and fails once, and a synchronise follows.
SCRIPT = f"""
import ctypes
driver, echo = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL({str(PROGRAMS / "echo_driver.so")!r})
context = ctypes.c_void_p()
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxSetCurrent(context)
for symbol in {SYMBOLS}:
    for words in [0] * 9, range(1, 10):
        print(getattr(echo, symbol)(*map(ctypes.c_size_t, words)))
    driver.cuCtxSynchronize()
"""


class DriverCalls(Case):
    def test_each_is_passed_on_and_starts_a_frame_or_is_recorded(self):
        trace = self.record(*self.python(SCRIPT))
        self.assertEqual(trace.run.stdout.split(), ["0", "285"] * len(SYMBOLS))
        self.assertEqual(trace.count("frames"), len(LAUNCHES))
        for symbol in set(SYMBOLS) - set(LAUNCHES):
            self.assertEqual(
                trace.column("SELECT status FROM driver_events WHERE name = ? ORDER BY start_ns",
                             symbol.partition("_")[0]), [0, 285], symbol)


if __name__ == "__main__":
    harness.main()
