"""Running one solver on one problem, under a time limit, and reading what it says.

Nothing heavy is imported here, because a child's peak memory is never reported as less than its parent's.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parents[2]
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
# Reading the problem is off the clock, so a process may outlive its limit by this many seconds.
GRACE = 2


@dataclass(frozen=True)
class Outcome:
    """With no verdict, `seconds` is the limit if the solver ran out of time, and None if it failed."""

    holds: bool | None
    seconds: float | None
    megabytes: float
    check: float | None = None


@dataclass(frozen=True)
class Program:
    """A solver of MPS files. Its time is the one that `seconds` finds in its output, or else that of its process."""

    command: str
    feasible: str
    infeasible: str
    seconds: str | None


PROGRAMS = {
    "soplex": Program(
        "soplex --readmode=1 --solvemode=2 -f0 -o0 --int:syncmode=1 --int:checkmode=2 lp.mps",
        "problem is solved [optimal]",
        "problem is solved [infeasible]",
        r"Solving time \(sec\) *: ([0-9.]+)",
    ),
    # Its own timer always prints 0.00.
    "qsopt-ex": Program("esolver -O out.sol lp.mps", "Problem Solved Exactly", "Problem Is Infeasible", None),
}
EXACT_PEERS = ("soplex", "qsopt-ex", "libqif-exact")
PEERS = (*EXACT_PEERS, "libqif-float")


def is_installed(peer: str) -> bool:
    return bool(shutil.which(PROGRAMS[peer].command.split()[0]) if peer in PROGRAMS else find_spec("qif"))


def prepare(name: str, folder: str, with_mps: bool) -> bool:
    """The known answer. The linear program is left in `folder` if it is wanted."""
    command = _worker("mps" if with_mps else "answer", name, folder)
    return bool(json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)["holds"])


def measure(solver: str, name: str, folder: str, limit: float) -> Outcome:
    program = PROGRAMS.get(solver)
    if program is None:
        output, expired, megabytes = _run(_worker(solver, name, folder), ROOT, limit, wait_for_ready=True)
        lines = [line for line in output.splitlines() if line.startswith('{"holds"')]
        if lines:
            return Outcome(megabytes=megabytes, **json.loads(lines[-1]))
    else:
        start = time.perf_counter()
        output, expired, megabytes = _run(program.command.split(), Path(folder), limit, wait_for_ready=False)
        elapsed = time.perf_counter() - start
        if not expired and (program.feasible in output) != (program.infeasible in output):
            reported = re.search(program.seconds, output) if program.seconds else None
            return Outcome(program.feasible in output, float(reported[1]) if reported else elapsed, megabytes)
    if not expired:
        print(f"{solver} failed on {name}: {output[-300:]}", file=sys.stderr)
    return Outcome(None, limit if expired else None, megabytes)


def _worker(task: str, name: str, folder: str) -> list[str]:
    return [sys.executable, "-m", "tests.benchmarks.worker", task, name, folder]


def _run(command: list[str], folder: Path, limit: float, wait_for_ready: bool) -> tuple[str, bool, float]:
    """What the command printed, whether it was stopped, and its peak memory in megabytes."""
    environment = os.environ | ONE_THREAD
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout is not None
        while wait_for_ready and process.stdout.readline() not in ("ready\n", ""):
            pass
        expired = threading.Event()

        def stop() -> None:
            expired.set()
            os.kill(process.pid, signal.SIGKILL)

        timer = threading.Timer(limit + GRACE, stop)
        timer.start()
        try:
            output = process.stdout.read()
        finally:
            timer.cancel()
        usage = os.wait4(process.pid, 0)[2]
    return output, expired.is_set(), usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
