#!/usr/bin/env python3
"""The advice for whole pipelines against what it saves, on this GPU.

Each pipeline of tests/workloads/python is recorded, and again with --sanitize if the report says
so. Without fftscope it then runs as it is, with each fix alone, with the fixes that the reports
asked for, and with all.
The exit status is 1 if a prediction is off by more than 25%, or the advice reaches less than 90% of
the speed-up of all the fixes.
"""

from __future__ import annotations

import argparse
import json
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile

SOURCE = pathlib.Path(__file__).resolve().parents[1]
PIPELINES = "cupy_ptychography", "jax_solver", "jax_split_inverse", "torch_fno", "torch_denoiser"
PROVEN_BY_DATA = "real-as-complex", "repeated-transform"
TOLERANCE, LEAST_REACH = 0.25, 0.9


def run(*command: object) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        raise ChildProcessError(done.stderr.strip())
    return done


class Pipeline:
    def __init__(self, name: str, arguments: argparse.Namespace) -> None:
        self.name = name
        self.arguments = arguments
        self.is_told_to_sanitize = False
        self.command = [sys.executable, SOURCE / "tests" / "workloads" / "python" / f"{name}.py"]

    def costs_ns(self, *options: str) -> dict[str, int]:
        """By the name of the fix. Two findings may ask for the same one."""
        fftscope = self.arguments.build / "bin" / "fftscope"
        trace = self.arguments.keep / f"{self.name}{''.join(options)}.sqlite"
        run(fftscope, "record", "-qf", "-o", trace, *options, "--", *self.command)
        costs: dict[str, int] = {}
        report = run(fftscope, "report", "--format=json", trace).stdout
        self.is_told_to_sanitize = "record --sanitize" in report
        for finding in json.loads(report)["findings"]:
            fix = ":".join(filter(None, (finding["rule"], finding["cause"])))
            costs[fix] = costs.get(fix, 0) + finding["cost_ns"]
        return costs

    def times_ns(self, forms: list[str]) -> dict[str, float]:
        """The forms take turns in one process. Each is a list of fixes, parted by commas."""
        forms = list(dict.fromkeys(forms))
        said = run(*self.command, *[f"--fix={form}" for form in forms] * self.arguments.turns)
        times = list(map(int, re.findall(r"elapsed_ns=(\d+)", said.stderr)))
        return {form: statistics.median(times[place::len(forms)])
                for place, form in enumerate(forms)}

    def measure(self) -> bool:
        """Whether it meets the targets."""
        fixes = run(*self.command, "--fixes").stdout.split()
        costs_ns = self.costs_ns()
        if self.is_told_to_sanitize:
            costs_ns |= {fix: cost_ns for fix, cost_ns in self.costs_ns("--sanitize").items()
                         if fix in PROVEN_BY_DATA}
        advised, every = ",".join(fix for fix in fixes if fix in costs_ns), ",".join(fixes)
        times_ns = self.times_ns(["", *fixes, advised, every])

        def print_row(label: str, form: str, predicted: str, verdict: str) -> None:
            print(f"| `{self.name}` | {label} | {times_ns[''] / 1e6:.0f} "
                  f"| {(times_ns[''] - times_ns[form]) / 1e6:.0f} | {predicted} | {verdict} |",
                  flush=True)

        misses = 0
        for fix in fixes:
            saved_ns, cost_ns = times_ns[""] - times_ns[fix], costs_ns.get(fix, 0)
            is_near = abs(cost_ns - saved_ns) <= TOLERANCE * saved_ns
            misses += not is_near
            print_row(f"`{fix}`", fix, f"{cost_ns / 1e6:.0f}",
                      "" if is_near else "miss" if fix in costs_ns else "not found")
        reach = times_ns[every] / times_ns[advised]
        print_row("all that was advised", advised, "", f"{reach:.0%} of the speed-up of all fixes")
        return not misses and reach >= LEAST_REACH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default=SOURCE / "build")
    parser.add_argument("--only", default="", help="a pattern for the pipelines to run")
    parser.add_argument("--turns", type=int, default=1, help="how many runs each median is of")
    parser.add_argument("--keep", type=pathlib.Path, help="a folder to leave the traces in")
    arguments = parser.parse_args()
    print("| program | fix | alone, ms | saved, ms | predicted, ms | |\n|---|---|---|---|---|---|")
    is_met = True
    with tempfile.TemporaryDirectory() as folder:
        arguments.keep = arguments.keep or pathlib.Path(folder)
        arguments.keep.mkdir(parents=True, exist_ok=True)
        for name in (name for name in PIPELINES if re.search(arguments.only, name)):
            try:
                is_met &= Pipeline(name, arguments).measure()
            except ChildProcessError as error:
                print(f"{name}: {error}", file=sys.stderr)
                is_met = False
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
