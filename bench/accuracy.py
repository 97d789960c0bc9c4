#!/usr/bin/env python3
"""Predicted savings against measured ones, on this GPU, for the pairs in pairs/.

A round records the faulty program, whose finding's cost is the prediction, and then times the
faulty and the fixed form by turns, without fftscope. The figures are the medians of the rounds. A
shared host's speed wanders from one second to the next, so host time takes more rounds than GPU
time.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

SOURCE = pathlib.Path(__file__).resolve().parents[1]
FRAMEWORKS = [sys.executable, str(SOURCE / "bench" / "pairs" / "frameworks.py")]
GPU_TIME_RULES = "slow-size", "low-throughput", "transfer-bound", "hidden-sync", "fft-glue"


@dataclasses.dataclass
class Pair:
    program: list[str]
    name: str
    rule: str
    fix: str = ""
    predictions: list[int] = dataclasses.field(default_factory=list)
    timings: list[tuple[int, int]] = dataclasses.field(default_factory=list)  # faulty, fixed

    def command(self, forms: str) -> list[str]:
        return [*self.program, self.name, forms]

    def is_timed_by_the_host(self) -> bool:
        return self.rule not in GPU_TIME_RULES or self.name.endswith("behind_the_host")

    def needs_its_fix(self) -> bool:
        """Without the printed code, its fixed form is the faulty one, which saves nothing."""
        return self.program == FRAMEWORKS and self.rule in ("cache-thrash", "plan-churn")

    def savings(self) -> list[int]:
        return [faulty_ns - fixed_ns for faulty_ns, fixed_ns in self.timings]

    def alone_ns(self) -> float:
        return statistics.median(faulty_ns for faulty_ns, _ in self.timings)

    def verdict(self, predicted_ns: float) -> str:
        if self.needs_its_fix() and not self.fix:
            return "not found"
        return verdict_of(predicted_ns, statistics.median(self.savings()), self.alone_ns())


def verdict_of(predicted_ns: float, saved_ns: float, alone_ns: float) -> str:
    error_ns = abs(predicted_ns - saved_ns)
    if error_ns <= max(0.2 * saved_ns, 0.02 * alone_ns):
        return ""
    return "miss" if error_ns <= max(saved_ns, predicted_ns) / 2 else "off by 2×"


def start(command: list[str], **variables: str) -> subprocess.Popen[str]:
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE, text=True, env=os.environ | variables)


def finish(run: subprocess.Popen[str], given: str = "") -> str:
    said, errors = run.communicate(given)
    if run.returncode:
        raise ChildProcessError(f"{run.args!r}:\n{errors}")
    return said


def output(command: list[str], **variables: str) -> str:
    return finish(start(command, **variables))


class Bench:
    def __init__(self, build: pathlib.Path, folder: pathlib.Path, only: str, turns: int) -> None:
        self.forms = "01" * (1 + turns)  # the first of each only warms up
        self.fftscope = str(build / "bin" / "fftscope")
        self.folder = folder
        self.pairs = [Pair(program, line.split()[0], line.split()[1])
                      for program in ([str(build / "bench" / "pairs")], FRAMEWORKS)
                      for line in output(program).splitlines() if re.search(only, line)]

    def predict(self, pair: Pair, command: list[str], **variables: str) -> None:
        trace = str(self.folder / f"{pair.name}.sqlite")
        output([self.fftscope, "record", "-qf", "-o", trace, "--", *command], **variables)
        findings = json.loads(output([self.fftscope, "report", "--format=json", trace]))["findings"]
        found = [finding for finding in findings if finding["rule"] == pair.rule][:1]
        pair.predictions.append(sum(each["cost_ns"] + each["covered_ns"] for each in found))
        pair.fix = "".join(finding["fix"].partition("\n")[2] for finding in found)

    def warm_up(self) -> None:
        """Fills the caches of compiled kernels. Nothing is timed, so all run at once."""
        with ThreadPoolExecutor(12) as pool:
            for pair in reversed(self.pairs):
                pool.submit(output, pair.command("0" if pair.program == FRAMEWORKS else "01"),
                            XLA_PYTHON_CLIENT_PREALLOCATE="0")

    def measure_compiling(self, pair: Pair) -> None:
        command = [*pair.command("0"), "--cold"]
        faults = [{"CUDA_CACHE_DISABLE": "1"} if pair.name.endswith("off")
                  else {"CUDA_CACHE_PATH": tempfile.mkdtemp(dir=self.folder)} for _ in range(2)]
        pair.timings.append((int(output(command, **faults[0])), int(output(command))))
        self.predict(pair, command, **faults[1])

    def measure(self, pair: Pair) -> None:
        if pair.name.startswith("jit_cache"):
            self.measure_compiling(pair)
            return
        # A framework takes seconds to import, and then waits for the fix.
        early = start(pair.command(self.forms)) if pair.program == FRAMEWORKS else None
        try:
            self.predict(pair, pair.command("0"))
        except BaseException:
            if early:
                early.kill()
            raise
        times = list(map(int, finish(early or start(pair.command(self.forms)), pair.fix).split()))
        pair.timings += zip(times[2::2], times[3::2])

    def run_round(self, is_first: bool) -> None:
        for pair in self.pairs:
            try:
                if is_first or pair.is_timed_by_the_host():
                    self.measure(pair)
            except ChildProcessError as error:
                print(error, file=sys.stderr)


def cell(values: list[int]) -> str:
    spread = f" ({min(values) / 1e6:.0f} to {max(values) / 1e6:.0f})" if len(values) > 2 else ""
    return f"{statistics.median(values) / 1e6:.0f}{spread}"


def print_table(pairs: list[Pair]) -> None:
    measured = [pair for pair in pairs if pair.timings and pair.predictions]
    verdicts = [pair.verdict(statistics.median(pair.predictions)) for pair in measured]
    print("| program | rule | alone, ms | saved, ms | predicted, ms | |\n|---|---|---|---|---|---|")
    for pair, verdict in zip(measured, verdicts):
        print(f"| `{pair.name}` | `{pair.rule}` | {pair.alone_ns() / 1e6:.0f} "
              f"| {cell(pair.savings())} | {cell(pair.predictions)} | {verdict} |")
    print(f"\n{verdicts.count('')} of {len(pairs)} are within 20%, or 2% of the run; "
          f"{verdicts.count('off by 2×')} are off by 2×.")
    singly = [pair.verdict(each_ns) for pair in measured for each_ns in pair.predictions]
    print(f"Of the {len(singly)} recordings taken singly, {singly.count('')} are within that; "
          f"{singly.count('off by 2×')} are off by 2×.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default=SOURCE / "build")
    parser.add_argument("--only", default="", help="a pattern for the names and rules to run")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--turns", type=int, default=1, help="timings of each form in a round")
    parser.add_argument("--keep", type=pathlib.Path,
                        help="a folder to leave the last traces, and every round's figures, in")
    arguments = parser.parse_args()
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.build.resolve(), arguments.keep or pathlib.Path(folder),
                      arguments.only, arguments.turns)
        bench.warm_up()
        try:
            for done in range(arguments.rounds):
                bench.run_round(is_first=not done)
        finally:
            print_table(bench.pairs)
            rounds = json.dumps(list(map(dataclasses.asdict, bench.pairs)))
            (bench.folder / "rounds.json").write_text(rounds)


if __name__ == "__main__":
    main()
