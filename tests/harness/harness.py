"""What the end-to-end tests share: where the build is, running fftscope, and reading its traces.

FFTSCOPE_TEST_BUILD names the build folder (default: build). With FFTSCOPE_TEST_KEEP=FOLDER each
test's files stay there. FFTSCOPE_TEST_EMULATOR is the command, as a shell would split it, that runs
the programs of a build for another system or processor.
"""

import contextlib
import functools
import json
import os
import pathlib
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("FFTSCOPE_TEST_BUILD", SOURCE / "build")).resolve()
EMULATOR = [word for word in shlex.split(os.environ.get("FFTSCOPE_TEST_EMULATOR", "")) if word]
SUFFIX = ".exe" if (BUILD / "tests" / "windows").is_dir() else ""
FFTSCOPE = BUILD / "bin" / f"fftscope{SUFFIX}"
LIBRARY = BUILD / "lib" / "libfftscope.so"
STANDINS = BUILD / "tests" / "standin"
NVTX_TOOL = STANDINS / ("standin_nvtx.dll" if SUFFIX else "libstandin_nvtx.so")
FIXTURES = SOURCE / "tests" / "fixtures"
EXIT_SKIPPED = 77

# A sanitized library needs its runtime loaded before it.
SANITIZER_RUNTIME = os.environ.get("FFTSCOPE_TEST_SANITIZER_RUNTIME", "")


def not_under_qemu(reason, machine=None):
    """Skips a test that the machines of tests/aarch64, or one of them, cannot run."""
    running = os.environ.get("FFTSCOPE_TEST_MACHINE")
    return unittest.skipIf(running and machine in (None, running), f"under qemu, {reason}")


def program(name):
    """An example or a workload; a Python one comes with its interpreter."""
    if name.endswith(".py"):
        return [sys.executable, SOURCE / "tests" / "workloads" / "python" / name]
    example = BUILD / "bin" / f"{name}{SUFFIX}"
    return [example if example.exists() else BUILD / "tests" / "workloads" / name]


def spelled(word):
    """A word as the build's own programs would write it. Under Wine, Z: is the root folder."""
    if SUFFIX and isinstance(word, pathlib.Path) and word.is_absolute():
        return str(pathlib.PureWindowsPath("Z:", word))
    return str(word)


def runnable(*command):
    """A command's words, with the emulator before them if its program was built for that."""
    path = pathlib.Path(command[0])
    emulated = BUILD in path.parents or path.suffix == ".exe"
    return [*EMULATOR, *map(spelled, command)] if emulated else [str(word) for word in command]


def marked_lines(path, mark):
    """The numbers of the lines, in a file of the source tree, that hold `mark`."""
    lines = (SOURCE / path).read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if mark in line]


def figure(name, text):
    """The N of a program's `name=N`."""
    return int(re.search(rf"\b{name}=(\d+)", text).group(1))


def result_of(trace):
    """The X of a recorded program's `result=X`."""
    return float(re.search(r"result=(\S+)", trace.run.stdout).group(1))


@functools.lru_cache(maxsize=None)
def has_gpu():
    run = subprocess.run(runnable(*program("replan_2d"), "1"), capture_output=True)
    return run.returncode != EXIT_SKIPPED


class Trace:
    """A trace, and the run that made it."""

    def __init__(self, path, run=None):
        self.path = pathlib.Path(path)
        self.run = run

    def rows(self, sql, *arguments):
        uri = f"{self.path.resolve().as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(uri, uri=True, timeout=30)) as database:
            database.text_factory = os.fsdecode
            return database.execute(sql, arguments).fetchall()

    def column(self, sql, *arguments):
        return [row[0] for row in self.rows(sql, *arguments)]

    def value(self, sql, *arguments):
        (value,) = self.column(sql, *arguments)
        return value

    def count(self, rows, *arguments):
        """As in count("calls WHERE name = ?", "cufftDestroy")."""
        return self.value(f"SELECT count(*) FROM {rows}", *arguments)

    def text(self, *options):
        run = subprocess.run(runnable(FFTSCOPE, "report", self.path, *options),
                             capture_output=True, text=True, timeout=300)
        assert run.returncode == 0, run.stderr
        return run.stdout

    @functools.lru_cache(maxsize=None)
    def report(self, *options):
        return json.loads(self.text("--format", "json", *options))

    def findings(self, rule, *options, cause=None):
        return [each for each in self.report(*options)["findings"]
                if each["rule"] == rule and cause in (None, each["cause"])]

    def warnings(self, *options):
        return [each for each in self.report(*options)["findings"] if each["severity"] != "info"]

    def notes(self, *options):
        return {note["kind"]: note["text"] for note in self.report(*options)["summary"]["notes"]}


