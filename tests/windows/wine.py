"""What the Windows tests add to those of Linux: Wine, with a prefix in the build folder.

A pathlib.Path in a command or a variable reaches the program as a Windows path. To run one file:

    FFTSCOPE_TEST_BUILD=build-windows PYTHONPATH=tests/harness:tests/end_to_end \\
        python3 tests/windows/test_record.py
"""

import ctypes
import fcntl
import os
import re
import subprocess

import harness
import stage

PREFIX = harness.BUILD / "wine"
IDLE_S = 60
ADDR_NO_RANDOMIZE = 0x40000
GCC = "x86_64-w64-mingw32-gcc-win32"

# Debian's Wine has no preloader, so now and then a random heap lands on a page that Windows has at
# a fixed address, and the process fails to start. Children inherit this setting.
ctypes.CDLL(None).personality(ADDR_NO_RANDOMIZE)
harness.EMULATOR[:] = harness.EMULATOR or ["wine"]
os.environ.pop("DISPLAY", None)
os.environ.update(
    WINEPREFIX=str(PREFIX), WINEDEBUG="-all", LC_ALL="C.UTF-8",
    # No offer to download Mono or Gecko, no menu entries, and no debugger after a crash.
    WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=")


def start_server():
    """Wine's own processes would otherwise start with a test's program, and hold its pipes open."""
    quietly = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL,
               "stderr": subprocess.DEVNULL, "start_new_session": True, "timeout": 300}
    PREFIX.mkdir(exist_ok=True)
    with open(harness.BUILD / "wine.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["wineserver", f"--persistent={IDLE_S}"], **quietly)  # fails if one runs
        subprocess.run([*harness.EMULATOR, "cmd", "/c", "exit"], check=True, **quietly)


def settings(trace):
    return dict(trace.rows("SELECT key, value FROM environment"))


class Console(stage.Terminal):
    """Wine draws a console letter by letter, and moves the cursor for a space."""

    def text(self):
        return re.sub(r"\x1b\[[?\d;]*[A-Za-z]", "", super().text().replace("\x1b[1C", " "))


class Case(stage.Case):
    """The stand-in DLLs are on the PATH."""

    variables = {"WINEPATH": harness.STANDINS}

    @classmethod
    def setUpClass(cls):
        start_server()

    def build_with_pdb(self, program, *words):
        """Clang writes the debug information that MSVC would."""
        libgcc = self.execute(GCC, "-print-libgcc-file-name").stdout.strip()
        self.execute("clang", "--target=x86_64-w64-mingw32", "-fuse-ld=lld", "-g", "-gcodeview",
                     "-Wl,--pdb=,--strip-all", "-L", os.path.dirname(libgcc), "-static", *words,
                     "-o", program)
        return program
