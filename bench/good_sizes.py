#!/usr/bin/env python3
"""The cost of `slow-size` against the measured saving, for random shapes, in CuPy on this GPU.

A child process records a loop of each shape as a block of its own. Each loop is then timed without
fftscope, by turns with the size that its finding says to pad to.
"""

from __future__ import annotations

import argparse
import collections
import dataclasses
import importlib
import json
import math
import pathlib
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator

from accuracy import SOURCE, output, verdict_of

KINDS = [("fftn", "complex64"), ("rfftn", "float32"), ("fftn", "complex128"), ("rfftn", "float64")]
MOST_POINTS = 1 << 24
TURNS = 5


@dataclasses.dataclass(frozen=True)
class Loop:
    function: str
    dtype: str
    batch: int
    sizes: tuple[int, ...]

    def points(self) -> int:
        return self.batch * math.prod(self.sizes)

    def ready(self, sizes: tuple[int, ...]) -> Callable[[], int]:
        """Makes the plan, and gives a function that runs the loop and returns its nanoseconds."""
        cupy = importlib.import_module("cupy")
        data = cupy.zeros((self.batch, *sizes), self.dtype)
        transform, axes = getattr(cupy.fft, self.function), tuple(range(1, data.ndim))

        def run(rounds: int = min(500, 20 * MOST_POINTS // self.points())) -> int:
            start_ns = time.perf_counter_ns()
            for _ in range(rounds):
                transform(data, axes=axes)
            cupy.cuda.Device().synchronize()
            return time.perf_counter_ns() - start_ns

        run(1)
        return run


def needs_bluestein(size: int) -> bool:
    for factor in range(2, 128):
        while size % factor == 0:
            size //= factor
    return size > 1


def random_loops(count: int, seed: int) -> Iterator[Loop]:
    """Lengths from 131 to 4 million, or images of up to 4,096 a side, drawn log-uniformly."""
    draw = random.Random(seed)
    drawn = 0
    while drawn < count:
        rank = draw.choice([1, 1, 2])
        sizes = tuple(int(2 ** draw.uniform(7, 22 if rank == 1 else 12)) for _ in range(rank))
        batch = int(2 ** draw.uniform(0, 12))
        loop = Loop(*draw.choice(KINDS), batch, sizes)
        if any(map(needs_bluestein, sizes)) and loop.points() <= MOST_POINTS:
            yield loop
            drawn += 1


def record(loops: list[Loop]) -> None:
    """Prints the finding of each as a line of JSON."""
    fftscope = importlib.import_module("fftscope")
    with fftscope.record():  # from now on it knows the shapes of plans
        pass
    for loop in loops:
        run = loop.ready(loop.sizes)
        with fftscope.record() as trace:
            run()
        found = (each for each in trace.findings if each["rule"] == "slow-size")
        print(json.dumps(next(found, {"fix": ""})))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default=SOURCE / "build")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--record", action="store_true", help="be the child process")
    arguments = parser.parse_args()
    loops = list(random_loops(arguments.count, arguments.seed))
    if arguments.record:
        record(loops)
        return
    findings = output([sys.executable, *sys.argv, "--record"],
                      PYTHONPATH=str(arguments.build / "python"))
    verdicts: collections.Counter[str] = collections.Counter()
    print("| loop | padded | alone, ms | saved, ms | predicted, ms | |\n|---|---|---|---|---|---|")
    for loop, finding in zip(loops, map(json.loads, findings.splitlines())):
        advice = re.match(r"Pad to ([\dx]+)", finding["fix"])
        if not advice:
            verdicts["not found"] += 1
            continue
        slow, padded = loop.ready(loop.sizes), loop.ready(tuple(map(int, advice[1].split("x"))))
        times = [(slow(), padded()) for _ in range(TURNS)]
        alone_ns = statistics.median(slow_ns for slow_ns, _ in times)
        saved_ns = statistics.median(slow_ns - padded_ns for slow_ns, padded_ns in times)
        predicted_ns = finding["cost_ns"] + finding["covered_ns"]
        verdict = verdict_of(predicted_ns, saved_ns, alone_ns)
        verdicts[verdict or "within 20%, or 2% of the loop"] += 1
        print(f"| {loop.function} {loop.dtype} {loop.sizes}, batch {loop.batch} | {advice[1]} "
              f"| {alone_ns / 1e6:.1f} | {saved_ns / 1e6:.1f} | {predicted_ns / 1e6:.1f} "
              f"| {verdict} |")
    print("\n" + "; ".join(f"{verdict}: {count}" for verdict, count in verdicts.most_common()))


if __name__ == "__main__":
    main()