class Case(unittest.TestCase):
    """Each test runs in a folder of its own. Every command gets `variables` too."""

    variables = {}

    def setUp(self):
        keep = os.environ.get("FFTSCOPE_TEST_KEEP")
        if keep:
            os.makedirs(keep, exist_ok=True)
            self.folder = pathlib.Path(tempfile.mkdtemp("", f"{self._testMethodName}-", keep))
        else:
            scratch = tempfile.TemporaryDirectory()
            self.addCleanup(scratch.cleanup)
            self.folder = pathlib.Path(scratch.name)
        self.trace_count = 0

    def environment(self, **variables):
        """A variable set to None is taken away."""
        merged = {name: value for name, value in os.environ.items()
                  if not name.startswith("FFTSCOPE_")}
        if SANITIZER_RUNTIME:
            merged.update(LD_PRELOAD=SANITIZER_RUNTIME, ASAN_OPTIONS="detect_leaks=0")
        merged.update(self.variables, **variables)
        return {name: spelled(value) for name, value in merged.items() if value is not None}

    def start(self, *command, stdin=subprocess.DEVNULL, **variables):
        """Starts a command in a session of its own; it is killed at the end of the test."""
        process = subprocess.Popen(runnable(*command), cwd=self.folder, stdin=stdin,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                                   errors="surrogateescape", start_new_session=True,
                                   env=self.environment(**variables))
        self.addCleanup(self.stop, process)
        return process

    @staticmethod
    def stop(process):
        with contextlib.suppress(ProcessLookupError), process:
            os.killpg(process.pid, 9)

    def execute(self, *command, status=0, timeout=300, **variables):
        """Runs a command, which must exit with `status` unless that is None."""
        process = self.start(*command, **variables)
        stdout, stderr = process.communicate(timeout=timeout)
        if process.returncode == EXIT_SKIPPED and status != EXIT_SKIPPED:
            self.skipTest(stderr.strip().splitlines()[0])
        if status is not None:
            self.assertEqual(process.returncode, status, f"{command}\n{stdout}\n{stderr}")
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def fftscope(self, *arguments, **keywords):
        return self.execute(FFTSCOPE, *arguments, **keywords)

    def new_trace_path(self):
        self.trace_count += 1
        return self.folder / f"trace{self.trace_count}.sqlite"

    def record(self, *command, options=(), **keywords):
        path = self.new_trace_path()
        run = self.fftscope("record", "-o", path, *options, "--", *command, **keywords)
        return Trace(path, run)

    def preload(self, *command, **keywords):
        """Records by a bare LD_PRELOAD."""
        path = self.new_trace_path()
        return Trace(path, self.execute(*command, FFTSCOPE_OUTPUT=path, **keywords,
                                        LD_PRELOAD=f"{SANITIZER_RUNTIME} {LIBRARY}".strip()))


class StandinCase(Case):
    """NVIDIA's libraries are the stand-ins of tests/standin."""

    variables = {"LD_LIBRARY_PATH": STANDINS}


class GpuCase(Case):
    def setUp(self):
        if not has_gpu():
            self.skipTest("there is no GPU")
        super().setUp()

    def require_nvcc(self):
        return shutil.which("nvcc") or self.skipTest("there is no nvcc")

    def measured(self, text):
        """Shows a figure that the test has measured."""
        print(f"measured: {self._testMethodName}: {text}", flush=True)


def main():
    """Runs a file's tests. If all are skipped, its exit status tells CTest so."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(EXIT_SKIPPED if len(result.skipped) >= result.testsRun else 0)
