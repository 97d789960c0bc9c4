#!/usr/bin/env python3
"""Module sharing against its targets on this GPU, and the savings that findings predict for it.

Each program runs alone and under `fftscope cache` by turns. A figure is the median of the turns,
and counts the program's loop alone.
"""

from __future__ import annotations

import argparse
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

HERE = pathlib.Path(__file__).resolve().parent
TARGETS = {"new_batch": 3.5, "never_destroyed": 6, "new_images": 2.3, "random_lengths": 4}


def execute(command: list[str]) -> str:
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{' '.join(command)}:\n{run.stderr}")
    return run.stdout


def link_statically(folder: pathlib.Path) -> str:
    program = str(folder / "static")
    execute(["nvcc", "-O2", str(HERE / "new_shapes.c"), "-lcufft_static", "-lculibos", "-rdc=true",
             "-o", program])
    return program


def predict_ms(fftscope: str, command: list[str], trace: pathlib.Path) -> float:
    execute([fftscope, "record", "-qf", "-o", str(trace), "--", *command])
    findings = json.loads(execute([fftscope, "report", "--format=json", str(trace)]))["findings"]
    return float(sum(each["cache_saving_ns"] or 0 for each in findings
                     if each["rule"] != "hidden-sync") / 1e6)


def medians_ms(commands: list[list[str]], turns: int) -> list[float]:
    said = [[execute(command).split() for command in commands] for _ in range(turns)]
    if len({digest for turn in said for digest, _ in turn}) != 1:
        sys.exit(f"{' '.join(commands[0])} gave different results: {said}")
    return [statistics.median(int(time) for _, time in runs) / 1e6 for runs in zip(*said)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default=HERE.parent / "build")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--keep", type=pathlib.Path, help="a folder to leave the traces in")
    arguments = parser.parse_args()
    fftscope = str(arguments.build / "bin" / "fftscope")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or pathlib.Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        programs = {name: ([str(arguments.build / "bench" / "new_shapes"), name], target)
                    for name, target in TARGETS.items()}
        programs["static_new_batch"] = ([link_statically(pathlib.Path(scratch)), "new_batch"], 3.5)
        programs["torch_stft"] = ([sys.executable, str(HERE / "torch_stft.py")], 2)
        with ThreadPoolExecutor(len(programs)) as pool:  # fills the JIT cache
            list(pool.map(execute, [command for command, _ in programs.values()]))
        print("| program | alone, ms | cached, ms | times as fast | target | saved, ms "
              "| predicted, ms |\n|---|---|---|---|---|---|---|")
        for name, (command, target) in programs.items():
            alone, cached = medians_ms([command, [fftscope, "cache", "--", *command]],
                                       arguments.turns)
            print(f"| `{name}` | {alone:.0f} | {cached:.0f} | {alone / cached:.1f} | {target} "
                  f"| {alone - cached:.0f} "
                  f"| {predict_ms(fftscope, command, folder / f'{name}.sqlite'):.0f} |", flush=True)


if __name__ == "__main__":
    main()
