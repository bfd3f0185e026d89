"""A time limit that holds even inside a native call, which no thread or signal handler of Python can interrupt."""

import os
import select
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from exactqif.cli import terminal
from exactqif.cli.status import NO_VERDICT
from exactqif.errors import fault_text

# The worker reports its status by this offset, so that no accident of its own can pass for a verdict.
_OFFSET = 100


def within(seconds: float, work: Callable[[], int]) -> int:
    message = f"no verdict: the time limit of {seconds:g} s ran out; raise --timeout"
    if not hasattr(os, "fork"):
        return _with_watchdog(seconds, work, message)
    ended, alive = os.pipe()
    if (worker := os.fork()) == 0:
        status = NO_VERDICT
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(int(seconds) + 2)  # ends the worker even if its supervisor has been killed
        try:
            status = work()
            sys.stdout.flush()
        except BaseException as error:
            terminal.note(f"no verdict: {fault_text(error)}")
        finally:
            os._exit(_OFFSET + status)
    os.close(alive)

    def pass_on(number: int, _: object) -> None:
        os.kill(worker, signal.SIGKILL)
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    handlers = {number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    if not (finished := select.select([ended], [], [], seconds)[0]):
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]) - _OFFSET
    os.close(ended)
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if 0 <= status <= NO_VERDICT:
        return status
    terminal.note("no verdict: the computation was stopped by the system" if finished else message, clear_line=True)
    return NO_VERDICT


def _with_watchdog(seconds: float, work: Callable[[], int], message: str) -> int:
    def expire() -> None:
        terminal.note(message)
        os._exit(NO_VERDICT)

    watchdog = threading.Timer(seconds, expire)
    watchdog.start()
    try:
        return work()
    finally:
        watchdog.cancel()
